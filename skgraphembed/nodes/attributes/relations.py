"""Keep relations apart, so that a large one does not drown a small one."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from ..._utils.storage import stored_as
from ...embedding.growing import GrowingGraph
from ...graph import Graph
from ...graph.events import Events
from ...linalg.csr import marking
from ...linalg.randomized import principal_axes
from ..inductive import sample
from .propagation import Aggregators, PermutationTest, mean_aggregator

#: The weight of a relation that looks like chance, against 1 for one that does not.
#: Checked on planted graphs with 2 to 200 relations.
_LEAST_WEIGHT = 0.02
#: Bounds on the groups of relations, and on the columns of all their means together.
_MOST_GROUPS, _MOST_COLUMNS = 8, 768
#: A relation is tested on this many nodes and principal components.
_TESTED_NODES, _TESTED_COMPONENTS = 2048, 32

#: For a graph that `extend` has read: its edges, and which of them each node has.
_incidences: WeakKeyDictionary[Graph, tuple[Events, sparse.csr_array]]
_incidences = WeakKeyDictionary()


class _Arcs(NamedTuple):
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    relations: np.ndarray


@stored_as("relation_weights")
@dataclass(frozen=True)
class RelationWeights:
    """Each relation's weight among a node's relations, and its group.

    Each group has a mean of its own. The last one pools the least telling relations,
    and any that the fit did not see.
    """

    weights: dict[Hashable, float]
    groups: dict[Hashable, int]
    #: Whether the relations were given, and not implied by the types of their ends.
    named: bool

    @classmethod
    def fit(
        cls, graph: Graph, features: np.ndarray, rng: np.random.Generator
    ) -> Self | None:
        """Weigh each relation by a permutation test. Return None for a single one."""
        named = _has_named_relations(graph)
        if not (named or graph.type_names):
            return None
        if len(names := (edges := graph.events).relation_names) < 2:
            return None
        confidence = _confidences(graph, edges, features, rng)
        order = np.lexsort([-np.bincount(np.asarray(edges.relations)), -confidence])
        n_columns = max(features.shape[1], 1) * (1 + graph.directed)
        n_groups = np.clip(_MOST_COLUMNS // n_columns, 2, _MOST_GROUPS)
        groups = np.minimum(np.argsort(order), n_groups - 1)
        weights = np.maximum(confidence, _LEAST_WEIGHT)
        return cls(
            dict(zip(names, weights.tolist(), strict=True)),
            dict(zip(names, groups.tolist(), strict=True)),
            named,
        )

    def check(self, graph: Graph) -> None:
        """Raise if the graph's edges do not say which relation they are of."""
        unnamed = self.named and not _has_named_relations(graph) and graph.n_edges
        if unnamed and not self.weights.keys() & graph.relations:
            raise ValueError(
                f"The fitted graph has the relations {list(self.weights)[:10]}, but "
                "these edges have none. Give them one with relation=, as in "
                "Graph.from_edges(pairs, relation=name)."
            )

    def aggregators(self, edges: Events, n_nodes: int, directed: bool) -> Aggregators:
        """Average within each relation, and then over relations by their weights."""
        names, last = edges.relation_names, max(self.groups.values())
        weights = np.array([self.weights.get(name, _LEAST_WEIGHT) for name in names])
        groups = np.array([self.groups.get(name, last) for name in names])
        parts = []
        for arcs in _by_direction(edges, directed):
            entries = _shares(arcs) * weights[arcs.relations]
            for group in range(last + 1):
                at = np.flatnonzero(groups[arcs.relations] == group)
                ends = arcs.sources[at], arcs.targets[at]
                parts.append(sparse.csr_array((entries[at], ends), (n_nodes,) * 2))
        overall = mean_aggregator(sum(parts[1:], parts[0]))
        return Aggregators(overall, list(map(mean_aggregator, parts)))


def _has_named_relations(graph: Graph) -> bool:
    return graph._events is not None and graph._events.relations is not None


