"""Graphs of NetworkX, igraph and PyTorch Geometric, read without importing those.

Each becomes a `Network`: nodes and edges with named attributes. The caller's options
then say which attribute is the weight, the time and so on, alike for every library.
"""

import copy
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import methodcaller
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .ids import NodeIndex
from .matrix import as_weights, from_entries, symmetric_version
from .values import as_ids, as_objects

if TYPE_CHECKING:
    from .graph import Graph


def is_from(library: str, value: Any) -> bool:
    """Whether `value` is that library's Graph. Whoever holds one has imported it."""
    return isinstance(value, getattr(sys.modules.get(library), "Graph", ()))


def is_geometric(value: Any) -> bool:
    """Whether `value` is like PyTorch Geometric's Data, HeteroData or TemporalData."""
    return hasattr(type(value), "edge_stores") or (
        hasattr(value, "edge_index") and hasattr(value, "num_nodes")
    )


def is_foreign(value: Any) -> bool:
    """Whether `value` is a graph of one of these libraries."""
    return is_from("networkx", value) or is_from("igraph", value) or is_geometric(value)


def from_foreign(value: Any, **options: Any) -> "Graph":
    """Convert a graph of another library, with the options of `Network.to_graph`."""
    return as_network(value).to_graph(**options)


def as_network(value: Any) -> "Network":
    """List the nodes and edges of another library's graph, leaving it unchanged."""
    if is_from("networkx", value):
        return _read_networkx(value)
    if is_from("igraph", value):
        return _read_igraph(value)
    if is_geometric(value):
        return _read_geometric(value)
    raise TypeError(
        "Expected a graph of NetworkX, igraph or PyTorch Geometric, got "
        f"{type(value).__name__}."
    )


