"""The immutable graph that every method works on."""

import copy
import hashlib
from collections.abc import Hashable, Mapping
from functools import cached_property
from itertools import chain
from operator import methodcaller
from typing import Any, Self

import numpy as np
from scipy import sparse

from .ids import NodeIndex, as_ids, id_columns, number_ids
from .matrix import as_weights, canonical, symmetric_version


class Graph:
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
    ) -> None:
        matrix = canonical(adjacency)
        symmetric = None if directed else symmetric_version(matrix)
        if symmetric is None and directed is not None and not directed:
            raise ValueError(
                "directed=False needs a symmetric matrix. Pass A + A.T, or leave "
                "directed unset."
            )
        n_nodes = matrix.shape[0]
        ids = np.arange(n_nodes) if nodes is None else as_ids(nodes).copy()
        if labels is not None:
            if isinstance(labels, Mapping):
                labels = list(map(labels.get, ids.tolist()))
            plain = labels.tolist() if hasattr(labels, "tolist") else labels
            labels = np.fromiter(plain, dtype=object)
        for name, values in [("nodes", ids), ("labels", labels)]:
            if values is not None and len(values) != n_nodes:
                raise ValueError(f"Got {len(values)} {name} for {n_nodes} rows.")
        if symmetric is not None:
            matrix = symmetric
        self._hold(matrix, ids, symmetric is None, labels)
        if nodes is not None:
            self.index.check_distinct()

    def _hold(
        self,
        matrix: sparse.csr_array,
        nodes: np.ndarray,
        directed: bool,
        labels: np.ndarray | None,
    ) -> None:
        for array in (matrix.data, matrix.indices, matrix.indptr, nodes, labels):
            if array is not None:
                array.flags.writeable = False
        matrix.has_canonical_format = True
        self._matrix, self._nodes = matrix, nodes
        self._directed, self._labels = directed, labels

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        weights: Any = None,
        directed: bool = False,
        nodes: Any = None,
        labels: Any = None,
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
        """
        ends = np.column_stack(id_columns(edges, width=2)).ravel()
        if nodes is None:
            nodes, rows = number_ids(ends)
        else:
            nodes = as_ids(nodes)
            rows = NodeIndex(nodes).require(ends, "List every end of an edge in nodes.")
        sources, targets = rows[::2], rows[1::2]
        weights = np.ones(len(sources)) if weights is None else as_weights(weights)
        if weights.shape != sources.shape:
            raise ValueError(
                f"Got weights of shape {weights.shape} for {len(sources)} edges."
            )
        shape = (len(nodes), len(nodes))
        matrix = sparse.csr_array((weights, (sources, targets)), shape=shape)
        if not directed:
            matrix = _both_ways(matrix)
        return cls(matrix, nodes, directed=bool(directed), labels=labels)

    @classmethod
    def from_dataframe(
        cls,
        frame: Any,
        source: Hashable = "source",
        target: Hashable = "target",
        weight: Hashable | None = "weight",
        directed: bool = False,
    ) -> Self:
        """Build a graph from a DataFrame with a row for each edge.

        Parameters
        ----------
        frame : DataFrame
            The edges. Other columns are ignored.
        source, target : column name, default="source" and "target"
            The ends of each edge.
        weight : column name or None, default="weight"
            The weights. Only a column of the default name may be absent.
        directed : bool, default=False
            Whether edges run from source to target only.
        """
        present = list(frame.columns)
        if weight == "weight" and weight not in present:
            # "Weight" was surely meant, and ignoring it would change the result.
            alike = (name for name in present if str(name).strip().lower() == weight)
            weight = next(alike, None)
        for name in (source, target, weight):
            if name is not None and name not in present:
                raise ValueError(
                    f"The table of edges has no column {name!r}, only {present[:10]}. "
                    "Name its columns with Graph.from_dataframe. In a Pipeline, pass "
                    "the graph as graph= and node ids as X."
                )
        weights = None if weight is None else frame[weight]
        return cls.from_edges(frame[[source, target]], weights, directed)

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        weight: Hashable | None = "weight",
        node_label: Hashable | None = None,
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
        """
        nodes = as_ids(list(graph))
        rows = list(map(dict(graph.adjacency()).__getitem__, graph))
        values = methodcaller("values")
        targets = NodeIndex(nodes).find(np.fromiter(chain(*rows), dtype=object))
        sources = np.repeat(np.arange(len(nodes)), np.fromiter(map(len, rows), int))
        edges = list(chain(*map(values, rows)))
        if graph.is_multigraph():
            copies = np.fromiter(map(len, edges), int)
            sources, targets = sources.repeat(copies), targets.repeat(copies)
            edges = list(chain(*map(values, edges)))
        if weight not in (None, "weight") and edges and weight not in chain(*edges):
            raise ValueError(f"No edge has the attribute {weight!r}.")
        weights = as_weights(list(map(methodcaller("get", weight, 1), edges)))
        labels = None
        if node_label is not None:
            labels = [label for _, label in graph.nodes(data=node_label)]
            if None in labels:
                node = list(graph)[labels.index(None)]
                raise ValueError(f"Node {node!r} has no attribute {node_label!r}.")
        matrix = sparse.coo_array((weights, (sources, targets)), (len(nodes),) * 2)
        return cls(matrix, nodes, directed=graph.is_directed(), labels=labels)

    @property
    def adjacency(self) -> sparse.csr_array:
        """The read-only float64 CSR matrix; symmetric unless `directed`."""
        return copy.copy(self._matrix)  # so that its attributes cannot be rebound

    @property
    def nodes(self) -> np.ndarray:
        """The id of each row: int64 if all are integers, else objects."""
        return self._nodes

    @property
    def directed(self) -> bool:
        """Whether edges have a direction."""
        return self._directed

    @property
    def labels(self) -> np.ndarray | None:
        """The label of each node, if the graph has any."""
        return self._labels

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self._nodes)

    @property
    def n_edges(self) -> int:
        """The number of distinct edges, self-loops included."""
        if self.directed:
            return self._matrix.nnz
        return int(self._matrix.nnz + np.count_nonzero(self._matrix.diagonal())) // 2

    @cached_property
    def index(self) -> NodeIndex:
        """The lookup from ids to rows."""
        return NodeIndex(self._nodes)

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the matrix and its direction, whatever the ids."""
        digest = hashlib.sha256(f"{self.directed} {self.n_nodes}".encode())
        for array in (self._matrix.indptr, self._matrix.indices, self._matrix.data):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def linked(self) -> np.ndarray:
        """Return which nodes have an edge to or from another node."""
        loops = self._matrix.diagonal() > 0
        arriving = np.bincount(self._matrix.indices, minlength=self.n_nodes)
        return (np.diff(self._matrix.indptr) > loops) | (arriving > loops)

    def take(self, rows: np.ndarray) -> "Graph":
        """Return the subgraph on these row numbers, in their order."""
        labels = None if self.labels is None else self.labels[rows]
        matrix = self._matrix[rows][:, rows]
        return Graph(matrix, self.nodes[rows], directed=self.directed, labels=labels)

    def to_undirected(self) -> "Graph":
        """Return the graph without direction; u→v and v→u add up."""
        if not self.directed:
            return self
        matrix = _both_ways(self._matrix)
        return Graph(matrix, self.nodes, directed=False, labels=self.labels)

    def __len__(self) -> int:
        return self.n_nodes

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"Graph({self.n_nodes} nodes, {self.n_edges} edges, {kind})"

    def __deepcopy__(self, memo: dict) -> Self:
        return self

    def __getstate__(self) -> dict:
        # Plain arrays outlive changes to SciPy's classes.
        matrix = self._matrix
        return {
            "csr": (matrix.data, matrix.indices, matrix.indptr),
            "nodes": self._nodes,
            "directed": self._directed,
            "labels": self._labels,
        }

    def __setstate__(self, state: dict) -> None:
        matrix = sparse.csr_array(state["csr"], shape=(len(state["nodes"]),) * 2)
        self._hold(matrix, state["nodes"], state["directed"], state["labels"])


def _both_ways(matrix: sparse.csr_array) -> sparse.csr_array:
    """Add each edge's mirror image; a self-loop is its own."""
    return matrix + (matrix - sparse.diags_array(matrix.diagonal())).T
