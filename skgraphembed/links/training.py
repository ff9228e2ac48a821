"""Hide some of a graph's edges, and teach a ranker to find them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._utils.threads import in_threads, progress
from ..graph import Graph
from ..linalg.csr import entry_rows, kept
from ..linalg.dense import reciprocal
from .evidence import Evidence
from .hiding import linked_pairs, outside_a_forest, without_arcs
from .ranker import Ranker
from .shortlist import Shortlist

#: So few are hidden that the ranker learns on a graph like the one that it serves.
_HIDDEN_SHARE = 0.1
#: A small graph hides its edges in turns, to get enough examples.
_ENOUGH_EDGES, _MOST_TURNS = 10_000, 5
_FEWEST_EXAMPLES, _MOST_SOURCES, _WRONG_PER_SOURCE = 500, 30_000, 12


class _Examples(NamedTuple):
    """Pairs, whether each is a hidden edge, and how many pairs it stands for."""

    features: np.ndarray
    hidden: np.ndarray
    weights: np.ndarray


def learn_ranker(
    graph: Graph, study: Callable[[Graph], Evidence], rng: np.random.Generator
) -> Ranker | None:
    """Return a ranker, or None if the graph has too few edges to learn from."""
    turns, parts = _hidden_arcs(graph, rng), []
    with progress("Hiding edges", len(turns), "turn") as bar:
        for arcs in turns:
            train = without_arcs(graph, arcs)
            parts += _examples(study(train), train, graph, rng)
            bar.update()
    if not parts:
        return None
    X, y, weights = map(np.concatenate, zip(*parts, strict=True))
    del parts
    if min(y.sum(), (~y).sum()) < _FEWEST_EXAMPLES:
        return None
    return Ranker.trained(X, y, weights, rng)


def _hidden_arcs(graph: Graph, rng: np.random.Generator) -> list[np.ndarray]:
    """Return the entries of the adjacency matrix to hide in each turn."""
    edges = linked_pairs(graph, rng)
    spare = outside_a_forest(edges, graph.n_nodes)
    if 2 * spare.shape[1] < _FEWEST_EXAMPLES:
        return []
    spare = spare[:, rng.permutation(spare.shape[1])]
    size = max(1, round(_HIDDEN_SHARE * edges.shape[1]))
    stop = min(spare.shape[1], _ENOUGH_EDGES, _MOST_TURNS * size)
    turns = []
    for start in range(0, stop, size):
        arcs = spare[:, start : start + size]
        # Some arcs come with their reverse, and some answer it later: learn both.
        together = arcs.shape[1] // 2 if graph.directed else None
        turns.append(np.hstack([arcs, arcs[::-1, :together]]))
    return turns


def _examples(
    evidence: Evidence, train: Graph, whole: Graph, rng: np.random.Generator
) -> list[_Examples]:
    """Describe the edges that `train` lacks, and a sample of their competitors."""
    answers = (whole.adjacency - train.adjacency).sign()
    n_answers = np.diff(answers.indptr)
    sources = np.sort(rng.permutation(np.flatnonzero(n_answers))[:_MOST_SOURCES])
    shortlist = Shortlist(evidence, train, whole, k=1)

    def describe(job: tuple[slice, np.random.Generator]) -> _Examples:
        asking, rng = sources[job[0]], job[1]
        pairs = shortlist(asking)
        rows = entry_rows(pairs)
        hidden = answers[asking[rows], pairs.indices] > 0 if pairs.nnz else rows > 0
        # The likelier a wrong target looks, the more there is to learn from it.
        wanted = _WRONG_PER_SOURCE * np.sqrt(n_answers[asking])
        chances = pairs.data * (wanted * reciprocal(pairs.sum(axis=1)))[rows]
        chances = np.where(hidden, 1, np.minimum(chances, 1))
        drawn = rng.random(pairs.nnz) < chances
        # Recall is a mean over nodes, so one with many hidden edges must not dominate.
        weights = np.where(hidden, 1, 0.25) / chances / np.sqrt(n_answers[asking[rows]])
        features = evidence.features(asking, kept(pairs, drawn))
        return _Examples(features, hidden[drawn], weights[drawn])

    parts = shortlist.blocks(sources)
    return in_threads(describe, zip(parts, rng.spawn(len(parts)), strict=True))
