"""The immutable graph that every method works on."""

import copy
import hashlib
import pickle
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.lazy import lazy
from .._utils.storage import reduce_to_public_name
from ..linalg.csr import padded
from .attributes import Attributes
from .edges import listed_nodes, number_ends, read_biadjacency
from .events import Events
from .foreign import from_foreign, merged_labels
from .ids import NodeIndex, per_node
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
from .pairing import Pairing, find_pairing
from .roles import Question, Roles, settle_roles, type_pair
from .spelling import spellings
from .tables import as_table, split_columns
from .times import as_moment, in_zone
from .values import as_ids, as_objects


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
    labels : sequence, dict or Series, optional
        A label for each row or id, such as its atom, for ``node_label=``.
    types : sequence, dict or Series, optional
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

    __reduce_ex__ = reduce_to_public_name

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
            index = NodeIndex.with_types(index.keys, per_node(types, index, "types"))
        if edge_labels is not None:
            ends = sparse.coo_array(adjacency).coords
            given = as_objects(edge_labels)
            edge_labels = labels_of_entries(matrix, directed, ends, given)
        labels = per_node(labels, index, "labels")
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
        time: Any = None,
        relation: Any = None,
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
        labels : sequence, dict or Series, optional
            A label for each node, in that order or by id.
        types : pair of str, or False, optional
            What the two ends are, such as ``("user", "item")``. Ids are then pairs such
            as ``("user", 5)``. False says that an id means one node at either end. If
            unset, named columns that share integers raise an error that asks.
        time : array-like of shape (n_edges,), optional
            When each edge came about: numbers, datetimes, or dates as text.
        relation : str or array-like of shape (n_edges,), optional
            The kind of all edges or of each, such as "bought".
        edge_labels : sequence of shape (n_edges,), optional
            A label for each edge, such as its bond. Parallel edges whose labels differ
            get the tuple of them.
        """
        columns, names = split_columns(edges, width=2)
        if all(isinstance(name, str) for name in names) and names[0] != names[1]:
            call = "Graph.from_edges(edges, {})"
            try:
                roles = settle_roles(
                    as_table(edges), source=0, target=1, types=types, call=call
                )
            except Question as question:  # this call takes no columns
                question.guess = {"types": question.guess["types"]}
                raise
            # A later table may have these columns too.
            names = [getattr(each, "name", None) for each in (weights, time, relation)]
            roles = replace(roles, weight=names[0], time=names[1], relation=names[2])
        elif types is None or types is False:
            roles = Roles(None, None)
        else:
            roles = Roles(None, None, None, *type_pair(types))
        index, sources, targets = number_ends(columns, roles)
        if nodes is not None:
            index, rows = listed_nodes(nodes, index)
            sources, targets = rows[sources], rows[targets]
        return cls._from_rows(
            index,
            sources,
            targets,
            weights,
            directed,
            time=time,
            relation=relation,
            labels=labels,
            edge_labels=edge_labels,
        )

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
        time: Hashable = None,
        relation: Hashable = None,
    ) -> Self:
        """Build a graph from a DataFrame with a row for each edge.

        Parameters
        ----------
        frame : DataFrame or array
            The edges, in pandas, Polars or Arrow. Other columns are ignored.
        source, target : column name or position, optional
            The ends of each edge. By default the columns that are named for `types`,
            a standard pair such as "source" and "target", or the only two.
        weight : column name, position, None or False, default="weight"
            The weights, or none. Only a column of the default name may be absent.
        directed : bool, default=False
            Whether edges run from source to target only.
        types : pair of str, or False, optional
            What the two ends are, such as ``("user", "item")``. Ids are then pairs such
            as ``("user", 5)``. False says that an id means one node at either end. If
            unset, named columns that share integers raise an error that asks.
        time : column name or position, optional
            When each edge came about: numbers, datetimes, or dates as text.
        relation : column name, position or False, optional
            The kind of each edge. By default the middle of head, relation and tail.

        Examples
        --------
        >>> import pandas as pd
        >>> from skgraphembed import Graph
        >>> bought = pd.DataFrame({"user": [1, 1, 2], "item": [1, 2, 1]})
        >>> graph = Graph.from_dataframe(bought, "user", "item", types=("user", "item"))
        >>> graph.nodes.tolist()
        [('user', 1), ('user', 2), ('item', 1), ('item', 2)]
        """
        table = as_table(frame)
        roles = settle_roles(
            table,
            source=source,
            target=target,
            weight=weight,
            time=time,
            relation=relation,
            types=types,
        )
        return cls._from_table(table, roles, directed)

    @classmethod
    def _from_table(cls, table: pd.DataFrame, roles: Roles, directed: bool) -> Self:
        if roles.holds_pairs(table):
            plain = replace(roles, source_type=None, target_type=None)
            graph = cls._from_table(table, plain, directed)
            index = NodeIndex.of_pairs(graph.nodes, roles.types or ())
            return graph._with(index=replace(index, roles=(roles,)))
        weights, time, relation = (
            None if name is None else table[name]
            for name in (roles.weight, roles.time, roles.relation)
        )
        index, sources, targets = number_ends(roles.columns(table), roles)
        return cls._from_rows(
            index, sources, targets, weights, directed, time=time, relation=relation
        )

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
    def join(graphs: Iterable[Any] | Mapping[Hashable, Any]) -> "Graph":
        """Merge graphs by id, such as one for each relation of a database.

        An edge that is in several, with the same time and relation, keeps its largest
        weight. The result is directed if any graph is, and undirected edges then run
        both ways.

        Parameters
        ----------
        graphs : list or dict of graphs
            Either all have ids of the form ``(type, id)``, or none has. The keys of a
            dict name the relation of each graph's edges.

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

        if is_graph_object(graphs):
            graphs = []
        if isinstance(graphs, Mapping):
            parts = [as_graph(each)._named(name) for name, each in graphs.items()]
        else:
            parts = list(map(as_graph, graphs))
        if not parts:
            raise ValueError("join takes a list of one or more graphs.")
        joined = union(parts, directed=any(part.directed for part in parts))
        if len(spellings(joined.index.keys)) > 1:
            joined.index.refuse_other_spellings(joined.nodes)
        return joined

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        weight: Hashable | None = "weight",
        node_label: Hashable | None = None,
        *,
        time: Hashable | None = None,
        relation: Hashable | None = None,
        node_type: Hashable | None = None,
        edge_label: Hashable | None = None,
    ) -> "Graph":
        """Build a graph from any NetworkX graph, in the order of ``list(graph)``.

        Parameters
        ----------
        graph : networkx.Graph
            Directed graphs and multigraphs too.
        weight : attribute name or None, default="weight"
            An edge without this attribute weighs 1.
        node_label : attribute name, optional
            The node attribute to keep as `labels`.
        time, relation : attribute name, optional
            The edge attributes that say when, and of what kind.
        node_type : attribute name or False, optional
            The node attribute that gives `types`. By default ``bipartite``, if every
            node has it. The ids stay as they are.
        edge_label : attribute name, optional
            The edge attribute to keep as `edge_labels`.
        """
        return from_foreign(
            graph,
            weight=weight,
            time=time,
            relation=relation,
            node_label=node_label,
            node_type=node_type,
            edge_label=edge_label,
        )

    @staticmethod
    def from_igraph(graph: Any, **options: Any) -> "Graph":
        """Build a graph from one of igraph, with the options of `from_networkx`."""
        return from_foreign(graph, **options)

    @staticmethod
    def from_pyg(data: Any, **options: Any) -> "Graph":
        """Build a graph from PyTorch Geometric, with the options of `from_networkx`."""
        return from_foreign(data, **options)

    @property
    def adjacency(self) -> sparse.csr_array:
        """The read-only float64 CSR matrix; symmetric unless `directed`."""
        return copy.copy(self._matrix)  # so that its attributes cannot be rebound

    @property
    def nodes(self) -> np.ndarray:
        """The id of each row: int64 if all are integers, else objects."""
        return self._index.nodes

    @property
    def directed(self) -> bool:
        """Whether edges have a direction."""
        return self._directed

    @property
    def labels(self) -> np.ndarray | None:
        """The label of each node, if the graph has any."""
        return self._labels

    @property
    def edge_labels(self) -> np.ndarray | None:
        """The label of each stored entry of `adjacency`, if the graph has any."""
        return self._edge_labels

    @property
    def types(self) -> np.ndarray | None:
        """The type of each node, if the graph has types."""
        codes = self.type_codes
        return None if codes is None else as_objects(self.type_names)[codes]

    @property
    def type_names(self) -> tuple:
        """The distinct types; empty if the graph has none."""
        return self._index.type_names

    @property
    def type_codes(self) -> np.ndarray | None:
        """The place of each node's type in `type_names`."""
        return self._index.codes

    @property
    def attributes(self) -> tuple[Attributes, ...]:
        """A block for each type that has any: its `node_type`, `rows` and `values`."""
        return self._attributes

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self._index)

    @property
    def n_edges(self) -> int:
        """The number of distinct edges, self-loops included."""
        if self.directed:
            return self._matrix.nnz
        return int(self._matrix.nnz + np.count_nonzero(self._matrix.diagonal())) // 2

    @property
    def index(self) -> NodeIndex:
        """The lookup from ids to rows."""
        return self._index

    @property
    def events(self) -> Events:
        """The rows of `edges` as arrays, with row numbers for ids."""
        return self._listed().with_relations(self._index, self._directed)

    def _listed(self) -> Events:
        if self._events is None:
            return Events.of_matrix(self._matrix, self._directed)
        return self._events

    @property
    def edges(self) -> pd.DataFrame:
        """A table of source, target, weight, and time and relation if there are any.

        With times or relations it has the rows that were given, and without them a row
        for each distinct edge. An undirected edge is listed once.
        """
        events = self._listed()
        columns: dict[str, Any] = {
            "source": self.nodes[events.sources],
            "target": self.nodes[events.targets],
            "weight": events.weights,
        }
        if events.times is not None:
            columns["time"] = in_zone(events.times, events.zone)
        if events.relations is not None:
            names = pd.Index(events.relation_names, tupleize_cols=False)
            columns["relation"] = pd.Categorical.from_codes(events.relations, names)
        return pd.DataFrame(columns)

    @property
    def has_times(self) -> bool:
        """Whether the edges have times."""
        return self._events is not None and self._events.times is not None

    @lazy
    def relations(self) -> tuple:
        """The names of the relations that have edges.

        Without ``relation=``, each pair of types is one, such as "user-item". A graph
        without types then has the one relation "edge".
        """
        return self.events.relation_names

    def by_relation(self) -> Iterator[tuple[Hashable, sparse.csr_array]]:
        """Yield each relation's name and its adjacency matrix, over all nodes."""
        if len(self.relations) == 1:
            yield self.relations[0], self.adjacency
            return
        events = self.events
        groups = pd.Series(events.relations).groupby(events.relations).indices
        for code, name in enumerate(self.relations):
            yield name, events.take(groups[code]).adjacency(len(self), self.directed)

    @lazy
    def pairing(self) -> Pairing:
        """Which pairs could be edges: u→v, if ``possible[sides[u], sides[v]]``."""
        n_types = len(self.type_names)
        return find_pairing(self._matrix, self.directed, self.type_codes, n_types)

    @lazy
    def digest(self) -> str:
        """A fingerprint of everything but the ids."""
        digest = hashlib.sha256(f"{self.directed} {self.n_nodes}".encode())
        for array in (self._matrix.indptr, self._matrix.indices, self._matrix.data):
            digest.update(np.ascontiguousarray(array).data)
        blocks = [block.state() for block in self.attributes] or None
        rest = self.type_codes, self.labels, self.edge_labels, blocks
        if any(part is not None for part in rest):
            _feed(digest, (self.type_names, *rest))
        if self._events is not None:
            _feed(digest, list(vars(self._events).values()))
        return digest.hexdigest()

    def linked(self) -> np.ndarray:
        """Return which nodes have an edge to or from another node."""
        loops = self._matrix.diagonal() > 0
        arriving = np.bincount(self._matrix.indices, minlength=self.n_nodes)
        return (np.diff(self._matrix.indptr) > loops) | (arriving > loops)

    def until(self, time: Any) -> "Graph":
        """Return the same nodes with the edges before a time, and those without one.

        Parameters
        ----------
        time : number, datetime or str
            The first moment that is left out.

        Examples
        --------
        >>> from skgraphembed import Graph
        >>> days = ["2024-02-28", "2024-03-01"]
        >>> Graph.from_edges([("a", "b"), ("b", "c")], time=days).until("2024-03-01")
        Graph(3 nodes, 1 edges, undirected, 1 times)
        """
        if (events := self._events) is None or events.times is None:
            raise ValueError("This graph has no times. Build it with time=.")
        if not len(events):
            return self
        return self._keeping(
            ~(events.times >= as_moment(time, events.times, events.zone))
        )

    def select(self, *relations: Any) -> "Graph":
        """Return the same nodes with the edges of some relations.

        Parameters
        ----------
        *relations : names from `relations`, or one list of them
            The relations to keep.

        Examples
        --------
        >>> from skgraphembed import Graph
        >>> kinds = ["likes", "hates"]
        >>> graph = Graph.from_edges([("a", "b"), ("b", "c")], relation=kinds)
        >>> graph.select("likes")
        Graph(3 nodes, 1 edges, undirected, 1 relations)
        """
        names = relations[0] if list(map(type, relations)) == [list] else relations
        if unknown := [name for name in names or [None] if name not in self.relations]:
            raise ValueError(
                f"There is no relation {unknown[0]!r}. Choose from "
                f"{list(self.relations[:20])}."
            )
        wanted = np.array([name in names for name in self.relations])
        return self._keeping(wanted[self.events.relations])

    def _keeping(self, kept: np.ndarray) -> "Graph":
        """Return the graph with these rows of `edges`."""
        events = self._listed().take(kept)
        matrix = events.adjacency(len(self), self.directed)
        held = None if self._events is None else events
        return self._with_edges(matrix, self.directed, held)

    def _named(self, relation: Hashable) -> "Graph":
        """Return the graph with all its edges in one relation."""
        codes = np.zeros(len(events := self._listed()), np.int16)
        names = (relation,) if len(events) else ()
        return self._with(events=replace(events, relations=codes, relation_names=names))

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
            events=None if self._events is None else self._events.moved(new_rows),
        )

    def to_undirected(self) -> "Graph":
        """Return the graph without direction; u→v and v→u add up."""
        if not self.directed:
            return self
        return self._with_edges(both_ways(self._matrix), False, self._events)

    def with_adjacency(self, matrix: Any, directed: bool | None = None) -> "Graph":
        """Return the same nodes, types, labels and attributes with other edges.

        Parameters
        ----------
        matrix : sparse matrix or ndarray of shape (n_nodes, n_nodes)
            The new weights. An edge that stays keeps its label, times and relations.
        directed : bool, optional
            By default, whether the matrix is asymmetric.
        """
        matrix, directed = _with_direction(matrix, directed)
        if matrix.shape[0] != self.n_nodes:
            raise ValueError(f"Got {matrix.shape[0]} rows for {self.n_nodes} nodes.")
        if (events := self._events) is not None:
            events = events.as_arcs() if directed and not self.directed else events
            events = events.reweighted(matrix, self._index, directed)
        return self._with_edges(matrix, directed, events)

    def _with_edges(
        self, matrix: sparse.csr_array, directed: bool, events: Events | None
    ) -> "Graph":
        labels = self._edge_labels_in(matrix, directed)
        return self._with(
            matrix=matrix, directed=directed, edge_labels=labels, events=events
        )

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

    def with_attributes(
        self, table: Any, *, ids: Any = None, node_type: Hashable = None
    ) -> "Graph":
        """Return the graph with what is known about its nodes, such as their words.

        Parameters
        ----------
        table : DataFrame, sparse matrix or array-like
            A row for each node. A matrix holds numbers, and a frame also dates,
            vectors, categories or text. An id that the graph lacks becomes a lone node,
            and a node without a row has missing attributes.
        ids : column name or array-like, optional
            The node of each row. By default a pandas frame's index, or for a matrix
            `nodes`. If that is in doubt, an error asks.
        node_type : str, optional
            Whose rows they are; other types keep their attributes. By default the
            type that the ids' column is named as, or else all nodes.

        Examples
        --------
        >>> import pandas as pd
        >>> from skgraphembed import Graph
        >>> people = pd.DataFrame({"age": [31, 45]}, index=["Ann", "Cy"])
        >>> Graph.from_edges([("Ann", "Bo")]).with_attributes(people)
        Graph(3 nodes, 1 edges, undirected, 1 attributes)
        """
        block, index = read_attributes(
            table, self._index, node_type, ids, has_edges=self._matrix.nnz > 0
        )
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

    def _hold(
        self,
        matrix: sparse.csr_array,
        index: NodeIndex,
        directed: bool,
        labels: np.ndarray | None = None,
        edge_labels: np.ndarray | None = None,
        attributes: tuple[Attributes, ...] = (),
        events: Events | None = None,
    ) -> None:
        parts = matrix.data, matrix.indices, matrix.indptr, index.keys, index.codes
        for array in (*parts, labels, edge_labels):
            if array is not None:
                array.flags.writeable = False
        matrix.has_canonical_format = True
        self._matrix, self._index, self._directed = matrix, index, bool(directed)
        self._labels, self._edge_labels = labels, edge_labels
        # Only times and relations need more than the matrix.
        self._attributes, self._events = attributes, events

    @classmethod
    def _of(cls, *parts: Any, **named: Any) -> Self:
        """Hold parts that are checked and our own, without a copy."""
        graph = cls.__new__(cls)
        graph._hold(*parts, **named)
        return graph

    def _with(self, **changes: Any) -> Self:
        names = "matrix", "index", "directed", "labels", "edge_labels", "attributes"
        parts = {name: getattr(self, f"_{name}") for name in (*names, "events")}
        return self._of(**parts | changes)

    @classmethod
    def _from_rows(
        cls,
        index: NodeIndex,
        sources: np.ndarray,
        targets: np.ndarray,
        weights: Any,
        directed: bool,
        *,
        time: Any = None,
        relation: Any = None,
        labels: Any = None,
        edge_labels: Any = None,
    ) -> Self:
        """Build a graph from edges between rows of `index`. The rest is the user's."""
        weights = np.ones(len(sources)) if weights is None else as_weights(weights)
        if weights.shape != sources.shape:
            raise ValueError(
                f"Got weights of shape {weights.shape} for {len(sources)} edges."
            )
        events = None
        if time is not None or relation is not None:
            events = Events.checked(sources, targets, weights, time, relation)
        matrix = from_entries(sources, targets, weights, (len(index),) * 2)
        del weights  # before the peak of memory
        if not directed:
            matrix = both_ways(matrix)
        if edge_labels is not None:
            if len(given := as_objects(edge_labels)) == len(sources):
                given = merged_labels(sources, targets, given, directed)
            edge_labels = labels_of_entries(matrix, directed, (sources, targets), given)
        labels = per_node(labels, index, "labels")
        return cls._of(matrix, index, directed, labels, edge_labels, (), events)

    def __len__(self) -> int:
        return self.n_nodes

    def __repr__(self) -> str:
        parts = [f"{self.n_nodes} nodes", f"{self.n_edges} edges"]
        parts.append("directed" if self.directed else "undirected")
        if width := sum(block.values.shape[1] for block in self.attributes):
            parts.append(f"{width} attributes")
        if self.has_times:
            parts.append(f"{len(self._listed())} times")
        if self._events is not None and self._events.relations is not None:
            parts.append(f"{len(self.relations)} relations")
        if self.type_codes is not None:
            counts = np.bincount(self.type_codes, minlength=len(self.type_names))
            each = map("{} {}".format, counts[:10], self.type_names)
            parts.append(f"types: {', '.join(each)}{', ...' * (len(counts) > 10)}")
        return f"Graph({', '.join(parts)})"

    def __deepcopy__(self, memo: dict) -> Self:
        return self

    def __getstate__(self) -> dict:
        # Plain arrays outlive changes to the classes of SciPy and pandas.
        matrix, index = self._matrix, self._index
        roles = tuple(map(astuple, index.roles))
        return {
            "csr": (matrix.data, matrix.indices, matrix.indptr),
            "nodes": index.keys,
            "typing": [index.codes, index.type_names, index.paired, roles],
            "directed": self._directed,
            "labels": self._labels,
            "edge_labels": self._edge_labels,
            "attributes": [block.state() for block in self._attributes],
            "events": None if self._events is None else vars(self._events),
        }

    def __setstate__(self, state: dict) -> None:
        codes, names, paired, roles = state.get("typing", (None, (), False, ()))
        roles = tuple(Roles(*each) for each in roles)
        index = NodeIndex(state["nodes"], codes, names, paired, roles)
        self._hold(
            sparse.csr_array(state["csr"], shape=(len(index),) * 2),
            index,
            state["directed"],
            state["labels"],
            state.get("edge_labels"),
            tuple(Attributes.from_state(*each) for each in state.get("attributes", ())),
            Events(**state["events"]) if state.get("events") else None,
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


def _feed(digest: Any, value: Any) -> None:
    """Add nested sequences of arrays and plain values to a hash."""
    if isinstance(value, tuple | list):
        digest.update(f"[{len(value)}".encode())
        for item in value:
            _feed(digest, item)
    elif not isinstance(value, np.ndarray):
        digest.update(f"{value!r},".encode())
    elif value.dtype == object:  # pickled, as the repr of an array leaves values out
        digest.update(pickle.dumps(value.tolist()))
    else:
        digest.update(f"{value.dtype}{value.shape}".encode())
        digest.update(np.ascontiguousarray(value).ravel().view(np.uint8).data)
