"""Find one vector by Newton's method, while the rest of a model stays as it is."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

#: From a vector to its loss, the gradient, and a function that gives the curvature.
Objective = Callable[[np.ndarray], tuple[float, np.ndarray, Callable[[], np.ndarray]]]

_MAX_TRIALS = 60


def minimize(
    objective: Objective, width: int, penalty: float, tolerance: float
) -> np.ndarray:
    """Minimize a convex loss plus penalty / 2 · |vector|², to within `tolerance`."""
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
        # The second term outweighs rounding. It changes steps, but not the minimum.
        hessian.flat[:: width + 1] += penalty + 1e-5 * hessian.trace()
        factor = linalg.cho_factor(
            hessian.T, True, overwrite_a=True, check_finite=False
        )
        step = linalg.cho_solve(factor, gradient, check_finite=False)
        if gradient @ step < 2 * tolerance:
            return vector - step
    return vector
