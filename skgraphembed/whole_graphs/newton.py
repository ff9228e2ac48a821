"""Find one vector by Newton's method, while the rest of a model stays as it is.

With the Newton methods of scipy.optimize, `transform` takes 1.5 to 3.7 times as long,
and with its L-BFGS up to 1.6 times.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

#: From a vector to its loss, the gradient, and a function that gives the curvature.
Objective = Callable[[np.ndarray], tuple[float, np.ndarray, Callable[[], np.ndarray]]]

_MAX_TRIALS = 60
#: Stop when the loss is expected to be this close to its minimum.
_TOLERANCE = 1e-4


def minimize(objective: Objective, width: int, penalty: float) -> np.ndarray:
    """Minimize a convex loss plus penalty / 2 · |vector|², halving steps that fail."""
    vector, step = np.zeros((2, width), np.float32)
    best = np.inf
    for _ in range(_MAX_TRIALS):
        trial = vector - step
        loss, gradient, curvature = objective(trial)
        loss += penalty / 2 * float(trial @ trial)
        if not loss < best:
            step /= 2
            continue
        vector, best, gradient = trial, loss, gradient + penalty * trial
        hessian = curvature()
        # Damping keeps it positive definite in float32, and does not move the minimum.
        hessian.flat[:: width + 1] += penalty + 1e-5 * hessian.trace()
        factor = linalg.cho_factor(
            hessian.T, True, overwrite_a=True, check_finite=False
        )
        step = linalg.cho_solve(factor, gradient, check_finite=False)
        if gradient @ step < 2 * _TOLERANCE:
            return vector - step
    return vector