@dataclass(frozen=True)
class Network:
    """Nodes, edges between their positions, and attributes that are None if missing.

    If `directed` is None, the graph is undirected if it lists every edge both ways.
    """

    nodes: Sequence
    sources: np.ndarray
    targets: np.ndarray
    directed: bool | None
    node_data: Mapping[Any, Any]
    edge_data: Mapping[Any, Any]
    #: The attribute that gives `node_type` or `relation` by the library's convention.
    conventions: Mapping[str, Hashable] = field(default_factory=dict)
    #: A matrix of node features for each type, or for None.
    features: Mapping[Hashable, Any] = field(default_factory=dict)

    def to_graph(
        self,
        *,
        weight: Hashable = "weight",
        time: Hashable = None,
        relation: Hashable = None,
        node_label: Hashable = None,
        node_type: Hashable = None,
        edge_label: Hashable = None,
        directed: bool | None = None,
    ) -> "Graph":
        """Build a Graph. Each option names an attribute, or is False for none."""
        from .graph import Graph  # whose constructors call this module

        if relation is None:
            relation = self.conventions.get("relation")
        if node_type is None:
            node_type = self.conventions.get("node_type")
        columns = {
            "weights": self._weights(weight),
            "time": self._of_edges(time),
            "relation": self._of_edges(relation),
            "edge_labels": self._of_edges(edge_label),
        }
        given = {name: cells for name, cells in columns.items() if cells is not None}
        edges = replace(self, edge_data=given)._with_direction(directed)
        graph = Graph._from_rows(
            self._index(node_type),
            edges.sources,
            edges.targets,
            directed=bool(edges.directed),
            labels=self._of_nodes(node_label),
            **edges.edge_data,
        )
        for name, matrix in self.features.items():
            ids = graph.index.take(graph.index.rows_of(name))
            graph = graph.with_attributes(matrix, ids=ids, node_type=name)
        return graph

    def _index(self, node_type: Hashable) -> NodeIndex:
        index = NodeIndex(as_ids(self.nodes))
        if len(set(self.nodes)) < len(index):
            index.check_distinct()
        types = self._of_nodes(node_type)
        return index if types is None else NodeIndex.with_types(index.keys, types)

    def _weights(self, name: Hashable) -> np.ndarray:
        absent = name == "weight" and name not in self.edge_data
        if absent or (values := self._of_edges(name)) is None:
            return np.ones(len(self.sources))
        if values.dtype == object:
            return as_weights([1 if value is None else value for value in values])
        return as_weights(values)

    def _of_edges(self, name: Hashable) -> np.ndarray | None:
        if name is None or name is False:
            return None
        if name in self.edge_data:
            return flat(self.edge_data[name])
        if len(self.sources):
            known = list(self.edge_data)[:10]
            raise ValueError(f"No edge has the attribute {name!r}, only {known}.")
        return as_objects([])

    def _of_nodes(self, name: Hashable) -> np.ndarray | None:
        if name is None or name is False:
            return None
        values = flat(self.node_data.get(name, [None] * len(self.nodes)))
        for node, value in zip(self.nodes, values.tolist(), strict=True):
            if value is None:
                raise ValueError(f"Node {node!r} has no attribute {name!r}.")
        return values

    def _with_direction(self, directed: bool | None) -> Self:
        """Give the edges the direction that is asked for, or else their own."""
        wanted = self.directed if directed is None else directed
        if wanted:
            return self._as_arcs()
        if self.directed is False:
            return self
        if self._is_listed_both_ways():
            return replace(self._take(self.sources <= self.targets), directed=False)
        return replace(self, directed=wanted is None)

    def _as_arcs(self) -> Self:
        """Turn each undirected edge into two arcs, and a self-loop into one."""
        if self.directed is not False:
            return replace(self, directed=True)
        back = np.flatnonzero(self.sources != self.targets)
        return replace(
            self._take(np.append(np.arange(len(self.sources)), back)),
            sources=np.append(self.sources, self.targets[back]),
            targets=np.append(self.targets, self.sources[back]),
            directed=True,
        )

    def _is_listed_both_ways(self) -> bool:
        """Whether each arc has a mirror image with the same attributes."""
        ends, n_nodes = np.array([self.sources, self.targets]), len(self.nodes)
        for name in self.edge_data.keys() - {"weights"}:
            # Arcs meet only those of their own value, as if on nodes of their own.
            codes = pd.factorize(self.edge_data[name], use_na_sentinel=False)[0]
            numbers, copies = pd.factorize((codes * n_nodes + ends).ravel())
            ends, n_nodes = numbers.reshape(2, -1), len(copies)
        weights = self.edge_data["weights"]
        matrix = from_entries(ends[0], ends[1], weights, (n_nodes, n_nodes))
        return symmetric_version(matrix) is not None

    def _take(self, edges: np.ndarray) -> Self:
        return replace(
            self,
            sources=self.sources[edges],
            targets=self.targets[edges],
            edge_data={name: cells[edges] for name, cells in self.edge_data.items()},
        )


def merged_labels(
    sources: np.ndarray, targets: np.ndarray, labels: np.ndarray, directed: bool
) -> np.ndarray:
    """Give parallel edges whose labels differ the sorted tuple of those labels."""
    if not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    pairs = sources.astype(np.int64) * (targets.max(initial=0) + 1) + targets
    _, pairs, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    parallel, labels = defaultdict(list), as_objects(labels)
    for edge in np.flatnonzero(counts[pairs] > 1):
        parallel[pairs[edge]].append(edge)
    for edges in parallel.values():
        if len(distinct := set(labels[edges])) > 1:
            labels[edges] = as_objects([tuple(sorted(distinct, key=repr))])
    return labels


def flat(values: Any) -> np.ndarray:
    """Return one item for each node or edge. A row of several numbers is a tuple."""
    values = values.toarray() if sparse.issparse(values) else values
    if not isinstance(values, np.ndarray):
        return as_objects(values)
    if values.size == len(values):
        return values.ravel()
    return as_objects(map(tuple, values.reshape(len(values), -1).tolist()))


