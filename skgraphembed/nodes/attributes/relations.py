"""Keep relations apart, so that a large one does not drown a small one."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from ..._utils.pairs import pair_keys
from ..._utils.storage import stored_as
from ...embedding.growing import GrowingGraph
from ...graph import Graph
from ...graph.events import Events
from ...graph.relation_groups import MAX_GROUPS, group_relations
from ...linalg.csr import count_pairs
from ...linalg.dense import gram
from ...linalg.randomized import principal_axes
from ..inductive import sample
from .propagation import Aggregators

#: The weight of a relation that looks like chance, against 1 for one that does not.
#: Checked on planted graphs with 2 to 200 relations.
_MIN_WEIGHT = 0.02
#: Each group has a mean of every feature, so many features allow only a few groups.
_MAX_COLUMNS = 768
#: A relation is tested on this many nodes and principal components.
_TESTED_NODES, _TESTED_COMPONENTS = 2048, 32

#: For each graph that `extend` has read: its edges, and which of them each node has.
_incidences: WeakKeyDictionary[Graph, tuple[Events, sparse.csr_array]]
_incidences = WeakKeyDictionary()


@stored_as("relation_weights")
@dataclass(frozen=True)
class RelationWeights:
    """Each relation's weight among a node's relations, and its group.

    Each group has a mean of its own. Relations unseen at fit join the last.
    """

    weights: dict[Hashable, float]
    groups: dict[Hashable, int]
    #: Whether the relations were given, and not implied by the types of their ends.
    named: bool

    @classmethod
    def fit(cls, graph: Graph, features: np.ndarray, rng: np.random.Generator) -> Self:
        """Weigh each relation by how surely its edges depend on the features."""
        confidences = _permutation_test(graph, features, rng)
        weights = np.maximum(confidences, _MIN_WEIGHT).tolist()
        n_columns = features.shape[1] * (1 + graph.directed)
        n_groups = int(np.clip(_MAX_COLUMNS // n_columns, 2, MAX_GROUPS))
        groups = group_relations(graph, confidences, n_groups)
        return cls(
            dict(zip(graph.relations, weights, strict=True)),
            {name: number for number, group in enumerate(groups) for name in group},
            graph.has_relations,
        )

    def check(self, graph: Graph) -> None:
        """Raise if the graph's edges do not say which relation they are of."""
        unnamed = self.named and not graph.has_relations and graph.n_edges
        if unnamed and not self.weights.keys() & graph.relations:
            raise ValueError(
                f"The fitted graph has the relations {list(self.weights)[:10]}, but "
                "these edges have none. Give them one with relation=, as in "
                "Graph.from_edges(pairs, relation=name)."
            )

    def aggregators(self, edges: Events, n_nodes: int, directed: bool) -> Aggregators:
        """Average within each relation, and then over relations by their weights."""
        names, last = edges.relation_names, max(self.groups.values())
        weights = np.array([self.weights.get(name, _MIN_WEIGHT) for name in names])
        groups = np.array([self.groups.get(name, last) for name in names])
        parts = []
        for arcs in edges.without_loops().by_direction(directed):
            entries = _shares(arcs, len(names)) * weights[arcs.relations]
            for group in range(last + 1):
                inside = np.flatnonzero(groups[arcs.relations] == group)
                ends = arcs.sources[inside], arcs.targets[inside]
                parts.append(sparse.csr_array((entries[inside], ends), (n_nodes,) * 2))
        return Aggregators.of(parts)


def _shares(arcs: Events, n_relations: int) -> np.ndarray:
    """Scale weights so that a node's k arcs of one relation add up to √k.

    So relations may have different units, and a large one has less of a lead.
    """
    keys = pair_keys(arcs.sources, np.asarray(arcs.relations), n_relations)
    bundles, _ = pd.factorize(keys)
    scales = np.sqrt(np.bincount(bundles)) / np.bincount(bundles, arcs.weights)
    return arcs.weights * scales[bundles]


