"""The immutable graph that every method works on, and the ways to build one."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.lazy import lazy
from .._utils.storage import reduce_to_public_name
from .base import BaseGraph
from .columns import settle_roles
from .edge_labels import labels_of_entries
from .edges import (
    in_row_order,
    is_labelled_matrix,
    read_biadjacency,
    read_pairs,
    read_rows,
)
from .events import Events
from .foreign import as_network, is_foreign
from .ids import NodeIndex
from .matrix import as_adjacency
from .roles import Roles
from .rows import align
from .state import digest_of, from_state, to_state
from .tables import as_table, is_frame
from .union import union
from .values import as_ids, as_objects


class Graph(BaseGraph):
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

    Attributes
    ----------
    directed : bool
        Whether edges have a direction.
    labels, edge_labels : ndarray or None
        The label of each node, and of each stored entry of `adjacency`.
    attributes : tuple
        A block for each type that has any: its `node_type`, `rows` and `values`.
    index : NodeIndex
        The lookup from ids to rows.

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
        matrix, directed = as_adjacency(adjacency, directed)
        n_nodes = matrix.shape[0]
        index = NodeIndex(np.arange(n_nodes) if nodes is None else as_ids(nodes).copy())
        if len(index) != n_nodes:
            raise ValueError(f"Got {len(index)} nodes for {n_nodes} rows.")
        if nodes is not None:
            index.check_distinct()
        if types is not None:
            types = as_objects(align(types, index, "types"))
            index = NodeIndex.with_types(index.keys, types)
        if labels is not None:
            labels = as_objects(align(labels, index, "labels"))
        if edge_labels is not None:
            entries = sparse.coo_array(adjacency)
            arcs = Events.checked(entries.row, entries.col, labels=edge_labels)
            edge_labels = labels_of_entries(matrix, directed, arcs)
        super().__init__(matrix, index, directed, labels, edge_labels)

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
            edges, types, nodes, weight=weights, time=time, relation=relation
        )
        events = Events.checked(sources, targets, weights, time, relation, edge_labels)
        if labels is not None:
            labels = as_objects(align(labels, index, "labels"))
        return cls.from_events(events, index, directed, labels)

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
        arcs = cls.from_parts(*read_biadjacency(matrix, types), directed=True)
        return arcs if directed else arcs.to_undirected()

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
        if isinstance(graphs, Mapping):
            graphs = [from_any(each).with_relation(key) for key, each in graphs.items()]
        parts = [from_any(each) for each in graphs]
        if not parts:
            raise ValueError("join takes a list of one or more graphs.")
        joined = union(parts)
        if pd.api.types.infer_dtype(joined.index.keys) not in ("integer", "string"):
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
        network = as_network(graph)
        index = network.index(node_type)
        events = network.events(weight, time, relation, edge_label)
        directed = network.directed is not False
        one_way = events.one_way(len(index)) if network.directed is None else None
        if one_way is not None:
            events, directed = one_way, False
        result = cls.from_events(events, index, directed, network.of_nodes(node_label))
        for name, matrix in network.features.items():
            ids = index.take(index.rows_of(name))
            result = result.with_attributes(matrix, ids=ids, node_type=name)
        return result

    @classmethod
    def from_foreign(cls, graph: Any, directed: Any = None, **options: Any) -> Self:
        """Build a graph from igraph or PyTorch Geometric, as `from_networkx` does."""
        return cls.from_networkx(graph, **options).with_direction(directed)

    from_igraph = from_pyg = from_foreign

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
        return cls.from_events(*read_rows(table, roles, reading), directed)

    @lazy
    def digest(self) -> str:
        """A fingerprint of everything but the ids."""
        return digest_of(self)

    def __repr__(self) -> str:
        facts = [f"{self.n_nodes} nodes", f"{self.n_edges} edges"]
        facts.append("directed" if self.directed else "undirected")
        width = sum(block.values.shape[1] for block in self.attributes)
        if width:
            facts.append(f"{width} attributes")
        if self.has_times:
            facts.append(f"{len(self.list_edges())} times")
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
        return to_state(self)

    def __setstate__(self, state: dict) -> None:
        super().__init__(*from_state(state))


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
    raise TypeError(
        f"Expected a graph, got {type(value).__name__}. For a file use read_graph, and "
        "for a list of edges Graph.from_edges. In a Pipeline, pass the graph as graph= "
        "and node ids as X."
    )
