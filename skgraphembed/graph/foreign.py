"""Graphs of NetworkX, igraph and PyTorch Geometric, read without importing those."""

import copy
import sys
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from .network import Network, flat

#: The attributes that PyTorch Geometric has for our options.
_GEOMETRIC = {"node_type": "node_type", "relation": "edge_type"}


def _reader_of(value: Any) -> Callable[[Any], Network] | None:
    # Whoever holds a library's graph has imported that library.
    for library, reader in ("networkx", _read_networkx), ("igraph", _read_igraph):
        if isinstance(value, getattr(sys.modules.get(library), "Graph", ())):
            return reader
    if hasattr(type(value), "edge_stores") and hasattr(value, "node_types"):
        return _read_heterogeneous
    has_edges = hasattr(type(value), "edge_stores") or hasattr(value, "edge_index")
    return _read_geometric if has_edges and hasattr(value, "num_nodes") else None


def is_foreign(value: Any) -> bool:
    """Whether `value` is a graph of one of these libraries."""
    return _reader_of(value) is not None


def as_network(value: Any) -> Network:
    """List the nodes and edges of another library's graph, leaving it unchanged."""
    if isinstance(value, Network):
        return value
    reader = _reader_of(value)
    if reader is None:
        raise TypeError(f"Expected another library's graph, got {type(value)}.")
    return reader(value)


def _read_networkx(graph: Any) -> Network:
    graph = copy.copy(graph)  # reading `nodes` would cache a view in the user's object
    row_of = {node: row for row, node in enumerate(graph)}
    nodes = [data for _, data in graph.nodes(data=True)]
    # A list of NetworkX's tuples would keep the garbage collector busy for longer.
    sources, targets, edges = [], [], []
    for source, target, data in graph.edges(data=True):
        sources.append(row_of[source])
        targets.append(row_of[target])
        edges.append(data)
    ends = np.array(sources, int), np.array(targets, int)
    tables = _by_name(nodes), _by_name(edges)
    two_sided = nodes and all(data.get("bipartite") is not None for data in nodes)
    usual = {"node_type": "bipartite"} if two_sided else {}
    return Network(list(graph), *ends, graph.is_directed(), *tables, usual)


def _by_name(rows: list[Mapping]) -> dict[Hashable, list]:
    """Turn a dict for each node or edge into a list for each attribute."""
    names = dict.fromkeys(chain.from_iterable(rows))
    return {name: [row.get(name) for row in rows] for name in names}


def _read_igraph(graph: Any) -> Network:
    sources, targets = np.array(graph.get_edgelist(), int).reshape(-1, 2).T
    node_data = {name: graph.vs[name] for name in graph.vs.attributes()}
    edge_data = {name: graph.es[name] for name in graph.es.attributes()}
    ids, directed = node_data.get("name", range(graph.vcount())), graph.is_directed()
    sides = node_data.get("type", [])
    two_sided = all(side in (0, 1) for side in sides) and len(set(sides)) == 2
    usual = {"node_type": "type"} if two_sided else {}
    return Network(ids, sources, targets, directed, node_data, edge_data, usual)


def _read_geometric(data: Any) -> Network:
    n_nodes = data.num_nodes or 0
    sources, targets, edges = _geometric_edges(data, n_nodes, n_nodes)
    nodes = _tensors(data, n_nodes)
    usual = {role: name for role, name in _GEOMETRIC.items() if name in nodes | edges}
    x: dict = {None: nodes["x"]} if "x" in nodes else {}
    return Network(range(n_nodes), sources, targets, None, nodes, edges, usual, x)


def _read_heterogeneous(data: Any) -> Network:
    """Number the nodes of a HeteroData type after type, with ids (type, number)."""
    # A type of unknown size has no nodes, so its edges are refused.
    sizes = Counter({name: data[name].num_nodes or 0 for name in data.node_types})
    starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
    ends, edge_parts = [np.empty((2, 0), int)], []
    for kind, relation in _relation_names(data.edge_types).items():
        head, _, tail = kind
        sources, targets, found = _geometric_edges(data[kind], sizes[head], sizes[tail])
        ends.append(np.array([sources + starts[head], targets + starts[tail]]))
        found["edge_type"] = [relation] * len(sources)
        edge_parts.append((len(sources), found))
    node_parts, x = [], {}
    for name, size in sizes.items():
        found = _tensors(data[name], size) | {"node_type": [name] * size}
        node_parts.append((size, found))
        if "x" in found:
            x[name] = found["x"]
    ids = [(name, number) for name, size in sizes.items() for number in range(size)]
    sources, targets = np.hstack(ends)
    nodes, edges = _stacked(node_parts), _stacked(edge_parts)
    return Network(ids, sources, targets, None, nodes, edges, _GEOMETRIC, x)


def _stacked(parts: list[tuple[int, dict]]) -> dict[Hashable, np.ndarray]:
    """Put the attributes of several types end to end. A part is (size, dict)."""
    # Tables of features are left out, as each type's has its own width.
    names = dict.fromkeys(
        name
        for _, found in parts
        for name, values in found.items()
        if getattr(values, "shape", ())[1:] in [(), (1,)]
    )
    return {
        name: np.concatenate([flat(found.get(name, [None] * n)) for n, found in parts])
        for name in names
    }


def _relation_names(edge_types: list[tuple]) -> dict[tuple, str]:
    """Name an edge type and its reverse alike, and in full if others share the name."""
    names = {kind: kind[1].removeprefix("rev_") for kind in edge_types}
    pairs = {(name, *sorted(kind[::2])) for kind, name in names.items()}
    if len(pairs) == len(set(names.values())):
        return names
    return {kind: f"__{name}__".join(sorted(kind[::2])) for kind, name in names.items()}


def _geometric_edges(
    store: Any, n_sources: int, n_targets: int
) -> tuple[np.ndarray, np.ndarray, dict]:
    """Return the ends and attributes of edges, from `edge_index`, `adj_t` or `adj`."""
    sources = targets = np.empty(0, int)
    weights = {}
    if getattr(store, "edge_index", None) is not None:
        sources, targets = _from_tensor(store.edge_index)
    elif hasattr(store, "adj_t") or hasattr(store, "adj"):
        transposed = hasattr(store, "adj_t")
        entries = _from_tensor(store.adj_t if transposed else store.adj)
        matrix = sparse.coo_array(entries)
        sources, targets = matrix.coords[::-1] if transposed else matrix.coords
        weights["weight"] = matrix.data
    for ends, n_nodes in (sources, n_sources), (targets, n_targets):
        if ((ends < 0) | (ends >= n_nodes)).any():
            raise ValueError(f"An edge's node lies outside num_nodes={n_nodes}.")
    found = _tensors(store, len(sources))
    found.pop("x", None)  # It describes the nodes.
    if getattr(store, "edge_weight", None) is not None:
        weights["weight"] = _from_tensor(store.edge_weight)
    return sources, targets, found | weights


def _tensors(store: Any, n_rows: int) -> dict[Hashable, Any]:
    """Return the attributes with so many rows, and `x`, which is checked later."""
    items = store.to_dict() if hasattr(store, "to_dict") else vars(store)
    found = {}
    for name, value in items.items():
        shape = [len(value)] if isinstance(value, list) else getattr(value, "shape", ())
        fits = [*shape[:1]] == [n_rows] or (name == "x" and value is not None)
        if fits and name not in ("edge_index", "adj", "adj_t"):
            found[name] = value if isinstance(value, list) else _from_tensor(value)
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
