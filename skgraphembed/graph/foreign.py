"""Read the graphs of other libraries, without importing those.

Each function returns the arguments of `Graph`.
"""

import copy
import sys
from collections.abc import Hashable
from itertools import chain
from operator import methodcaller
from typing import Any

import numpy as np
from scipy import sparse

from .matrix import as_weights, both_ways, from_entries


def is_from(library: str, value: Any) -> bool:
    """Whether `value` is that library's Graph. Whoever holds one has imported it."""
    return isinstance(value, getattr(sys.modules.get(library), "Graph", ()))


def is_geometric(value: Any) -> bool:
    """Whether `value` is like PyTorch Geometric's Data."""
    return hasattr(value, "edge_index") and hasattr(value, "num_nodes")


def read_networkx(
    graph: Any,
    weight: Hashable,
    node_label: Hashable,
    node_type: Hashable,
    edge_label: Hashable,
) -> dict[str, Any]:
    """Read any NetworkX graph."""
    graph = copy.copy(graph)  # reading `nodes` would cache a view in the user's object
    row_of = dict(zip(graph, range(len(graph)), strict=True))
    rows = list(map(dict(graph.adjacency()).__getitem__, graph))
    values = methodcaller("values")
    targets = np.fromiter(map(row_of.__getitem__, chain(*rows)), int)
    sources = np.repeat(np.arange(len(rows)), np.fromiter(map(len, rows), int))
    edges = list(chain(*map(values, rows)))
    if graph.is_multigraph():
        copies = np.fromiter(map(len, edges), int)
        sources, targets = sources.repeat(copies), targets.repeat(copies)
        edges = list(chain(*map(values, edges)))
    for name in {None if weight == "weight" else weight, edge_label} - {None}:
        if edges and name not in chain(*edges):
            raise ValueError(f"No edge has the attribute {name!r}.")
    weights = as_weights(list(map(methodcaller("get", weight, 1), edges)))

    def of_nodes(name: Hashable) -> list | None:
        if name is None or name is False:
            return None
        found = [value for _, value in graph.nodes(data=name)]
        for node, value in zip(graph, found, strict=True):
            if value is None:
                raise ValueError(f"Node {node!r} has no attribute {name!r}.")
        return found

    if node_type is None and len(graph):
        sides = (side is not None for _, side in graph.nodes(data="bipartite"))
        node_type = "bipartite" if all(sides) else None
    return {
        "adjacency": sparse.coo_array((weights, (sources, targets)), (len(rows),) * 2),
        "nodes": list(graph),
        "directed": graph.is_directed(),
        "labels": of_nodes(node_label),
        "types": of_nodes(node_type),
        "edge_labels": None
        if edge_label is None
        else list(map(methodcaller("get", edge_label), edges)),
    }


def read_igraph(graph: Any) -> dict[str, Any]:
    """Read an igraph graph by its conventional attributes: name, type and weight."""
    ends = np.array(graph.get_edgelist(), int).reshape(-1, 2)
    weights = np.ones(len(ends))
    if graph.is_weighted():
        weights = as_weights([1 if w is None else w for w in graph.es["weight"]])
    matrix = from_entries(ends[:, 0], ends[:, 1], weights, (graph.vcount(),) * 2)
    sides = graph.vs["type"] if "type" in graph.vs.attributes() else []
    return {
        "adjacency": matrix if graph.is_directed() else both_ways(matrix),
        "nodes": graph.vs["name"] if graph.is_named() else None,
        "directed": graph.is_directed(),
        "types": sides if set(sides) == {False, True} else None,
    }


def read_geometric(data: Any) -> dict[str, Any]:
    """Read the edges of a Data, which lists an undirected one in both directions."""
    sources, targets = from_tensor(data.edge_index)
    weights = getattr(data, "edge_weight", None)
    weights = np.ones(len(sources)) if weights is None else from_tensor(weights).ravel()
    shape = (data.num_nodes, data.num_nodes)
    return {"adjacency": sparse.coo_array((weights, (sources, targets)), shape)}


def from_tensor(tensor: Any) -> np.ndarray:
    """Return a tensor's values, wherever it is held."""
    return np.asarray(tensor.detach().cpu() if hasattr(tensor, "detach") else tensor)
