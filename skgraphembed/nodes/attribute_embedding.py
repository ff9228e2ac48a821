"""Attributes blended along the edges, after SGC, APPNP and H2GCN, without training."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._utils.estimator import with_parameters
from .._utils.parameters import integer
from .._utils.storage import stored_as
from ..base import NodeEmbedder
from ..embedding.encoding import Encoding
from ..embedding.extension import Arrivals
from ..graph import Graph, as_edges
from .functions.bilinear import fit_bilinear
from .functions.blend import Blend, own_room
from .functions.columns import Columns, rows_of
from .functions.edges import edges_around
from .functions.surroundings import Surroundings

_LEAST_RANK = 64


class UniformAttributesError(ValueError):
    """The attributes are the same for all nodes, as far as they can be used."""


@with_parameters
class AttributeEmbedding(NodeEmbedder):
    """Each node's attributes, blended with those of its surroundings.

    The graph needs attributes, from `Graph.with_attributes`: counts of words, numbers
    on any scale, categories or free text, with or without missing values. The first
    columns of a vector are the node's own attributes, and the others those near and
    far from it. These weigh little if the edges say nothing about the attributes. A
    node without edges is treated as if it had the usual neighbours for its attributes.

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

    _inductive = True
    _rules = {"reach": integer(0, 100)}

    def _peak_bytes(self, graph: Graph) -> float:
        rank = len(graph.attributes) * max(self.n_components, _LEAST_RANK)
        per_node = 4.0 * self.n_components + 10 * rank
        return per_node * graph.n_nodes + 48 * graph.adjacency.nnz

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        _require_attributes(graph)
        rng, width = np.random.default_rng(seed), int(self.n_components)
        rank = max(width, _LEAST_RANK)
        blocks = [block for block in graph.attributes if len(block.rows)]
        names = {block.node_type: block.names for block in blocks}
        columns = {
            block.node_type: Columns.learn(
                block.values, rank, own_room(width) // len(blocks), rng
            )
            for block in blocks
        }
        if graph.n_nodes > 1 and not any(c.axes.size for c in columns.values()):
            raise UniformAttributesError(
                "The attributes tell no nodes apart: each column has one value for "
                "all, or is a name that no two share. For edges alone, use Node2Vec "
                "or RoleEmbedding."
            )
        reach = int(self.reach)
        found = ((b.node_type, b.rows, b.values) for b in blocks)
        own = _own(columns, graph.n_nodes, found)
        nodes = Surroundings(own, graph.adjacency, graph.directed, reach)
        groups = [(b.rows, columns[b.node_type].units) for b in blocks]
        blend = Blend.learn(nodes, groups, width, rng)
        vectors, spread = blend(nodes, graph.n_nodes), nodes.spread
        del nodes, own
        kept = spread.astype(np.float16)
        encoder = AttributeEncoder(names, columns, graph.directed, reach, blend, kept)
        return Encoding(vectors, fit_bilinear(vectors, graph.adjacency, seed), encoder)

    @property
    def _encoder(self) -> Any:
        return self._fitted().encoder

    def _additions(self, value: Any, like: Graph) -> Graph:
        if isinstance(value, pd.DataFrame) and not _has_two_ends(value, like):
            value = self._as_lone_nodes(value, like)
        self._encoder.check_columns(graph := super()._additions(value, like))
        return graph

    def _as_lone_nodes(self, frame: pd.DataFrame, like: Graph) -> Any:
        """Make nodes of a frame that has fitted attributes; leave any other alone."""
        shared = {
            node_type: columns.layout.n_shared(frame)
            for node_type, columns in self._encoder.columns.items()
        }
        if not (most := max(shared.values())):
            return frame
        types = [node_type for node_type, count in shared.items() if count == most]
        if (named := like.index.type_columns.get(frame.index.name)) is not None:
            types = [named]
        if len(types) > 1:
            raise ValueError(
                f"These attributes could belong to any of the types {types}. Pass a "
                "graph made by with_attributes(frame, node_type=...)."
            )
        counted = isinstance(frame.index, pd.RangeIndex) and frame.index.start == 0
        if counted and frame.index.name is None and 0 < len(frame) < len(like):
            raise ValueError(
                "The index of the attributes counts rows from 0. Put the ids of the "
                "new nodes there with set_index."
            )
        return as_edges([], like).with_attributes(frame, node_type=types[0])