def _confidences(
    graph: Graph, edges: Events, features: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return from 0 to 1 how surely each relation depends on the features."""
    if features.shape[1] > _TESTED_COMPONENTS:
        rows = sample(np.flatnonzero(features.any(axis=1)), rng, 4 * _TESTED_NODES)
        axes = principal_axes(features[rows], _TESTED_COMPONENTS)[1]
        features = features @ axes.astype(np.float32)
    test = PermutationTest(features, [block.rows for block in graph.attributes], rng)
    [arcs] = _by_direction(edges, directed=False)
    known = np.asarray(features.any(axis=1))[arcs.targets]
    confidence = np.zeros(len(edges.relation_names))
    places = pd.Series(arcs.relations).groupby(arcs.relations).indices
    for code, at in places.items():
        if not len(at := at[known[at]]):
            continue
        numbers, nodes = pd.factorize(arcs.sources[at], sort=True)
        entries = arcs.weights[at], (numbers, arcs.targets[at])
        matrix = sparse.csr_array(entries, (len(nodes), len(features)))
        tested = sample(np.arange(len(nodes)), rng, _TESTED_NODES)
        # At unit length every row is as noisy by chance, and a hub's tells the most.
        sums = normalize(matrix[tested]).astype(np.float32)
        confidence[code] = test.confidence(nodes[tested], sums)
    return confidence


def _by_direction(edges: Events, directed: bool) -> list[_Arcs]:
    """Return the arcs from each node but loops, and if directed also those into it."""
    kept = np.flatnonzero(edges.sources != edges.targets)
    ends = np.stack([edges.sources[kept], edges.targets[kept]])
    if not directed:
        kept, ends = np.tile(kept, 2), np.hstack([ends, ends[::-1]])
    return [
        _Arcs(sources, targets, edges.weights[kept], np.asarray(edges.relations)[kept])
        for sources, targets in ([ends, ends[::-1]] if directed else [ends])
    ]


def _shares(arcs: _Arcs) -> np.ndarray:
    """Scale weights so that a node's k arcs of one relation add up to √k.

    So relations may have different units, and a large one has less of a lead. On the
    typed benchmarks, totals of 1 did better on DBLP and worse on ACM.
    """
    keys = arcs.relations * np.int64(1 + arcs.sources.max(initial=0)) + arcs.sources
    numbers = pd.factorize(keys)[0]
    scales = np.sqrt(np.bincount(numbers)) / np.bincount(numbers, arcs.weights)
    return arcs.weights * scales[numbers]


def local_events(
    graph: GrowingGraph, rows: np.ndarray, n_first: int, adjacency: sparse.csr_array
) -> Events:
    """Return the edges of ``rows[:n_first]`` with their relations, by place in `rows`.

    `rows` and `adjacency` are as from `edges_around`. The cost follows these edges.
    """
    parts = []
    for part, places, own_rows in graph.parts(rows):
        if part not in _incidences:
            edges = part.events
            nodes = np.append(edges.sources, edges.targets)
            numbers = np.tile(np.arange(len(edges)), 2)
            _incidences[part] = edges, marking(nodes, numbers, (len(part), len(edges)))
        edges, incidence = _incidences[part]
        edges = edges.take(np.unique(incidence[own_rows[places < n_first]].indices))
        sources, targets = (
            np.append(places, -1)[pd.Index(own_rows).get_indexer(end)]
            for end in (edges.sources, edges.targets)
        )
        named = edges.relations, edges.relation_names
        parts.append(Events(sources, targets, edges.weights, None, *named))
    first = graph.first
    edges = Events.concatenate(parts, first.index, first.directed)
    # Parts may repeat an edge, whereas `adjacency` knows its weight as it now is.
    if not len(edges := edges.take((edges.sources >= 0) & (edges.targets >= 0))):
        return edges
    ends = edges.sources, edges.targets
    scales = adjacency[ends] / edges.adjacency(len(rows), first.directed)[ends]
    return replace(edges, weights=edges.weights * scales)
