"""Graphs of NetworkX, igraph and PyTorch Geometric, read without importing those."""

import copy
import sys
from collections.abc import Hashable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from .network import Network, flat


def _is_from(library: str, value: Any) -> bool:
    """Whether `value` is that library's Graph. Whoever holds one has imported it."""
    return isinstance(value, getattr(sys.modules.get(library), "Graph", ()))


def _is_geometric(value: Any) -> bool:
    """Whether `value` is like PyTorch Geometric's Data, HeteroData or TemporalData."""
    return hasattr(type(value), "edge_stores") or (
        hasattr(value, "edge_index") and hasattr(value, "num_nodes")
    )


def is_foreign(value: Any) -> bool:
    """Whether `value` is a graph of one of these libraries."""
    return (
        _is_from("networkx", value) or _is_from("igraph", value) or _is_geometric(value)
    )


def as_network(value: Any) -> Network:
    """List the nodes and edges of another library's graph, leaving it unchanged."""
    if isinstance(value, Network):
        return value
    if _is_from("networkx", value):
        return _read_networkx(value)
    if _is_from("igraph", value):
        return _read_igraph(value)
    if _is_geometric(value):
        return _read_geometric(value)
    raise TypeError(
        "Expected a graph of NetworkX, igraph or PyTorch Geometric, got "
        f"{type(value).__name__}."
    )


def _read_networkx(graph: Any) -> Network:
    graph = copy.copy(graph)  # reading `nodes` would cache a view in the user's object
    row_of = {node: row for row, node in enumerate(graph)}
    nodes = [data for _, data in graph.nodes(data=True)]
    sources, targets, edges = [], [], []
    for source, target, data in graph.edges(data=True):
        sources.append(row_of[source])
        targets.append(row_of[target])
        edges.append(data)
    two_sided = nodes and all(data.get("bipartite") is not None for data in nodes)
    return Network(
        list(graph),
        np.array(sources, int),
        np.array(targets, int),
        graph.is_directed(),
        _by_name(nodes),
        _by_name(edges),
        {"node_type": "bipartite"} if two_sided else {},
    )


def _by_name(rows: list[Mapping]) -> dict[Hashable, list]:
    """Turn a dict for each node or edge into a list for each attribute."""
    names = dict.fromkeys(chain.from_iterable(rows))
    return {name: [row.get(name) for row in rows] for name in names}


def _read_igraph(graph: Any) -> Network:
    sources, targets = np.array(graph.get_edgelist(), int).reshape(-1, 2).T
    node_data = {name: graph.vs[name] for name in graph.vs.attributes()}
    sides = node_data.get("type", [])
    two_sided = all(side in (0, 1) for side in sides) and len(set(sides)) == 2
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
    n_nodes = data.num_nodes or 0
    sources, targets, edge_data = _geometric_edges(data, n_nodes, n_nodes)
    node_data = _tensors(data, n_nodes, "x")
    conventions = {}
    if "node_type" in node_data:
        conventions["node_type"] = "node_type"
    if "edge_type" in edge_data:
        conventions["relation"] = "edge_type"
    return Network(
        range(n_nodes),
        sources,
        targets,
        None,
        node_data,
        edge_data,
        conventions,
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
        head, _, tail = kind
        sources, targets, found = _geometric_edges(data[kind], sizes[head], sizes[tail])
        ends.append(np.array([sources + starts[head], targets + starts[tail]]))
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
        _stacked([(sizes[name], found) for name, found in by_type.items()]),
        _stacked(edge_parts),
        {"node_type": "node_type", "relation": "edge_type"},
        features,
    )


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
    for ends, n_nodes in [(sources, n_sources), (targets, n_targets)]:
        outside = ends[(ends < 0) | (ends >= n_nodes)]
        if len(outside):
            raise ValueError(
                f"An edge has the node {outside[0]}, but its type has {n_nodes} nodes. "
                "Number each type from 0, or set its num_nodes."
            )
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
