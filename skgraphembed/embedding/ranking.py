"""Find each node's best-scoring others, and hand them out as lists or as a frame."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.memory import require_memory
from .._utils.parameters import BOOLEAN, check_parameters, integer
from .._utils.threads import blocks, in_threads
from ..graph import NodeIndex
from .decoders import RowMap, Targets

_SCORES_PER_BLOCK = 2**22
#: Copying a target's row takes about as long as scoring it for this many sources.
_COST_OF_A_COPY = 8
#: A row, a score, a place in a list, and an id there.
_BYTES_PER_SUGGESTION = 64


class Ranking(NamedTuple):
    """Each source's best targets, as rows padded with -1, and their scores."""

    rows: np.ndarray
    scores: np.ndarray

    @classmethod
    def empty(cls, n_sources: int, k: int) -> "Ranking":
        """Make room for `k` targets for each source, or refuse if memory lacks."""
        if (size := n_sources * k) > _SCORES_PER_BLOCK:
            require_memory(
                _BYTES_PER_SUGGESTION * size,
                f"Listing {k:,} nodes for each of {n_sources:,}",
                "Lower k, or ask for fewer ids at a time.",
            )
        return cls(np.full((n_sources, k), -1), np.zeros((n_sources, k), np.float32))


def check_options(k: Any, as_frame: Any) -> None:
    """Check the arguments that every `top_k` and `most_similar` takes."""
    rules = {"k": integer(1), "as_frame": BOOLEAN}
    check_parameters({"k": k, "as_frame": as_frame}, rules)


def best_by_side(
    ranker: Callable[[Targets], RowMap],
    sources: np.ndarray,
    sides: np.ndarray,
    targets_of: Callable[[int], np.ndarray],
    k: int,
    known: sparse.csr_array | None = None,
) -> Ranking:
    """Return each source's best `k` of the ascending targets of its side.

    It is never the source itself, nor one that its row of `known` has an entry for. A
    source on side -1 gets none.
    """
    best = Ranking.empty(len(sources), k)
    for side in set(sides.tolist()) - {-1}:
        if len(targets := targets_of(side)):
            _rank(ranker, sources, np.flatnonzero(sides == side), targets, known, best)
    return best


def _rank(
    ranker: Callable[[Targets], RowMap],
    sources: np.ndarray,
    asked: np.ndarray,
    targets: np.ndarray,
    known: sparse.csr_array | None,
    best: Ranking,
) -> None:
    """Fill the rows `asked` of `best`."""
    k = min(best.rows.shape[1], len(targets))
    # For a few sources, scoring needless nodes is quicker than copying the others.
    first, end = int(targets[0]), int(targets[-1]) + 1
    n_needless = end - first - len(targets)
    in_place = len(asked) * n_needless <= _COST_OF_A_COPY * len(targets)
    scores_of = ranker(slice(first, end) if in_place else targets)

    def rank(part: slice) -> None:
        scores = scores_of(group := sources[asked[part]])
        if in_place and n_needless:
            scores = scores.take(targets - first, axis=1)
        rows, barred = _barred(group, known)
        places = np.searchsorted(targets[:-1], barred)
        listed = targets[places] == barred
        scores[rows[listed], places[listed]] = -np.inf
        columns = np.sort(np.argpartition(scores, -k, axis=1)[:, -k:])
        each = np.arange(len(group))[:, None]
        columns = columns[each, np.argsort(-scores[each, columns], kind="stable")]
        best.scores[asked[part], :k] = scores = scores[each, columns]
        best.rows[asked[part], :k] = np.where(scores > -np.inf, targets[columns], -1)

    width = end - first if in_place else len(targets)
    in_threads(rank, blocks(len(asked), _SCORES_PER_BLOCK // width))


def _barred(
    sources: np.ndarray, known: sparse.csr_array | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return pairs of a position in `sources` and a node that it must not be given."""
    positions = np.arange(len(sources))
    if known is None:
        return positions, sources
    # Not known[sources], whose checks alone take longer than a small ranking.
    starts = known.indptr[sources]
    counts = known.indptr[sources + 1] - starts
    entries = np.repeat(starts - np.cumsum(counts) + counts, counts)
    neighbours = known.indices[entries + np.arange(len(entries))]
    return np.append(positions, positions.repeat(counts)), np.append(
        sources, neighbours
    )


def as_lists(index: Any, rows: np.ndarray) -> list[list]:
    """Turn rows of row numbers, padded with -1, into lists of ids."""
    ids, ends = index.take(rows[rows >= 0]).tolist(), np.cumsum((rows >= 0).sum(axis=1))
    return list(map(ids.__getitem__, map(slice, [0, *ends.tolist()], ends.tolist())))


def as_frame(
    index: NodeIndex, sources: np.ndarray, rows: np.ndarray, scores: np.ndarray
) -> pd.DataFrame:
    """Return a line for each suggestion: source, target, rank from 1, and score.

    Ids ``(type, id)`` become plain. Where that could be ambiguous, the types are added
    as the columns source_type and target_type.
    """
    asked, places = np.nonzero(rows >= 0)
    ends = {"source": sources[asked], "target": rows[asked, places]}
    frame = pd.DataFrame({name: index.keys[end] for name, end in ends.items()})
    frame = frame.infer_objects().assign(rank=places + 1, score=scores[asked, places])
    if index.paired and index.codes is not None:
        codes = {name: index.codes[end] for name, end in ends.items()}
        mixed = any((each != each[:1]).any() for each in codes.values())
        if mixed or len(index.type_names) > 2:
            for name, each in codes.items():
                frame[f"{name}_type"] = pd.Index(index.type_names).take(each)
    return frame
