"""Hide some of a graph's edges, and make of them examples for a ranker."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._utils.threads import in_threads, progress
from ...graph import Graph, Pairing
from ...linalg.csr import entry_rows, kept, marking, without_loops
from ...linalg.dense import reciprocal
from ..hiding import linked_pairs, outside_a_forest, without_arcs
from .candidates import BY_PATHS, TargetPool, draw_candidates
from .evidence import Evidence

#: So few are hidden that the ranker learns on a graph like the one that it serves.
_HIDDEN_SHARE = 0.1
#: A small graph is split several times, to get enough examples.
_ENOUGH_EDGES, _ENOUGH_DATED_EDGES, _MOST_SPLITS = 10_000, 30_000, 5
#: Half the sources cost recall on amazon_cds. More wrong targets added only time.
_FEWEST_EXAMPLES, _MOST_SOURCES, _WRONG_PER_SOURCE = 500, 30_000, 12
#: Wrong targets far outnumber hidden ones, so each counts for less.
_WRONG_WEIGHT = 0.25


class Split(NamedTuple):
    """A graph without some of its edges, and the pairs to find from it."""

    visible: Graph
    hidden: sparse.csr_array


class Examples(NamedTuple):
    """Pairs' features, whether each is hidden, and how many pairs it stands for."""

    features: np.ndarray
    hidden: np.ndarray
    weights: np.ndarray


def splits_at_random(graph: Graph, rng: np.random.Generator) -> Iterator[Split]:
    """Hide a tenth of the edges in each split, but none that would cut a part off."""
    edges = linked_pairs(graph, rng)
    spare = outside_a_forest(edges, graph.n_nodes)
    if 2 * spare.shape[1] < _FEWEST_EXAMPLES:
        return
    spare = spare[:, rng.permutation(spare.shape[1])]
    size = max(1, round(_HIDDEN_SHARE * edges.shape[1]))
    for start in range(
        0, min(spare.shape[1], _ENOUGH_EDGES, _MOST_SPLITS * size), size
    ):
        arcs = spare[:, start : start + size]
        # For half of the hidden arcs hide the reverse too, so the ranker sees both.
        together = arcs.shape[1] // 2 if graph.directed else None
        visible = without_arcs(graph, np.hstack([arcs, arcs[::-1, :together]]))
        yield Split(visible, graph.adjacency - visible.adjacency)


def splits_by_time(graph: Graph, repeats: bool) -> Iterator[Split]:
    """Hide the latest tenth of the events, then the tenth before it, and so on."""
    events = graph.events
    times, n_hidden = events.numeric_times(), 0
    shares = 1 - _HIDDEN_SHARE * np.arange(1, _MOST_SPLITS + 1)
    end = np.inf
    for start in np.unique(np.quantile(times, shares, method="higher"))[::-1]:
        if n_hidden >= _ENOUGH_DATED_EDGES or start == times.min():
            return
        visible = graph._keeping(times < start)
        later = events.take((start <= times) & (times < end))
        hidden = without_loops(later.adjacency(len(graph), graph.directed)).astype(bool)
        if not repeats:
            hidden = hidden > visible.adjacency.astype(bool)
        yield Split(visible, hidden)
        end, n_hidden = start, n_hidden + hidden.nnz


def gather_examples(
    splits: Iterator[Split],
    build_evidence: Callable[[Graph], Evidence],
    pairing: Pairing,
    repeats: bool,
    rng: np.random.Generator,
) -> Examples | None:
    """Describe pairs of every split, or return None if too few to learn from."""
    parts = []
    with progress("Hiding edges", unit="split") as bar:
        for split in splits:
            parts += _examples(
                split, build_evidence(split.visible), pairing, repeats, rng
            )
            bar.update()
    if not parts:
        return None
    examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
    n_hidden = examples.hidden.sum()
    enough = min(n_hidden, len(examples.hidden) - n_hidden) >= _FEWEST_EXAMPLES
    return examples if enough else None


def _examples(
    split: Split,
    evidence: Evidence,
    pairing: Pairing,
    repeats: bool,
    rng: np.random.Generator,
) -> list[Examples]:
    """Describe hidden pairs, and a sample of the other candidates."""
    # That a node is in the graph before its first edge would give the future away.
    present = split.visible.linked()
    n_hidden, known = np.diff(split.hidden.indptr) * present, split.visible.adjacency
    chosen = np.sort(rng.permutation(np.flatnonzero(n_hidden))[:_MOST_SOURCES])

    def describe(job: tuple[TargetPool, np.ndarray, np.random.Generator]) -> Examples:
        targets, sources, rng = job
        paths, shape = evidence.paths(sources), (len(sources), len(evidence))
        barred = marking(np.arange(len(sources)), sources, shape)
        barred = barred if repeats else barred + known[sources]
        pairs = draw_candidates(targets, sources, paths, barred, k=1)
        rows = entry_rows(pairs)
        hidden = np.zeros(0, bool)
        if pairs.nnz:  # SciPy gives no plain array for an empty index
            hidden = split.hidden[sources[rows], pairs.indices] > 0
        # The likelier a wrong target looks, the more there is to learn from it.
        wanted = _WRONG_PER_SOURCE * np.sqrt(n_hidden[sources])
        chances = pairs.data * (wanted * reciprocal(pairs.sum(axis=1)))[rows]
        chances = np.where(hidden, 1, np.minimum(chances, 1))
        drawn = rng.random(pairs.nnz) < chances
        # Recall is a mean over nodes, so one with many hidden edges must not dominate.
        weights = (
            np.where(hidden, 1, _WRONG_WEIGHT)
            / chances
            / np.sqrt(n_hidden[sources[rows]])
        )
        features, _ = evidence.features(sources, paths, kept(pairs, drawn))
        return Examples(features, hidden[drawn], weights[drawn])

    examples = []
    for side in np.unique(pairing.sides[chosen]):
        sources = chosen[pairing.sides[chosen] == side]
        targets = TargetPool(evidence, allowed_targets(pairing, side) & present)
        parts = evidence.blocks(sources, BY_PATHS + np.diff(known.indptr)[sources])
        seeded = zip(parts, rng.spawn(len(parts)), strict=True)
        examples += in_threads(describe, [(targets, sources[p], r) for p, r in seeded])
    return examples


def allowed_targets(pairing: Pairing, side: int) -> np.ndarray:
    """Mark the nodes that a node of this side can link to."""
    return np.isin(pairing.sides, pairing.partners(side), kind="sort")
