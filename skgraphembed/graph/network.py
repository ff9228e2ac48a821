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

    def index(self, node_type: Hashable) -> NodeIndex:
        """Return the ids, with the types in this attribute or the conventional one."""
        index = NodeIndex(as_ids(self.nodes))
        index.check_distinct()
        if node_type is None:
            node_type = self.conventions.get("node_type")
        types = self.of_nodes(node_type)
        return index if types is None else NodeIndex.with_types(index.keys, types)

    def events(
        self, weight: Hashable, time: Hashable, relation: Hashable, label: Hashable
    ) -> Events:
        """Return the edges. Each option names an attribute, or is False for none."""
        if relation is None:
            relation = self.conventions.get("relation")
        if weight == "weight" and weight not in self.edge_data:
            weight = None
        weights = self._of_edges(weight)
        if weights is not None and weights.dtype == object:
            weights = as_objects(1 if each is None else each for each in weights)
        times, relations, labels = map(self._of_edges, [time, relation, label])
        ends = self.sources, self.targets
        return Events.checked(*ends, weights, times, relations, labels)

    def _of_edges(self, name: Hashable) -> np.ndarray | None:
        if name is None or name is False:
            return None
        if name not in self.edge_data and len(self.sources):
            known = list(self.edge_data)[:10]
            raise ValueError(f"No edge has the attribute {name!r}, only {known}.")
        return flat(self.edge_data.get(name, []))

    def of_nodes(self, name: Hashable) -> np.ndarray | None:
        """Return an attribute that every node must have, if one is named."""
        if name is None or name is False:
            return None
        values = as_objects(flat(self.node_data.get(name, [None] * len(self.nodes))))
        for node, value in zip(self.nodes, values, strict=True):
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