@stored_as("attribute_encoder")
@dataclass(frozen=True)
class AttributeEncoder:
    """The function that `AttributeEmbedding` learns."""

    names: dict[Hashable, Any]
    columns: dict[Hashable, Columns]
    directed: bool
    reach: int
    blend: Blend
    kept: np.ndarray

    def encode(self, graph: Graph) -> np.ndarray:
        _require_attributes(graph)
        given = {block.node_type for block in graph.attributes}
        for code, name in enumerate(graph.type_names):
            lacking = name in self.columns and not given & {name, None}
            if lacking and np.any(graph.type_codes == code):
                raise ValueError(
                    f"Nodes of type {name!r} had attributes at fit, but have none "
                    f"here. Add them with with_attributes(table, node_type={name!r})."
                )
        return self.blend(self._surroundings(graph), graph.n_nodes)

    def encode_arrivals(self, arrivals: Arrivals) -> np.ndarray:
        n_new = len(arrivals.rows)
        rows, edges = edges_around(arrivals.graph, arrivals.rows)
        found = []
        for graph, places, own_rows in arrivals.graph.parts(rows):
            for block in graph.attributes:
                at = np.searchsorted(block.rows, own_rows)
                held = at < np.searchsorted(block.rows, own_rows, side="right")
                found.append(
                    (block.node_type, places[held], rows_of(block.values, at[held]))
                )
        own = _own(
            self.columns, len(rows), reversed(found)
        )  # of two values the first is kept
        kept = self.kept[rows[n_new:]]
        nodes = Surroundings(own, edges, self.directed, self.reach, kept)
        return self.blend(nodes, n_new)

    def _surroundings(self, graph: Graph) -> Surroundings:
        self.check_columns(graph)
        found = ((b.node_type, b.rows, b.values) for b in graph.attributes)
        own = _own(self.columns, graph.n_nodes, found)
        return Surroundings(own, graph.adjacency, self.directed, self.reach)

    def check_columns(self, graph: Graph) -> None:
        for block in (block for block in graph.attributes if len(block.rows)):
            if block.node_type not in self.columns:
                raise ValueError(
                    f"The attributes have node_type={block.node_type!r}, but those at "
                    f"fit had {' and '.join(map(repr, self.columns))}. Give "
                    "with_attributes the same node_type= as then."
                )
            self.columns[block.node_type].layout.check(block.values)
            block.check_names(self.names[block.node_type])


def _own(
    columns: dict[Hashable, Columns],
    n_nodes: int,
    found: Iterable[tuple[Hashable, np.ndarray, Any]],
) -> np.ndarray:
    """Return a table with columns for each type, and zeros for what is unknown."""
    ends = np.cumsum([each.axes.shape[1] for each in columns.values()])
    table = np.zeros((n_nodes, ends[-1]), np.float32)
    parts = dict(zip(columns, np.split(table, ends[:-1], axis=1), strict=True))
    for node_type, rows, values in found:
        if len(rows):
            columns[node_type].fill(parts[node_type], rows, values)
    return table


def _has_two_ends(frame: pd.DataFrame, like: Graph) -> bool:
    """Whether two columns are named as the ends of an edge are."""
    ends = {name for relation in like.index.relations for name in relation[:2]}
    return len(set(frame) & {"source", "target", *ends, *like.index.type_columns}) > 1


def _require_attributes(graph: Graph) -> None:
    if not any(len(block.rows) for block in graph.attributes):
        raise ValueError(
            "AttributeEmbedding needs a graph with attributes. Add them with "
            "Graph.with_attributes(table), as in Graph.from_networkx(G)"
            ".with_attributes(table). For edges alone, use Node2Vec or RoleEmbedding."
        )
