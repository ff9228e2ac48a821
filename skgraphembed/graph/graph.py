"""The immutable graph that every method works on."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from scipy import sparse

from ..linalg.csr import padded
from .base import GraphParts
from .edges import edge_columns, listed_nodes, number_ends, read_biadjacency
from .foreign import read_networkx
from .ids import NodeIndex
from .matching import read_attributes
from .matrix import (
    as_weights,
    both_ways,
    canonical,
    from_entries,
    labels_of_entries,
    submatrix,
    symmetric_version,
)
from .tables import select
from .values import as_ids, as_objects


class Graph(GraphParts):
    """An immutable graph: a sparse adjacency matrix and an id for each row.

    Parallel edges add up and a zero weight is no edge. The input is copied.

    Parameters
    ----------
    adjacency : sparse matrix or ndarray of shape (n_nodes, n_nodes)
        Entry (u, v) is the weight of the edge from u to v.
    nodes : sequence of hashable, optional
        The id of each row. By default the row numbers.
    directed : bool, optional
        By default, whether the matrix is asymmetric.
    labels : sequence or dict, optional
        A label for each row or id, such as its atom, for ``node_label=``.
    types : sequence or dict, optional
        The type of each row or id, such as "user". The ids stay as they are.
    edge_labels : sequence, optional
        A label for each stored entry of `adjacency`, in the order of ``tocoo()``.

    Examples
    --------
    >>> from skgraphembed import Graph
    >>> graph = Graph.from_edges([("a", "b"), ("b", "a"), ("a", "c")])
    >>> graph
    Graph(3 nodes, 2 edges, undirected)
    >>> graph.nodes.tolist(), graph.adjacency.toarray()[0].tolist()
    (['a', 'b', 'c'], [0.0, 2.0, 1.0])
    """

    def __init__(
        self,
        adjacency: Any,
        nodes: Any = None,
        *,
        directed: bool | None = None,
        labels: Any = None,
        types: Any = None,
        edge_labels: Any = None,
    ) -> None:
        matrix, directed = _with_direction(adjacency, directed)
        n_nodes = matrix.shape[0]
        index = NodeIndex(np.arange(n_nodes) if nodes is None else as_ids(nodes).copy())
        if len(index) != n_nodes:
            raise ValueError(f"Got {len(index)} nodes for {n_nodes} rows.")
        if nodes is not None:
            index.check_distinct()
        if types is not None:
            index = NodeIndex.with_types(index.keys, _per_node(types, "types", index))
        if edge_labels is not None:
            ends = sparse.coo_array(adjacency).coords
            given = as_objects(edge_labels)
            edge_labels = labels_of_entries(matrix, directed, ends, given)
        labels = _per_node(labels, "labels", index)
        self._hold(matrix, index, directed, labels, edge_labels)

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        weights: Any = None,
        directed: bool = False,
        nodes: Any = None,
        labels: Any = None,
        *,
        types: Any = None,
        edge_labels: Any = None,
    ) -> Self:
        """Build a graph from pairs of ids.

        Parameters
        ----------
        edges : array-like of shape (n_edges, 2)
            The source and target of each edge.
        weights : array-like of shape (n_edges,), optional
            By default each edge weighs 1.
        directed : bool, default=False
            If False, (u, v) and (v, u) are the same edge, and add up.
        nodes : sequence of hashable, optional
            All ids, lone nodes included. By default, in order of first appearance.
        labels : sequence or dict, optional
            A label for each node, in that order or by id.
        types : pair of str, or False, optional
            What the two ends are, such as ``("user", "item")``. Ids are then pairs such
            as ``("user", 5)``. False says that an id means one node at either end. If
            unset, named columns that share integers raise an error that asks.
        edge_labels : sequence of shape (n_edges,), optional
            A label for each edge, such as its bond. Parallel edges keep the first.
        """
        weight = getattr(weights, "name", None)  # for later tables of the same form
        index, sources, targets = number_ends(edges, types, weight)
        if nodes is not None:
            index, rows = listed_nodes(nodes, index)
            sources, targets = rows[sources], rows[targets]
        weights = np.ones(len(sources)) if weights is None else as_weights(weights)
        if weights.shape != sources.shape:
            raise ValueError(
                f"Got weights of shape {weights.shape} for {len(sources)} edges."
            )
        matrix = from_entries(sources, targets, weights, (len(index),) * 2)
        del weights  # before the peak of memory
        if not directed:
            matrix = both_ways(matrix)
        if edge_labels is not None:
            given = as_objects(edge_labels)
            edge_labels = labels_of_entries(matrix, directed, (sources, targets), given)
        labels = _per_node(labels, "labels", index)
        return cls._of(matrix, index, directed, labels, edge_labels)

    @classmethod
    def from_dataframe(
        cls,
        frame: Any,
        source: Hashable = "source",
        target: Hashable = "target",
        weight: Hashable | None = "weight",
        directed: bool = False,
        *,
        types: Any = None,
    ) -> Self:
        """Build a graph from a DataFrame with a row for each edge.

        Parameters
        ----------
        frame : DataFrame
            The edges, in pandas, Polars or Arrow. Other columns are ignored.
        source, target : column name, default="source" and "target"
            The ends of each edge. If absent, the columns that are named as `types`.
        weight : column name or None, default="weight"
            The weights. Only a column of the default name may be absent.
        directed : bool, default=False
            Whether edges run from source to target only.
        types : pair of str, or False, optional
            What the two ends are, such as ``("user", "item")``. Ids are then pairs such
            as ``("user", 5)``. False says that an id means one node at either end. If
            unset, named columns that share integers raise an error that asks.

        Examples
        --------
        >>> import pandas as pd
        >>> from skgraphembed import Graph
        >>> bought = pd.DataFrame({"user": [1, 1, 2], "item": [1, 2, 1]})
        >>> graph = Graph.from_dataframe(bought, "user", "item", types=("user", "item"))
        >>> graph.nodes.tolist()
        [('user', 1), ('user', 2), ('item', 1), ('item', 2)]
        """
        ends, weight = edge_columns(frame, source, target, weight, types)
        weights = None if weight is None else select(frame, [weight]).iloc[:, 0]
        return cls.from_edges(select(frame, ends), weights, directed, types=types)

    @classmethod
    def from_biadjacency(
        cls,
        matrix: Any,
        *,
        types: tuple[str, str] = ("row", "column"),
        directed: bool = False,
    ) -> Self:
        """Build a graph from a matrix whose rows and columns are different things.

        Parameters
        ----------
        matrix : sparse matrix, ndarray or DataFrame of shape (n_rows, n_columns)
            The weight between each row and each column, such as a rating. A frame's
            labels are the ids, and its missing values are no edges.
        types : pair of str, default=("row", "column")
            What the rows and the columns are. Row 5 gets the id ``(types[0], 5)``.
        directed : bool, default=False
            Whether edges run from rows to columns only.

        Examples
        --------
        >>> from skgraphembed import Graph
        >>> import numpy as np
        >>> Graph.from_biadjacency(np.ones((2, 3)), types=("user", "item"))
        Graph(5 nodes, 6 edges, undirected, types: 2 user, 3 item)
        """
        index, arcs = read_biadjacency(matrix, types)
        return cls._of(arcs if directed else both_ways(arcs), index, directed)

    @staticmethod
    def join(graphs: Iterable[Any]) -> "Graph":
        """Merge graphs by id, such as one for each relation of a database.

        An edge in several keeps its largest weight. The result is directed if any
        graph is, and undirected edges then run both ways.

        Parameters
        ----------
        graphs : list of graphs
            Either all have ids of the form ``(type, id)``, or none has.

        Examples
        --------
        >>> from skgraphembed import Graph
        >>> wrote = Graph.from_edges([(0, 0), (1, 0)], types=("paper", "author"))
        >>> cites = Graph.from_edges([(1, 2)], types=("paper", "paper"))
        >>> Graph.join([wrote, cites])
        Graph(4 nodes, 3 edges, undirected, types: 3 paper, 1 author)
        """
        from .convert import as_graph, is_graph_object  # these build on this class
        from .union import union

        if is_graph_object(graphs) or not (parts := list(map(as_graph, graphs))):
            raise ValueError("join takes a list of one or more graphs.")
        return union(parts, directed=any(part.directed for part in parts))

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        weight: Hashable | None = "weight",
        node_label: Hashable | None = None,
        *,
        node_type: Hashable | None = None,
        edge_label: Hashable | None = None,
    ) -> Self:
        """Build a graph from any NetworkX graph, in the order of ``list(graph)``.

        Parameters
        ----------
        graph : networkx.Graph
            Directed graphs and multigraphs too.
        weight : attribute name or None, default="weight"
            An edge without this attribute weighs 1.
        node_label : attribute name, optional
            The node attribute to keep as `labels`.
        node_type : attribute name or False, optional
            The node attribute that gives `types`. By default ``bipartite``, if every
            node has it. The ids stay as they are.
        edge_label : attribute name, optional
            The edge attribute to keep as `edge_labels`.
        """
        return cls(**read_networkx(graph, weight, node_label, node_type, edge_label))

    def take(self, rows: np.ndarray) -> "Graph":
        """Return the subgraph on these row numbers, in their order."""
        rows = np.arange(self.n_nodes)[rows]
        index, new_rows = self._index.subset(rows), np.full(self.n_nodes, -1)
        new_rows[rows] = np.arange(len(rows))
        if np.count_nonzero(new_rows >= 0) < len(rows):
            index.check_distinct()
        matrix = submatrix(self._matrix, rows, new_rows)
        blocks = (block.moved(new_rows) for block in self.attributes)
        return self._with(
            matrix=matrix,
            index=index,
            labels=None if self.labels is None else self.labels[rows],
            edge_labels=self._edge_labels_in(matrix, self.directed, new_rows),
            attributes=tuple(blocks),
        )

    def to_undirected(self) -> "Graph":
        """Return the graph without direction; u→v and v→u add up."""
        if not self.directed:
            return self
        return self._with_edges(both_ways(self._matrix), False)

    def with_adjacency(self, matrix: Any, directed: bool | None = None) -> "Graph":
        """Return the same nodes, types, labels and attributes with other edges.

        Parameters
        ----------
        matrix : sparse matrix or ndarray of shape (n_nodes, n_nodes)
            The new weights. An edge that stays keeps its label.
        directed : bool, optional
            By default, whether the matrix is asymmetric.
        """
        matrix, directed = _with_direction(matrix, directed)
        if matrix.shape[0] != self.n_nodes:
            raise ValueError(f"Got {matrix.shape[0]} rows for {self.n_nodes} nodes.")
        return self._with_edges(matrix, directed)

    def _with_edges(self, matrix: sparse.csr_array, directed: bool) -> "Graph":
        edge_labels = self._edge_labels_in(matrix, directed)
        return self._with(matrix=matrix, directed=directed, edge_labels=edge_labels)

    def _edge_labels_in(
        self, matrix: sparse.csr_array, directed: bool, new_rows: Any = None
    ) -> np.ndarray | None:
        if self.edge_labels is None:
            return None
        ends = np.array(self._matrix.tocoo().coords)
        ends = ends if new_rows is None else new_rows[ends]
        kept = (ends >= 0).all(axis=0)
        labels = self.edge_labels[kept]
        return labels_of_entries(matrix, directed, tuple(ends[:, kept]), labels)

    def with_attributes(self, table: Any, *, node_type: Hashable = None) -> "Graph":
        """Return the graph with what is known about its nodes, such as their words.

        Parameters
        ----------
        table : DataFrame, sparse matrix or array-like
            A matrix has a row for each node, in order. A frame is indexed by id, and
            its columns are numbers or categories. Its ids that the graph lacks become
            lone nodes, and nodes that it lacks have missing attributes.
        node_type : str, optional
            Whose rows they are; other types keep their attributes. By default the
            type that a frame's index is named as, or else all nodes.

        Examples
        --------
        >>> import pandas as pd
        >>> from skgraphembed import Graph
        >>> people = pd.DataFrame({"age": [31, 45]}, index=["Ann", "Cy"])
        >>> Graph.from_edges([("Ann", "Bo")]).with_attributes(people)
        Graph(3 nodes, 1 edges, undirected, 1 attributes)
        """
        block, index = read_attributes(table, self._index, node_type)
        rows = np.arange(len(index))
        rows[index.rows_of(block.node_type)] = -1
        others = [other.moved(rows) for other in self.attributes]
        matrix, labels, n_new = self._matrix, self.labels, len(index) - self.n_nodes
        if labels is not None:
            labels = np.append(labels, np.full(n_new, None))
        return self._with(
            matrix=padded(matrix, len(index)),
            index=index,
            labels=labels,
            attributes=(*(other for other in others if len(other.rows)), block),
        )


def _with_direction(adjacency: Any, directed: Any) -> tuple[sparse.csr_array, bool]:
    matrix = canonical(adjacency)
    if not directed and (symmetric := symmetric_version(matrix)) is not None:
        return symmetric, False
    if directed is not None and not directed:
        raise ValueError(
            "directed=False needs a symmetric matrix. Pass A + A.T, or leave directed "
            "unset."
        )
    return matrix, True


def _per_node(values: Any, name: str, index: NodeIndex) -> Any:
    if values is None:
        return None
    if isinstance(values, Mapping):
        values = map(values.get, index.nodes.tolist())
    if len(values := as_objects(values)) != len(index):
        raise ValueError(f"Got {len(values)} {name} for {len(index)} rows.")
    return values