def _permutation_test(
    graph: Graph, features: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return from 0 to 1 how surely each relation's edges depend on the features.

    Their dependence is set against that on features shuffled within each type.
    """
    has_features = np.asarray(features.any(axis=1))
    rows = sample(np.flatnonzero(has_features), rng, 4 * _TESTED_NODES)
    _, axes = principal_axes(features[rows], _TESTED_COMPONENTS)
    real = features @ axes.astype(np.float32)
    shuffled = real.copy()
    for block in graph.attributes:
        shuffled[block.rows] = real[rng.permutation(block.rows)]
    in_first_half = rng.random((len(real), 1)) < 0.5
    real_halves = np.hstack([real * in_first_half, real * ~in_first_half])
    shuffled_halves = np.hstack([shuffled * in_first_half, shuffled * ~in_first_half])

    arcs = graph.events.without_loops().as_arcs()
    usable = pd.Series(np.flatnonzero(has_features[arcs.targets]))
    ratios = np.zeros(len(graph.relations))
    for code, places in usable.groupby(np.asarray(arcs.relations)[usable]):
        numbers, nodes = pd.factorize(arcs.sources[places])
        entries = arcs.weights[places], (numbers, arcs.targets[places])
        edges = sparse.csr_array(entries, (len(nodes), len(real)))
        tested = sample(np.arange(len(nodes)), rng, _TESTED_NODES)
        # At unit length, every node's sum over its neighbours is as noisy by chance.
        edges = normalize(edges[tested]).astype(np.float32)
        found = _dependence(real[nodes[tested]], edges @ real_halves)
        by_chance = _dependence(shuffled[nodes[tested]], edges @ shuffled_halves)
        ratios[code] = found / (by_chance + 1e-12)
    # Tuned on planted graphs. With few features, chance gives a larger ratio.
    threshold = 1.05 + 3 / real.shape[1]
    return np.clip((ratios - threshold) / 0.15, 0, 1)


def _dependence(own: np.ndarray, halves: np.ndarray) -> float:
    """Measure what half of a node's neighbours say about it and about the other half.

    Neighbours that differ in a regular way count as much as neighbours that are alike.
    """
    first, second = np.hsplit(halves, 2)
    covariance = gram(np.hstack([own, second]), first - first.mean(axis=0))
    # A high norm, so that a few informative axes show among many of noise.
    return float(np.linalg.norm(np.linalg.svdvals(covariance), 8))


def local_events(
    graph: GrowingGraph, rows: np.ndarray, n_first: int, adjacency: sparse.csr_array
) -> Events:
    """Return the edges of ``rows[:n_first]`` with their relations, by place in `rows`.

    `rows` and `adjacency` are as from `edges_around`. The cost follows these edges.
    """
    parts = []
    for part, places, own_rows in graph.parts(rows):
        edges, incidence = _incidence(part)
        edges = edges.take(np.unique(incidence[own_rows[places < n_first]].indices))
        # An end that is not among `rows` gets the place -1.
        index, places = pd.Index(own_rows), np.append(places, -1)
        sources = places[index.get_indexer(edges.sources)]
        targets = places[index.get_indexer(edges.targets)]
        parts.append(replace(edges, sources=sources, targets=targets, times=None))
    edges = Events.concatenate(parts)
    edges = edges.take((edges.sources >= 0) & (edges.targets >= 0))
    if not len(edges):
        return edges
    # Both parts may list an edge, whereas `adjacency` has its weight as it now is.
    ends = edges.sources, edges.targets
    scales = adjacency[ends] / edges.adjacency(len(rows), graph.first.directed)[ends]
    return replace(edges, weights=edges.weights * scales)


def _incidence(graph: Graph) -> tuple[Events, sparse.csr_array]:
    if graph not in _incidences:
        edges = graph.events
        nodes = np.append(edges.sources, edges.targets)
        numbers = np.tile(np.arange(len(edges)), 2)
        _incidences[graph] = (
            edges,
            count_pairs(nodes, numbers, (len(graph), len(edges))),
        )
    return _incidences[graph]
