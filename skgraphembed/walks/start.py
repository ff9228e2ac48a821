"""The two tables that skip-gram starts from: random, or spectral and calibrated."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from .._utils.cache import fingerprint, reuse
from ..linalg.dense import row_dots, with_row_length
from .spectral_start import spectral_start

#: The training pairs that calibration needs; it fits only four coefficients.
SAMPLE_SIZE = 10_000
#: A larger start is not kept for reuse, as it would add to the fit's peak memory.
MAX_REUSED_VALUES = 2**23
# Bounds on a row's squared length. Training would overwrite shorter rows, and gensim
# makes no update, even for a wrong prediction, once a product reaches 6.
_MIN_SCALE, _MAX_SCALE = 1, 10
#: From this width on, the tables' last column holds a bias.
MIN_WIDTH_FOR_BIAS = 8


class Sample(NamedTuple):
    """Some training pairs, each node's chance as a negative, and negatives per pair."""

    sources: np.ndarray
    targets: np.ndarray
    noise: np.ndarray
    negative: int


def random_tables(
    n_nodes: int, width: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return word2vec's own source and context tables: small noise, and zeros."""
    source = rng.random((n_nodes, width), np.float32)
    source -= 0.5
    source /= width / 2
    return source, np.zeros_like(source)


def spectral_directions(
    flows: sparse.csr_array,
    width: int,
    seed: int,
    local_weight: float,
    bias: bool = True,
) -> np.ndarray:
    """Return the spectral start for tables of this width, reusing an equal one.

    With `bias`, it leaves out the column that will hold one.
    """
    options = width - (bias and width >= MIN_WIDTH_FOR_BIAS), seed, local_weight
    if flows.shape[0] * width > MAX_REUSED_VALUES:
        return spectral_start(flows, *options)
    name = fingerprint((flows.indptr, flows.indices, flows.data, options))
    return reuse(f"spectral start {name}", lambda: spectral_start(flows, *options))


def calibrated_tables(
    directions: np.ndarray, width: int, sample: Sample, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Scale unit rows into the source and context tables of least skip-gram loss.

    With g the log of a node's chance as a negative, the product of u and v becomes
    ``scale * exp(growth * (g_u + g_v)) * cosine + slope * g_v + bias``. The last two
    terms need a column beyond those of `directions`, and are left out without it.
    """
    n_nodes, n_pairs = len(directions), len(sample.sources)
    has_bias = width > directions.shape[1]
    popularity = np.log(np.maximum(sample.noise * n_nodes, 1e-2))
    # The true pairs, then the same sources with a negative each.
    sources = np.tile(sample.sources, 2)
    targets = np.append(sample.targets, rng.choice(n_nodes, n_pairs, p=sample.noise))
    signs = np.repeat([1, -1], n_pairs)
    weights = np.repeat([1, sample.negative], n_pairs) / max(n_pairs, 1)
    cosines = signs * row_dots(directions[sources], directions[targets])
    both = popularity[sources] + popularity[targets]
    bias_terms = has_bias * signs * np.stack([popularity[targets], np.ones(len(signs))])

    def loss_and_gradient(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        scale, growth = coefficients[:2]
        closeness = np.exp(growth * both) * cosines
        margins = scale * closeness + coefficients[2:] @ bias_terms
        jacobian = np.vstack([closeness, scale * both * closeness, bias_terms])
        return -weights @ log_expit(margins), -jacobian @ (weights * expit(-margins))

    # Of the scale, the growth, the slope and the bias.
    bounds = [(_MIN_SCALE, _MAX_SCALE), (-0.5, 0.5), (-1, 1), (-6, 6)]
    best = minimize(loss_and_gradient, [4, 0, 0, -2], jac=True, bounds=bounds)
    scale, growth, slope, bias = best.x
    lengths = np.sqrt(np.clip(scale * np.exp(2 * growth * popularity), 0.1, _MAX_SCALE))
    source = np.ones((n_nodes, width), np.float32)
    with_row_length(directions, lengths, out=source[:, : directions.shape[1]])
    context = source.copy()
    if has_bias:
        context[:, -1] = slope * popularity + bias
    return source, context
