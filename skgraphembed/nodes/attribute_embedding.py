"""Attributes blended along the edges, after SGC, APPNP and H2GCN, without training."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from .._utils.estimator import with_parameters
from .._utils.parameters import integer
from .._utils.storage import stored_as
from ..base import NodeEmbedder
from ..embedding.encoding import Encoding
from ..embedding.extension import Arrivals
from ..graph import Graph
from ..inputs import NewEdges
from .attributes.combination import Combination, most_own_columns
from .attributes.features import AttributeFeatures
from .attributes.propagation import Aggregators, Neighbourhoods
from .attributes.relations import RelationWeights, local_events
from .inductive import Bilinear, edges_around

#: Even a narrow vector is made from this many features, as their diffusion may bring
#: out a weak one.
_MIN_RANK = 64


@with_parameters
class AttributeEmbedding(NodeEmbedder):
    """Each node's attributes, blended with those of its neighbourhood.

    The graph needs attributes, from `Graph.with_attributes`: counts of words, numbers
    on any scale, dates, categories or free text, with or without missing values. The
    first columns of a vector are the node's own attributes, and the others those near
    and far from it. Each relation is kept apart, and weighs little if its edges say
    nothing about the attributes. A node without edges is treated as if it had the usual
    neighbours for its attributes.

    `fit` learns a function, so `transform` also takes a graph that it never saw. The
    decoder is a least-squares estimate of which vectors link to which.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output. Few attributes leave the last columns zero.
    reach : int, default=8
        From how many steps away attributes still count, the farther the less. With 0
        the edges are not used. Worth a search, over 1, 2, 4, 8 and 16.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Wu et al., "Simplifying Graph Convolutional Networks", 2019.

    Gasteiger et al., "Predict then Propagate", 2019.

    Zhu et al., "Beyond Homophily in Graph Neural Networks", 2020.

    Examples
    --------
    >>> import pandas as pd
    >>> from skgraphembed import AttributeEmbedding, Graph
    >>> people = pd.DataFrame(
    ...     {"age": [23, 25, 61, 58], "city": ["Oslo", "Oslo", "Rome", None]},
    ...     index=["Ann", "Bo", "Cy", "Di"],
    ... )
    >>> friends = Graph.from_edges([("Ann", "Bo"), ("Bo", "Cy"), ("Cy", "Di")])
    >>> model = AttributeEmbedding().fit(friends.with_attributes(people))
    >>> new = pd.DataFrame({"age": [60], "city": ["Rome"]}, index=["Ed"])
    >>> model.extend(new).most_similar(["Ed"], k=1)
    [['Cy']]
    """

    graph: Any = None
    n_components: int = 128
    reach: int = 8
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    inductive = True
    _rules = {"reach": integer(0, 100)}
    _tables, _bytes_per_arc = 4, 24

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        _require_attributes(graph)
        rng = np.random.default_rng(seed)
        width, reach = int(self.n_components), int(self.reach)
        rank = max(width, _MIN_RANK)
        features = AttributeFeatures.fit(graph, rank, most_own_columns(width), rng)
        table = features.transform(graph)
        relations = None
        may_have_relations = graph.has_relations or graph.type_names
        if reach and features.width and may_have_relations and len(graph.relations) > 1:
            relations = RelationWeights.fit(graph, table, rng)
        nodes = Neighbourhoods(table, _aggregators(graph, relations, reach), reach)
        combination = Combination.fit(nodes, features, width, rng)
        vectors, diffused = combination.transform(nodes, len(graph)), nodes.diffused
        del nodes, table  # to make room for the decoder
        encoder = AttributeEncoder(
            features, relations, reach, combination, diffused.astype(np.float16)
        )
        return Encoding(vectors, Bilinear.fit(vectors, graph.adjacency, seed), encoder)

    def read_additions(self, X: Any) -> NewEdges:
        """Read the argument of `extend`, which may also be a frame of attributes."""
        encoder = cast(AttributeEncoder, self.result_.encoder)
        if isinstance(X, pd.DataFrame) and not self.schema_.names_ends(X):
            types = encoder.features.types_described_by(X)
            if types:
                X = self._as_lone_nodes(X, types)
        additions = super().read_additions(X)
        encoder.check(additions.graph)
        return additions

    def _as_lone_nodes(self, frame: pd.DataFrame, types: list) -> Graph:
        """Return a graph without edges for the attributes of one of these types."""
        if frame.index.name in self.schema_.type_columns:
            types = [self.schema_.type_columns[frame.index.name]]
        if len(types) > 1:
            raise ValueError(
                f"These attributes could belong to any of the types {types}. Pass a "
                "graph made by with_attributes(frame, node_type=...)."
            )
        counts_rows = isinstance(frame.index, pd.RangeIndex) and frame.index.start == 0
        is_partial = 0 < len(frame) < self.schema_.n_nodes
        if counts_rows and frame.index.name is None and is_partial:
            raise ValueError(
                "The index of the attributes counts rows from 0. Put the ids of the "
                "new nodes there with set_index."
            )
        empty = super().read_additions([]).graph
        return empty.with_attributes(frame, node_type=types[0])


@stored_as("attribute_encoder")
@dataclass(frozen=True)
class AttributeEncoder:
    """The function that `AttributeEmbedding` learns."""

    features: AttributeFeatures
    #: None if the fitted graph had one relation.
    relations: RelationWeights | None
    reach: int
    combination: Combination
    #: The diffusion at the fitted nodes, from which that of later nodes goes on.
    diffused: np.ndarray

    def check(self, graph: Graph) -> None:
        """Raise unless the graph's attributes and relations are of the fitted kind."""
        self.features.check(graph)
        if self.relations:
            self.relations.check(graph)

    def encode(self, graph: Graph) -> np.ndarray:
        """Return the vectors of all nodes of a graph."""
        _require_attributes(graph)
        given = {block.node_type for block in graph.attributes}
        for code, name in enumerate(graph.type_names):
            lacking = name in self.features.encoders and not given & {name, None}
            if lacking and np.any(graph.type_codes == code):
                raise ValueError(f"The type {name!r} lacks its fitted attributes.")
        self.check(graph)
        aggregators = _aggregators(graph, self.relations, self.reach)
        nodes = Neighbourhoods(self.features.transform(graph), aggregators, self.reach)
        return self.combination.transform(nodes, graph.n_nodes)

    def encode_arrivals(self, arrivals: Arrivals) -> np.ndarray:
        """Diffuse among the later nodes, holding their fitted neighbours fixed."""
        graph, n_new = arrivals.graph, len(arrivals.rows)
        rows, adjacency = edges_around(graph, arrivals.rows)
        directed = graph.first.directed
        if self.relations:
            edges = local_events(graph, rows, n_new, adjacency)
            aggregators = self.relations.aggregators(edges, len(rows), directed)
        else:
            aggregators = Aggregators.within(self.reach, adjacency, directed)
        table = self.features.transform_rows(graph, rows)
        fixed = self.diffused[rows[n_new:]]
        nodes = Neighbourhoods(table, aggregators, self.reach, fixed)
        return self.combination.transform(nodes, n_new)


def _aggregators(
    graph: Graph, relations: RelationWeights | None, reach: int
) -> Aggregators:
    if relations:
        return relations.aggregators(graph.events, graph.n_nodes, graph.directed)
    return Aggregators.within(reach, graph.adjacency, graph.directed)


def _require_attributes(graph: Graph) -> None:
    if not any(len(block.rows) for block in graph.attributes):
        raise ValueError(
            "AttributeEmbedding needs a graph with attributes. Add them with "
            "Graph.with_attributes(table), as in Graph.from_networkx(G)"
            ".with_attributes(table). For edges alone, use Node2Vec or RoleEmbedding."
        )
