"""Find each node's best-scoring others, a block of nodes at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.threads import blocks, in_threads
from ..linalg.csr import entry_rows
from .decoders import Decoder

_SCORES_PER_BLOCK = 2**22


def by_side(
    sources: np.ndarray,
    targets: np.ndarray,
    sides: np.ndarray,
    open_to: Callable[[int], np.ndarray],
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the positions of each side's sources, and the targets open to them.

    `open_to` gives, for one side, a mask of the sides that it may choose from.
    """
    for side in np.unique(sides[sources]):
        allowed = open_to(side)
        yield np.flatnonzero(sides[sources] == side), targets[allowed[sides[targets]]]


def best_targets(
    decoder: Decoder,
    sources: np.ndarray,
    targets: np.ndarray,
    k: int,
    known: sparse.csr_array | None = None,
) -> np.ndarray:
    """Return each source's best `k` of the ascending targets, padded with -1.

    It is never the source itself, nor one that its row of `known` has an entry for.
    """
    best = np.empty((len(sources), min(k, len(targets))), np.intp)
    if not best.size:
        return best
    k, scores_of = best.shape[1], decoder.ranker(targets)

    def rank(part: slice) -> None:
        costs = -scores_of(sources[part])
        rows, barred = np.arange(len(costs)), sources[part]
        if known is not None:
            edges = known[barred]
            rows = np.append(rows, entry_rows(edges))
            barred = np.append(barred, edges.indices)
        places = np.searchsorted(targets[:-1], barred)
        listed = targets[places] == barred
        costs[rows[listed], places[listed]] = np.inf
        columns = np.sort(np.argpartition(costs, k - 1, axis=1)[:, :k])
        costs = np.take_along_axis(costs, columns, axis=1)
        order = np.argsort(costs, axis=1, kind="stable")
        found = np.where(costs < np.inf, targets[columns], -1)
        best[part] = np.take_along_axis(found, order, axis=1)

    in_threads(rank, blocks(len(sources), _SCORES_PER_BLOCK // len(decoder.source)))
    return best


def as_lists(index: Any, rows: np.ndarray) -> list[list]:
    """Turn rows of row numbers, padded with -1, into lists of ids."""
    ids, ends = index.take(rows[rows >= 0]).tolist(), np.cumsum((rows >= 0).sum(axis=1))
    return list(map(ids.__getitem__, map(slice, [0, *ends.tolist()], ends.tolist())))
