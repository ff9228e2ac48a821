"""Add graphs to one another, and take pairs away, as a fitted graph grows."""

from collections.abc import Sequence

import numpy as np

from .._utils.pairs import pair_keys
from .graph import Graph
from .merge import merge


def union(
    graphs: Sequence[Graph],
    directed: bool | None = None,
    *,
    add: bool = False,
    later_attributes: bool = False,
) -> Graph:
    """Merge graphs by the rules of `merge`, by default in the first one's direction."""
    directed = graphs[0].directed if directed is None else directed
    parts = [graph.parts for graph in graphs]
    return Graph.from_parts(merge(parts, directed, add, later_attributes))


def without_pairs(graph: Graph, sources: np.ndarray, targets: np.ndarray) -> Graph:
    """Return the graph without any edge between these rows."""
    edges = graph.parts.list_edges()
    own = pair_keys(edges.sources, edges.targets, len(graph), graph.directed)
    dropped = pair_keys(sources, targets, len(graph), graph.directed)
    return graph.take_edges(~np.isin(own, dropped))
