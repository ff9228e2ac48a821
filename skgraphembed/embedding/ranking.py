"""Find each node's best-scoring others, and hand them out as lists or as a frame."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.parameters import BOOLEAN, check_parameters, integer
from .._utils.threads import blocks, in_threads
from ..graph import NodeIndex
from .growing import GrowingGraph
from .tables import GrowingTables

_SCORES_PER_BLOCK = 2**22
#: Returns a row for each of some nodes, with a column for every node.
SparseRowMap = Callable[[np.ndarray], sparse.csr_array]


class Ranking(NamedTuple):
    """Each source's best targets, as rows padded with -1, and their scores."""

    rows: np.ndarray
    scores: np.ndarray

    @classmethod
    def empty(cls, n_sources: int, k: int) -> "Ranking":
        """Make room for `k` targets for each source."""
        return cls(np.full((n_sources, k), -1), np.zeros((n_sources, k), np.float32))


def check_options(k: Any, as_frame: Any) -> None:
    """Check the arguments that every `top_k` and `most_similar` takes."""
    rules = {"k": integer(1), "as_frame": BOOLEAN}
    check_parameters({"k": k, "as_frame": as_frame}, rules)


def top_k(scores: np.ndarray, k: int) -> Ranking:
    """Return the columns of each row's `k` highest scores, the highest first.

    A score of minus infinity gives -1. There are no more places than columns.
    """
    k = min(k, scores.shape[1])
    if not k:
        return Ranking.empty(len(scores), 0)
    columns = np.sort(np.argpartition(scores, -k, axis=1)[:, -k:])
    each = np.arange(len(scores))[:, None]
    columns = columns[each, np.argsort(-scores[each, columns], kind="stable")]
    best = scores[each, columns]
    return Ranking(np.where(best > -np.inf, columns, -1), best)


def best_targets(
    tables: GrowingTables,
    sources: np.ndarray,
    sides: np.ndarray,
    targets_of: Callable[[int], np.ndarray],
    k: int,
    edges_of: SparseRowMap | None = None,
    bonus_of: SparseRowMap | None = None,
) -> Ranking:
    """Return each source's best `k` among the ascending targets of its side.

    The source itself is left out, and so are the nodes that `edges_of` links it to.
    A source on side -1 gets none. `bonus_of` adds to the scores of the tables.
    """
    best = Ranking.empty(len(sources), k)

    def rank_side(asked: np.ndarray, targets: np.ndarray) -> None:
        score = tables.ranker(targets, len(asked))

        def rank_block(block: slice) -> None:
            rows = sources[asked[block]]
            scores = score(rows)
            if bonus_of is not None:
                scores += bonus_of(rows)[:, targets].toarray()
            _leave_out(scores, targets, np.arange(len(rows)), rows)
            if edges_of is not None:
                _leave_out(scores, targets, *edges_of(rows).tocoo().coords)
            columns, scores = top_k(scores, k)
            cells = asked[block], slice(columns.shape[1])
            best.rows[cells] = np.where(columns >= 0, targets[columns], -1)
            best.scores[cells] = scores

        width = targets[-1] + 1 - targets[0]
        in_threads(rank_block, blocks(len(asked), _SCORES_PER_BLOCK // width))

    for side in set(sides.tolist()) - {-1}:
        targets = targets_of(side)
        if len(targets):
            rank_side(np.flatnonzero(sides == side), targets)
    return best


def _leave_out(
    scores: np.ndarray, targets: np.ndarray, rows: np.ndarray, nodes: np.ndarray
) -> None:
    """Strike each node from its row of `scores`, which has a column for each target."""
    columns = np.searchsorted(targets[:-1], nodes)
    listed = targets[columns] == nodes
    scores[rows[listed], columns[listed]] = -np.inf


def nearest(
    tables: GrowingTables,
    rows: np.ndarray,
    sides: Any,
    placed: np.ndarray,
    k: int,
    candidates: np.ndarray | None,
    bonus_of: SparseRowMap | None = None,
) -> Ranking:
    """Rank the `placed` candidates, or else nodes of each row's side. -1 gets none."""
    sides = np.where(placed, sides if candidates is None else 0, -1)

    def targets_of(side: int) -> np.ndarray:
        targets = np.flatnonzero(sides == side)
        return targets if candidates is None else targets[np.isin(targets, candidates)]

    own, k = np.where(rows >= 0, sides[rows], -1), min(k, len(sides))
    return best_targets(tables, rows, own, targets_of, k, bonus_of=bonus_of)


def as_lists(graph: GrowingGraph, rows: np.ndarray) -> list[list]:
    """Turn rows of row numbers, padded with -1, into lists of ids."""
    found = rows >= 0
    ids = graph.index_of(rows[found]).nodes.tolist()
    ends = np.cumsum(found.sum(axis=1)).tolist()
    return [ids[start:end] for start, end in pairwise([0, *ends])]


def as_frame(
    graph: GrowingGraph, ids: np.ndarray, rows: np.ndarray, scores: np.ndarray
) -> pd.DataFrame:
    """Return a line for each suggestion: source, target, rank from 1, and score.

    `ids` are those of the sources. Ids ``(type, id)`` become plain. Their types follow
    as source_type and target_type, unless all run from the first of two to the second.
    """
    asked, places = np.nonzero(rows >= 0)
    targets = graph.index_of(rows[asked, places])
    sources = NodeIndex(ids)
    if targets.paired:
        sources = NodeIndex.of_pairs(ids, targets.type_names)
    ends = {"source": sources.subset(asked), "target": targets}
    frame = pd.DataFrame({name: index.keys for name, index in ends.items()})
    frame = frame.infer_objects().assign(rank=places + 1, score=scores[asked, places])
    if not targets.paired:
        return frame
    typed = frame.copy()
    for end, index in ends.items():
        typed[f"{end}_type"] = pd.Index(index.type_names).take(index.codes)
    last = len(targets.type_names) - 1
    usual = (ends["source"].codes == 0) & (targets.codes == last)
    return frame if last <= 1 and np.all(usual) else typed
