"""The immutable graph that every method works on."""

import copy
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.lazy import lazy
from .._utils.storage import reduce_to_public_name
from .attributes import Attributes
from .columns import settle_roles
from .edges import (
    in_row_order,
    is_labelled_matrix,
    read_adjacency,
    read_biadjacency,
    read_pairs,
    read_rows,
)
from .events import Events
from .foreign import as_network, is_foreign
from .ids import NodeIndex
from .matrix import as_adjacency
from .merge import merge
from .network import read_network
from .pairing import Pairing, find_pairing
from .parts import Parts
from .roles import Roles
from .rows import align
from .spelling import spellings
from .state import digest_of, from_state, to_state
from .tables import as_table, is_frame
from .values import as_objects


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
        self._parts = read_adjacency(
            adjacency, nodes, directed, labels, types, edge_labels
        )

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
        index, sources, targets = read_pairs(
            edges, types, nodes, weights, time, relation
        )
        events = Events.checked(sources, targets, weights, time, relation, edge_labels)
        if labels is not None:
            labels = as_objects(align(labels, index, "labels"))
        return cls.from_parts(Parts.from_events(events, index, directed, labels))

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
        return cls.from_table(table, roles, directed)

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
        arcs = read_biadjacency(matrix, types)
        return cls.from_parts(arcs if directed else arcs.to_undirected())

    @staticmethod
    def join(graphs: Iterable[Any] | Mapping[Hashable, Any]) -> "Graph":
        """Merge graphs by id, such as one for each relation of a database.

        An edge that is in several, with the same time and relation, keeps its largest
        weight. The result is directed if any graph is, and undirected edges then run
        both ways.

        Parameters
        ----------
        graphs : list or dict of graphs
            Graphs of any kind, but no paths. Either all have ids of the form
            ``(type, id)``, or none has. The keys of a dict name their relations.

        Examples
        --------
        >>> from skgraphembed import Graph
        >>> wrote = Graph.from_edges([(0, 0), (1, 0)], types=("paper", "author"))
        >>> cites = Graph.from_edges([(1, 2)], types=("paper", "paper"))
        >>> Graph.join([wrote, cites])
        Graph(4 nodes, 3 edges, undirected, types: 3 paper, 1 author)
        """
        if isinstance(graphs, Graph) or is_foreign(graphs) or is_frame(graphs):
            raise ValueError("join takes a list of graphs, got one graph.")
        if isinstance(graphs, Mapping):
            graphs = [from_any(each).with_relation(key) for key, each in graphs.items()]
        parts = [from_any(each).parts for each in graphs]
        if not parts:
            raise ValueError("join takes a list of one or more graphs.")
        directed = any(part.directed for part in parts)
        joined = Graph.from_parts(merge(parts, directed))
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
        time, relation : attribute name, optional
            The edge attributes that say when, and of what kind.
        node_type : attribute name or False, optional
            The node attribute that gives `types`. By default ``bipartite``, if every
            node has it. The ids stay as they are.
        edge_label : attribute name, optional
            The edge attribute to keep as `edge_labels`.
        """
        return cls.from_foreign(
            graph,
            weight=weight,
            time=time,
            relation=relation,
            node_label=node_label,
            node_type=node_type,
            edge_label=edge_label,
        )

    @classmethod
    def from_igraph(cls, graph: Any, **options: Any) -> Self:
        """Build a graph from one of igraph, with the options of `from_networkx`."""
        return cls.from_foreign(graph, **options)

    @classmethod
    def from_pyg(cls, data: Any, **options: Any) -> Self:
        """Build a graph from PyTorch Geometric, with the options of `from_networkx`."""
        return cls.from_foreign(data, **options)

    @classmethod
    def from_foreign(cls, graph: Any, **options: Any) -> Self:
        """Build a graph from any of these libraries, or from a file's `Network`.

        :meta private:
        """
        return cls.from_parts(read_network(as_network(graph), **options))

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame,
        roles: Roles,
        directed: bool,
        reading: str | None = None,
    ) -> Self:
        """Build a graph from columns whose roles are settled; see `time_reading`.

        :meta private:
        """
        return cls.from_parts(read_rows(table, roles, directed, reading))

    @classmethod
    def from_parts(cls, parts: Parts) -> Self:
        """Hold arrays that are already checked, without a copy.

        :meta private:
        """
        graph = cls.__new__(cls)
        graph._parts = parts
        return graph

    @property
    def parts(self) -> Parts:
        """The read-only arrays that the graph holds.

        :meta private:
        """
        return self._parts

    @property
    def adjacency(self) -> sparse.csr_array:
        """The read-only float64 CSR matrix; symmetric unless `directed`."""
        # A shallow copy, so that nobody can rebind the arrays of ours.
        return copy.copy(self._parts.matrix)

    @property
    def nodes(self) -> np.ndarray:
        """The id of each row: int64 if all are integers, else objects."""
        return self._parts.index.nodes

    @property
    def directed(self) -> bool:
        """Whether edges have a direction."""
        return self._parts.directed

    @property
    def labels(self) -> np.ndarray | None:
        """The label of each node, if the graph has any."""
        return self._parts.labels

    @property
    def edge_labels(self) -> np.ndarray | None:
        """The label of each stored entry of `adjacency`, if the graph has any."""
        return self._parts.edge_labels

    @property
    def types(self) -> np.ndarray | None:
        """The type of each node, if the graph has types."""
        codes = self.type_codes
        return None if codes is None else as_objects(self.type_names)[codes]

    @property
    def type_names(self) -> tuple:
        """The distinct types; empty if the graph has none."""
        return self._parts.index.type_names

    @property
    def type_codes(self) -> np.ndarray | None:
        """The place of each node's type in `type_names`."""
        return self._parts.index.codes

    @property
    def attributes(self) -> tuple[Attributes, ...]:
        """A block for each type that has any: its `node_type`, `rows` and `values`."""
        return self._parts.attributes

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self._parts.index)

    @property
    def n_edges(self) -> int:
        """The number of distinct edges, self-loops included."""
        matrix = self._parts.matrix
        if self.directed:
            return matrix.nnz
        return int(matrix.nnz + np.count_nonzero(matrix.diagonal())) // 2

    @property
    def index(self) -> NodeIndex:
        """The lookup from ids to rows."""
        return self._parts.index

    @property
    def events(self) -> Events:
        """The rows of `edges` as arrays, with row numbers for ids."""
        return self._parts.list_edges().with_relations(self.index, self.directed)

    @property
    def edges(self) -> pd.DataFrame:
        """A table of source, target, weight, and time and relation if there are any.

        With times or relations it has the rows that were given, and without them a row
        for each distinct edge. An undirected edge is listed once.
        """
        events = self._parts.list_edges()
        columns: dict[str, Any] = {
            "source": self.nodes[events.sources],
            "target": self.nodes[events.targets],
            "weight": events.weights,
        }
        if events.times is not None:
            columns["time"] = events.dated.in_zone()
        if events.relations is not None:
            names = pd.Index(events.relation_names, tupleize_cols=False)
            columns["relation"] = pd.Categorical.from_codes(events.relations, names)
        return pd.DataFrame(columns)

    @property
    def has_times(self) -> bool:
        """Whether the edges have times."""
        events = self._parts.events
        return events is not None and events.times is not None

    @property
    def time_reading(self) -> str | None:
        """How its times were read, such as "dmy". Later ones are read alike."""
        return None if self._parts.events is None else self._parts.events.reading

    @property
    def has_relations(self) -> bool:
        """Whether relations were named, and do not merely follow from the types."""
        events = self._parts.events
        return events is not None and events.relations is not None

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
        return find_pairing(self._parts.matrix, self.directed, self.type_codes, n_types)

    @lazy
    def digest(self) -> str:
        """A fingerprint of everything but the ids."""
        return digest_of(self._parts)

    def linked(self) -> np.ndarray:
        """Return which nodes have an edge to or from another node."""
        matrix = self._parts.matrix
        loops = matrix.diagonal() > 0
        arriving = np.bincount(matrix.indices, minlength=self.n_nodes)
        return (np.diff(matrix.indptr) > loops) | (arriving > loops)

    def until(self, time: Any) -> "Graph":
        """Return the same nodes with the edges before a time, and those without one.

        Parameters
        ----------
        time : number, datetime or str
            The first moment that is left out. A date without a time zone is in that of
            the edges.

        Examples
        --------
        >>> from skgraphembed import Graph
        >>> days = ["2024-02-28", "2024-03-01"]
        >>> Graph.from_edges([("a", "b"), ("b", "c")], time=days).until("2024-03-01")
        Graph(3 nodes, 1 edges, undirected, 1 times)
        """
        events = self._parts.list_edges()
        times = events.dated
        return self.take_edges(times.before(time)) if len(events) else self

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
        names = list(relations)
        if len(names) == 1 and isinstance(names[0], list):
            names = names[0]
        if not names or not set(names) <= set(self.relations):
            raise ValueError(
                f"Cannot select {names}. Choose from {list(self.relations[:20])}."
            )
        wanted = np.array([name in names for name in self.relations])
        return self.take_edges(wanted[self.events.relations])

    def take(self, rows: np.ndarray) -> "Graph":
        """Return the subgraph on these row numbers, in their order."""
        return self.from_parts(self._parts.take_nodes(rows))

    def take_edges(self, rows: np.ndarray) -> "Graph":
        """Return the same nodes with these rows of `edges`, by number or mask."""
        return self.from_parts(self._parts.take_edges(rows))

    def to_undirected(self) -> "Graph":
        """Return the graph without direction; u→v and v→u add up."""
        return self.from_parts(self._parts.to_undirected()) if self.directed else self

    def with_direction(self, directed: bool | None) -> "Graph":
        """Turn edges into arcs or back. Edges all listed both ways count once."""
        if directed is None or directed == self.directed:
            return self
        return self.from_parts(self._parts.with_direction(bool(directed)))

    def with_relation(self, name: Hashable) -> "Graph":
        """Return the graph with all its edges in one relation."""
        return self.with_parts(events=self._parts.list_edges().with_relation(name))

    def with_parts(self, **changes: Any) -> "Graph":
        """Return the graph with some of its `parts` replaced. Nothing is checked.

        :meta private:
        """
        return self.from_parts(replace(self._parts, **changes))

    def with_adjacency(self, matrix: Any, directed: bool | None = None) -> "Graph":
        """Return the same nodes, types, labels and attributes with other edges.

        Parameters
        ----------
        matrix : sparse matrix or ndarray of shape (n_nodes, n_nodes)
            The new weights. An edge that stays keeps its label, times and relations.
        directed : bool, optional
            By default, whether the matrix is asymmetric.
        """
        matrix, directed = as_adjacency(matrix, directed)
        if matrix.shape[0] != self.n_nodes:
            raise ValueError(f"Got {matrix.shape[0]} rows for {self.n_nodes} nodes.")
        return self.from_parts(self._parts.with_matrix(matrix, directed))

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
        return self.from_parts(self._parts.with_attributes(table, ids, node_type))

    def __len__(self) -> int:
        return self.n_nodes

    def __repr__(self) -> str:
        facts = [f"{self.n_nodes} nodes", f"{self.n_edges} edges"]
        facts.append("directed" if self.directed else "undirected")
        width = sum(block.values.shape[1] for block in self.attributes)
        if width:
            facts.append(f"{width} attributes")
        if self.has_times:
            facts.append(f"{len(self._parts.list_edges())} times")
        if self.has_relations:
            facts.append(f"{len(self.relations)} relations")
        if self.type_codes is not None:
            counts = np.bincount(self.type_codes, minlength=len(self.type_names))
            sizes = ", ".join(map("{} {}".format, counts[:10], self.type_names))
            facts.append(f"types: {sizes}{', ...' if len(counts) > 10 else ''}")
        return f"Graph({', '.join(facts)})"

    def __deepcopy__(self, memo: dict) -> Self:
        return self

    def __getstate__(self) -> dict:
        return to_state(self._parts)

    def __setstate__(self, state: dict) -> None:
        self._parts = from_state(state)

    # Old names, until their last users are gone.
    _from_table = from_table
    _keeping, _named, _with = take_edges, with_relation, with_parts
    _events = property(lambda self: self._parts.events)


def from_any(value: Any, **options: Any) -> Graph:
    """Convert any kind of graph that is in memory, leaving it unchanged.

    `options` are those of `Graph.from_dataframe`, and apply where they can.
    """
    if isinstance(value, Graph):
        return value
    if is_foreign(value):
        names = options.keys() & {"weight", "time", "relation"}
        return Graph.from_foreign(value, **{name: options[name] for name in names})
    if is_labelled_matrix(value):
        return Graph(in_row_order(value), value.index)
    if is_frame(value):
        return Graph.from_dataframe(value, **options)
    if sparse.issparse(value) or isinstance(value, np.ndarray):
        return Graph(value)
    kind = f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")
    raise TypeError(
        "Expected a Graph, a graph of NetworkX, igraph or PyTorch Geometric, a square "
        f"matrix or a DataFrame of edges, got {kind}. For a file use read_graph, and "
        "for a list of edges Graph.from_edges. In a Pipeline, pass the graph as graph= "
        "and node ids as X."
    )