class _Columns(Mapping):
    """NetworkX's dict for each node or edge, seen as a list for each attribute."""

    def __init__(self, rows: list[Mapping]) -> None:
        self._rows = rows

    def __contains__(self, name: object) -> bool:
        return name in chain.from_iterable(self._rows)

    def __getitem__(self, name: Hashable) -> list:
        if name not in self:
            raise KeyError(name)
        return list(map(methodcaller("get", name), self._rows))

    def __iter__(self) -> Iterator:
        return iter(dict.fromkeys(chain.from_iterable(self._rows)))

    def __len__(self) -> int:
        return len(set(chain.from_iterable(self._rows)))


def _read_networkx(graph: Any) -> Network:
    graph = copy.copy(graph)  # reading `nodes` would cache a view in the user's object
    row_of = dict(zip(graph, range(len(graph)), strict=True))
    rows = list(map(dict(graph.adjacency()).__getitem__, graph))
    values = methodcaller("values")
    targets = np.fromiter(map(row_of.__getitem__, chain(*rows)), int)
    sources = np.repeat(np.arange(len(rows)), np.fromiter(map(len, rows), int))
    edges = as_objects(chain(*map(values, rows)))
    if not graph.is_directed():
        once = sources <= targets
        sources, targets, edges = sources[once], targets[once], edges[once]
    if graph.is_multigraph():
        copies = np.fromiter(map(len, edges), int)
        sources, targets = sources.repeat(copies), targets.repeat(copies)
        edges = as_objects(chain(*map(values, edges)))
    nodes = [data for _, data in graph.nodes(data=True)]
    two_sided = nodes and all(data.get("bipartite") is not None for data in nodes)
    return Network(
        list(graph),
        sources,
        targets,
        graph.is_directed(),
        _Columns(nodes),
        _Columns(edges.tolist()),
        {"node_type": "bipartite"} if two_sided else {},
    )


def _read_igraph(graph: Any) -> Network:
    sources, targets = np.array(graph.get_edgelist(), int).reshape(-1, 2).T
    node_data = {name: graph.vs[name] for name in graph.vs.attributes()}
    two_sided = all(side in (0, 1) for side in node_data.get("type", [None]))
    two_sided = two_sided and len(set(node_data["type"])) == 2
    return Network(
        node_data.get("name", range(graph.vcount())),
        sources,
        targets,
        graph.is_directed(),
        node_data,
        {name: graph.es[name] for name in graph.es.attributes()},
        {"node_type": "type"} if two_sided else {},
    )


def _read_geometric(data: Any) -> Network:
    if hasattr(data, "node_types"):
        return _read_heterogeneous(data)
    sources, targets, edge_data = _geometric_edges(data)
    n_nodes = data.num_nodes or 0
    node_data = _tensors(data, n_nodes, "x")
    usual = {
        "node_type": ("node_type", node_data),
        "relation": ("edge_type", edge_data),
    }
    return Network(
        range(n_nodes),
        sources,
        targets,
        None,
        node_data,
        edge_data,
        {option: name for option, (name, found) in usual.items() if name in found},
        {None: node_data["x"]} if "x" in node_data else {},
    )


def _read_heterogeneous(data: Any) -> Network:
    """Number the nodes of a HeteroData type after type, with ids (type, number)."""
    sizes = {name: data[name].num_nodes for name in data.node_types}
    for name in chain(sizes, *(kind[::2] for kind in data.edge_types)):
        if sizes.get(name) is None:
            raise ValueError(
                f"How many nodes has {name!r}? Set data[{name!r}].num_nodes."
            )
    starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
    ends, edge_parts = [np.empty((2, 0), int)], []
    for kind, relation in _relation_names(data.edge_types).items():
        sources, targets, found = _geometric_edges(data[kind])
        ends.append(np.array([sources + starts[kind[0]], targets + starts[kind[2]]]))
        found["edge_type"] = np.full(len(sources), relation, object)
        edge_parts.append((len(sources), found))
    by_type = {name: _tensors(data[name], size, "x") for name, size in sizes.items()}
    features = {name: found["x"] for name, found in by_type.items() if "x" in found}
    for name, found in by_type.items():
        found["node_type"] = np.full(sizes[name], name, object)
    sources, targets = np.hstack(ends)
    return Network(
        [(name, number) for name, size in sizes.items() for number in range(size)],
        sources,
        targets,
        None,
        _Stacked([(sizes[name], found) for name, found in by_type.items()]),
        _Stacked(edge_parts),
        {"node_type": "node_type", "relation": "edge_type"},
        features,
    )


