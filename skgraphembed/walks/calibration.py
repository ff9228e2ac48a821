"""Scale a spectral start into skip-gram tables that already fit the training pairs."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ..linalg.dense import row_dots, with_row_length

#: Pairs enough to settle four numbers.
SAMPLE_SIZE = 20_000
# Below, training would erase the start. Above, gensim would skip its wrong answers.
_SCALES = (1, 10)
_MIN_WIDTH_FOR_BIAS = 8


def direction_count(width: int) -> int:
    """Return how many of `width` columns hold directions. A spare one holds a bias."""
    return width - (width >= _MIN_WIDTH_FOR_BIAS)


@dataclass(frozen=True)
class Sample:
    """Some training pairs, and the law and number of the noise drawn for each."""

    sources: np.ndarray
    targets: np.ndarray
    noise: np.ndarray
    negative: int


def calibrated_tables(
    directions: np.ndarray, width: int, sample: Sample, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the source and context tables of least skip-gram loss on the sample.

    With g the log of a node's chance as noise, the product of u and v is
    ``a exp(b (g_u + g_v)) cosine + c g_v + d``. The last two terms need a column beyond
    those of `directions`, and are left out without it.
    """
    n_nodes, n_pairs = len(directions), len(sample.sources)
    has_bias = width > directions.shape[1]
    popularity = np.log(np.maximum(sample.noise * n_nodes, 1e-2))
    sources = np.tile(sample.sources, 2)
    targets = np.append(sample.targets, rng.choice(n_nodes, n_pairs, p=sample.noise))
    signs = np.repeat([1, -1], n_pairs)
    weights = np.repeat([1, sample.negative], n_pairs) / max(n_pairs, 1)
    cosines = signs * row_dots(directions[sources], directions[targets])
    both = popularity[sources] + popularity[targets]
    bias_terms = has_bias * signs * np.stack([popularity[targets], np.ones(len(signs))])

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        scale, growth = coefficients[:2]
        closeness = np.exp(growth * both) * cosines
        margins = scale * closeness + coefficients[2:] @ bias_terms
        slopes = np.vstack([closeness, scale * both * closeness, bias_terms])
        return -weights @ log_expit(margins), -slopes @ (weights * expit(-margins))

    bounds = [_SCALES, (-0.5, 0.5), (-1, 1), (-6, 6)]
    scale, growth, slope, bias = minimize(
        loss, [4, 0, 0, -2], jac=True, bounds=bounds
    ).x
    lengths = np.sqrt(np.clip(scale * np.exp(2 * growth * popularity), 0.1, _SCALES[1]))
    source = np.ones((n_nodes, width), np.float32)
    with_row_length(directions, lengths, out=source[:, : directions.shape[1]])
    context = source.copy()
    if has_bias:
        context[:, -1] = slope * popularity + bias
    return source, context


def window_pairs(
    walks: np.ndarray, window: int, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Return up to `size` (source, target) columns, drawn as skip-gram draws them."""
    reached = walks >= 0
    reached[:, 0] = False
    if not reached.any():
        return np.empty((2, 0), walks.dtype)
    later = rng.choice(np.flatnonzero(reached), size)
    # Each centre's window is shrunk at random, so near pairs are likelier.
    gaps = np.arange(1, min(window, walks.shape[1] - 1) + 1)
    odds = window + 1 - gaps
    gap = rng.choice(gaps, size, p=odds / odds.sum())
    ends = np.stack([later - gap, later])[:, gap <= later % walks.shape[1]]
    return rng.permuted(walks.ravel()[ends], axis=0)
