"""The source and context tables that skip-gram starts from: random, or spectral."""

import numpy as np
from scipy import sparse

from .._utils.cache import fingerprint, reuse
from ..linalg.dense import row_dots, with_row_length
from ..linalg.propagate import propagate, step_matrix
from .spectral_start import spectral_start

#: From this width on, the last column holds 1 in the source and a bias in the context.
MIN_WIDTH_FOR_BIAS = 8
# A larger start is not cached, as it would add to the fit's peak memory.
_MAX_CACHED_VALUES = 2**23

# These are near the values of least skip-gram loss on the benchmark graphs.
_SCALE, _SCALE_WITHOUT_BIAS = 8, 4
_SQUARED_LENGTH_EXPONENT, _BIAS_PER_LOG_POPULARITY = -0.3, 0.5
# Training would overwrite shorter rows, and gensim makes no update, even for a wrong
# prediction, once a product with its bias reaches 6.
_MIN_SCALE, _MAX_SQUARED_LENGTH = 1, 10


def random_tables(
    n_nodes: int, width: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return word2vec's own source and context tables: small noise, and zeros."""
    source = rng.random((n_nodes, width), np.float32)
    source -= 0.5
    source /= width / 2
    return source, np.zeros_like(source)


def spectral_tables(
    flows: sparse.csr_array,
    width: int,
    noise: np.ndarray,
    negative: int,
    seed: int,
    bias: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the spectral start, scaled so that its products suit skip-gram's loss.

    The product of u and v is ``length[u] * length[v] * cosine + bias[v]``. `noise` is
    each node's chance as a negative, and `negative` their number for each pair.
    """
    n_nodes = flows.shape[0]
    has_bias = bias and width >= MIN_WIDTH_FOR_BIAS
    n_directions = width - 1 if has_bias else width
    directions = _cached_spectral_start(flows, n_directions, seed)

    scale: float = _SCALE_WITHOUT_BIAS
    if has_bias:
        # The more alike neighbours are, the more a cosine says about a pair.
        cosines = row_dots(directions, propagate(step_matrix(flows), directions))
        scale = max(_SCALE * float(cosines.mean()), _MIN_SCALE)
    # A popular node occurs with all kinds of nodes, so its row is shorter.
    popularity = np.maximum(noise * n_nodes, 0.01)
    squared_lengths = scale * popularity**_SQUARED_LENGTH_EXPONENT
    lengths = np.sqrt(np.minimum(squared_lengths, _MAX_SQUARED_LENGTH))

    source = np.ones((n_nodes, width), np.float32)
    with_row_length(directions, lengths, out=source[:, :n_directions])
    context = source.copy()
    if has_bias:
        # A pair at a cosine of a quarter starts with the odds of chance, 1 to k.
        offset = -np.log(negative) - scale / 4
        context[:, -1] = offset + _BIAS_PER_LOG_POPULARITY * np.log(popularity)
    return source, context


def _cached_spectral_start(
    flows: sparse.csr_array, width: int, seed: int
) -> np.ndarray:
    """Let the candidates of a search share their start, if they have the same flows."""
    if flows.shape[0] * width > _MAX_CACHED_VALUES:
        return spectral_start(flows, width, seed)
    name = fingerprint((flows.indptr, flows.indices, flows.data, width, seed))
    return reuse(f"spectral start {name}", lambda: spectral_start(flows, width, seed))