def _relation_names(edge_types: list[tuple]) -> dict[tuple, str]:
    """Name an edge type and its reverse alike, and in full if others share the name."""
    names = {kind: kind[1].removeprefix("rev_") for kind in edge_types}
    pairs = {(name, *sorted(kind[::2])) for kind, name in names.items()}
    if len(pairs) == len(set(names.values())):
        return names
    return {kind: f"__{name}__".join(sorted(kind[::2])) for kind, name in names.items()}


class _Stacked(Mapping):
    """The attributes of several types, end to end. A part is its size and its dict."""

    def __init__(self, parts: list[tuple[int, dict]]) -> None:
        self._parts = parts
        self._names = dict.fromkeys(name for _, found in parts for name in found)

    def __getitem__(self, name: Hashable) -> np.ndarray:
        if name not in self._names:
            raise KeyError(name)
        each = (flat(found.get(name, [None] * size)) for size, found in self._parts)
        return np.concatenate(list(each))

    def __iter__(self) -> Iterator:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _geometric_edges(store: Any) -> tuple[np.ndarray, np.ndarray, dict]:
    """Return the ends and attributes of edges, from `edge_index`, `adj_t` or `adj`."""
    weights = {}
    if getattr(store, "edge_index", None) is not None:
        sources, targets = _from_tensor(store.edge_index)
    elif hasattr(store, "adj_t") or hasattr(store, "adj"):
        transposed = hasattr(store, "adj_t")
        matrix = sparse.coo_array(
            _from_tensor(store.adj_t if transposed else store.adj)
        )
        sources, targets = matrix.coords[::-1] if transposed else matrix.coords
        weights["weight"] = matrix.data
    else:
        sources = targets = np.empty(0, int)
    found = _tensors(store, len(sources), "edge_weight")
    if "edge_weight" in found:
        weights["weight"] = found["edge_weight"]
    return sources, targets, found | weights


def _tensors(store: Any, n_rows: int, usual: str) -> dict[Hashable, Any]:
    """Return the attributes with so many rows, which the `usual` one must have."""
    items = store.to_dict() if hasattr(store, "to_dict") else vars(store)
    found = {}
    for name, value in items.items():
        shape = [len(value)] if isinstance(value, list) else getattr(value, "shape", ())
        if name not in ("edge_index", "adj", "adj_t") and [*shape[:1]] == [n_rows]:
            found[name] = value if isinstance(value, list) else _from_tensor(value)
        elif name == usual and value is not None:
            raise ValueError(f"{name} needs {n_rows} rows, but has the shape {shape}.")
    return found


def _from_tensor(tensor: Any) -> Any:
    """Return a tensor as a NumPy or SciPy array, wherever it is held."""
    if hasattr(tensor, "to_scipy"):  # torch_sparse's SparseTensor
        return tensor.to_scipy(layout="coo")
    if not hasattr(tensor, "detach"):
        return tensor if sparse.issparse(tensor) else np.asarray(tensor)
    tensor = tensor.detach().cpu()
    if tensor.is_floating_point() and tensor.element_size() < 4:
        tensor = tensor.float()  # NumPy has no bfloat16
    if "sparse" not in str(tensor.layout):
        return np.asarray(tensor)
    entries = tensor.to_sparse_coo().coalesce()
    values, places = np.asarray(entries.values()), np.asarray(entries.indices())
    if values.ndim > 1:  # ToSparseTensor stores a row of edge_attr in each entry
        values = np.ones(len(values))
    return sparse.coo_array((values, tuple(places)), entries.shape[: len(places)])
