"""Graphs with named attributes, as other libraries and their files have them.

The caller's options say which attribute is the weight, the time and so on.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from .events import Events
from .ids import NodeIndex
from .parts import Parts
from .values import as_ids, as_objects


@dataclass(frozen=True)
class Network:
    """A table of nodes, and one of edges between their positions. None is a gap.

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


def read_network(
    network: Network,
    *,
    weight: Hashable = "weight",
    time: Hashable = None,
    relation: Hashable = None,
    node_label: Hashable = None,
    node_type: Hashable = None,
    edge_label: Hashable = None,
    directed: bool | None = None,
) -> Parts:
    """Return the parts of a graph. Each option names an attribute, or is False."""
    if relation is None:
        relation = network.conventions.get("relation")
    if node_type is None:
        node_type = network.conventions.get("node_type")

    index = NodeIndex(as_ids(network.nodes))
    if len(set(network.nodes)) < len(index):
        index.check_distinct()
    types = _node_column(network, node_type)
    if types is not None:
        index = NodeIndex.with_types(index.keys, types)
    labels = _node_column(network, node_label)

    events = Events.checked(
        network.sources,
        network.targets,
        _weights(network, weight),
        _edge_column(network, time),
        _edge_column(network, relation),
        _edge_column(network, edge_label),
    )
    if directed is None:
        directed = network.directed
    if network.directed is False:
        events = events.as_arcs() if directed else events
    elif not directed and events.is_listed_both_ways(len(index)):
        events, directed = events.one_way(), False

    parts = Parts.from_events(
        events,
        index,
        True if directed is None else directed,
        None if labels is None else as_objects(labels),
    )
    for name, matrix in network.features.items():
        parts = parts.with_attributes(matrix, index.take(index.rows_of(name)), name)
    return parts


def _weights(network: Network, name: Hashable) -> Any:
    if name == "weight" and name not in network.edge_data:
        return None
    weights = _edge_column(network, name)
    if weights is None or weights.dtype != object:
        return weights
    return [1 if weight is None else weight for weight in weights]


def _edge_column(network: Network, name: Hashable) -> np.ndarray | None:
    if name is None or name is False:
        return None
    if name in network.edge_data:
        return flat(network.edge_data[name])
    if len(network.sources):
        known = list(network.edge_data)[:10]
        raise ValueError(f"No edge has the attribute {name!r}, only {known}.")
    return as_objects([])


def _node_column(network: Network, name: Hashable) -> np.ndarray | None:
    if name is None or name is False:
        return None
    values = flat(network.node_data.get(name, [None] * len(network.nodes)))
    for node, value in zip(network.nodes, values.tolist(), strict=True):
        if value is None:
            raise ValueError(f"Node {node!r} has no attribute {name!r}.")
    return values


def flat(values: Any) -> np.ndarray:
    """Return one item for each node or edge. A row of several numbers is a tuple."""
    values = values.toarray() if sparse.issparse(values) else values
    if not isinstance(values, np.ndarray):
        return as_objects(values)
    if values.size == len(values):
        return values.ravel()
    return as_objects(map(tuple, values.reshape(len(values), -1).tolist()))
