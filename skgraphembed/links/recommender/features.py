"""Describe pairs of nodes by numbers.

Stored rankers were trained on these columns, so they must keep their order and meaning.
"""

import numpy as np
from scipy import sparse

from ..._utils.threads import blocks
from ...linalg.csr import entry_rows, scaled
from ...linalg.dense import row_dots
from .evidence import ARRIVING, EITHER, LEAVING, Evidence, levels_of
from .routes import COMMON_NEIGHBOURS, Paths, Route
from .tables import PairFinder

_PAIRS_IN_CACHE = 2048
#: Added to a sum over paths, so that it has a logarithm even if there are none.
_NO_PATH = 1e-4


def describe_pairs(
    evidence: Evidence,
    sources: np.ndarray,
    paths: dict[Route, Paths],
    pairs: sparse.csr_array,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the features of each entry of `pairs`, which has a row for each source.

    Also return its score by the fixed rule: by paths, and failing those by vectors and
    popularity.
    """
    rows, targets, finder = entry_rows(pairs), pairs.indices, PairFinder(pairs)
    sums = {route: _path_sums(evidence, each, finder) for route, each in paths.items()}
    cosines = _cosines(evidence, sources, rows, targets)
    target_features = evidence.node_features[targets]
    columns = [
        np.log(np.vstack(list(sums.values())).T + _NO_PATH),
        _reconstructed(evidence, sources[rows], targets),
        cosines,
        evidence.node_features[sources][rows],
        target_features,
    ]
    by_paths = sum(
        weight * (sums[route][0] + _NO_PATH) for route, weight in evidence.rule.items()
    )
    rule = np.log(by_paths) + np.maximum(*cosines.T)
    rule += 0.1 * target_features[:, ARRIVING]

    history = evidence.history
    if history is not None:
        between = history.pair_features(sources, finder)
        distinct, places = np.unique(targets, return_inverse=True)
        columns += [
            between,
            history.node_features(sources)[rows],
            history.node_features(distinct)[places],
        ]
        log_share_of_recent_visits = between[:, 1]  # at the second half-life
        trend = np.log(history.trend(distinct) + 0.1)[places]
        rule += log_share_of_recent_visits + 0.3 * trend
    return np.hstack(columns), rule


def _path_sums(evidence: Evidence, paths: Paths, pairs: PairFinder) -> np.ndarray:
    """Return three rows: each pair's resource allocation, plain sum, and best path.

    A path weighs the product of its hops. Resource allocation divides that by the
    degree of the node in the middle.
    """
    first, second = paths
    # The rows of `second` that belong to one source follow each other.
    places = pairs.find(second.indptr[first.indptr], second.indices)
    hits = np.flatnonzero(places >= 0)
    places = places.take(hits).astype(np.intp)
    hits_per_middle = np.diff(np.searchsorted(hits, second.indptr))
    weights = first.data.repeat(hits_per_middle) * second.data.take(hits)
    degrees = evidence.degrees[EITHER].take(first.indices).repeat(hits_per_middle)

    sums = np.zeros((3, pairs.n_pairs), np.float32)
    sums[0] = np.bincount(places, weights / degrees, pairs.n_pairs)
    sums[1] = np.bincount(places, weights, pairs.n_pairs)
    # An unpickled array's dtype equals np.float32 but is not NumPy's own object, which
    # makes `at` ten times slower. The view restores it.
    np.maximum.at(sums[2], places, weights.view(np.float32))
    return sums


def _reconstructed(evidence: Evidence, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Return each pair's entry in the low-rank reconstructions of the graph."""
    u_levels = levels_of(evidence.sides[u], evidence.directed)
    v_levels = levels_of(evidence.sides[v], evidence.directed)
    # The factors hold users by items only, so (item, user) is read as (user, item).
    rows, columns = np.where(u_levels > v_levels, [v, u], [u, v])
    entries = np.empty((len(u), evidence.low_rank.filters.shape[1]), np.float32)
    for block in blocks(len(u), _PAIRS_IN_CACHE):
        entries[block] = evidence.low_rank.entries(rows[block], columns[block])
    # Undo the normalization by degree, and spread the values as a logarithm would.
    scales = np.sqrt(evidence.degrees[LEAVING, u] * evidence.degrees[ARRIVING, v])
    return np.arcsinh(entries * (50 * scales[:, None]))


def _cosines(
    evidence: Evidence, sources: np.ndarray, rows: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Return each target's cosine with its source, and the mean with its neighbours."""
    vectors, centroids = evidence.vectors[sources], evidence.centroids[sources]
    cosines = np.empty((len(rows), 2), np.float32)
    for block in blocks(len(rows), _PAIRS_IN_CACHE):
        theirs = evidence.vectors[targets[block]]
        cosines[block, 0] = row_dots(vectors.take(rows[block], axis=0), theirs)
        cosines[block, 1] = row_dots(centroids.take(rows[block], axis=0), theirs)
    return cosines


def contributions(evidence: Evidence, u: np.ndarray, v: np.ndarray) -> sparse.csr_array:
    """Return a row for each pair: how strongly each neighbour of u leads on to v."""
    first = evidence.hop("out", u)
    if evidence.history is not None:
        first = first + evidence.hop("recent_out", u) + evidence.hop("last_out", u)
    second = evidence.similarity("similar_targets", v) + evidence.hop("stay", v)
    if COMMON_NEIGHBOURS in evidence.routes:
        second += scaled(evidence.hop("in", v), None, 1 / evidence.degrees[EITHER])
    return first.multiply(second)
