"""Merge graphs by id, and take pairs away."""

import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.pairs import pair_keys
from .attributes import Attributes, stacked
from .base import BaseGraph
from .edge_labels import labels_of_entries
from .events import Events
from .ids import NodeIndex
from .matrix import tidy

AnyGraph = TypeVar("AnyGraph", bound=BaseGraph)
#: A graph, and the merged graph's row for each of its own.
_Placed = tuple[BaseGraph, np.ndarray]


def union(
    graphs: Sequence[AnyGraph], *, add: bool = False, later_attributes: bool = False
) -> AnyGraph:
    """Return the nodes, in order of first appearance, and the edges of all graphs.

    An edge of one time and relation keeps its largest weight, so merging twice changes
    nothing. With `add`, the graphs follow one another in time: weights add up, and
    undated edges get the latest time before them. Of two types or labels the first
    stays, and so do the first attributes, unless `later_attributes`. The result is
    directed if any graph is.
    """
    directed = any(graph.directed for graph in graphs)
    graphs = [graph.with_direction(directed) for graph in graphs]
    index, rows = _merged_index(graphs)
    placed: list[_Placed] = list(zip(graphs, rows, strict=True))

    if any(graph.given_edges is not None for graph in graphs):
        events = _merged_events(placed, index, directed, add)
        matrix = events.adjacency(len(index), directed)
    else:
        parts = (_moved_matrix(graph, rows, len(index)) for graph, rows in placed)
        merge = operator.add if add else sparse.csr_array.maximum
        events, matrix = None, tidy(reduce(merge, parts))
    labels = _first_known([graph.labels for graph in graphs], rows, len(index))
    edge_labels = _merged_edge_labels(placed, matrix, directed)
    attributes = _merged_attributes(placed, later_attributes)
    return graphs[0].from_parts(
        matrix, index, directed, labels, edge_labels, attributes, events
    )


def without_pairs(
    graph: AnyGraph, sources: np.ndarray, targets: np.ndarray
) -> AnyGraph:
    """Return the graph without any edge between these rows."""
    edges = graph.list_edges()
    own = pair_keys(edges.sources, edges.targets, len(graph), graph.directed)
    dropped = pair_keys(sources, targets, len(graph), graph.directed)
    return graph.take_edges(~np.isin(own, dropped))


def _merged_index(graphs: Sequence[BaseGraph]) -> tuple[NodeIndex, list[np.ndarray]]:
    """Return the index of all ids, and its row for each row of each graph."""
    names = tuple(dict.fromkeys(name for each in graphs for name in each.type_names))
    parts = [graph.index for graph in graphs]
    paired = any(part.paired for part in parts)
    if paired:
        parts = [part.as_pairs(names) for part in parts]
    else:
        parts = [NodeIndex(part.keys, roles=part.roles) for part in parts]
    with_repeats = NodeIndex.concatenate(parts)
    numbers = with_repeats.numbers()
    index = with_repeats.subset(np.unique(numbers, return_index=True)[1])
    rows = np.split(numbers, np.cumsum(list(map(len, parts)))[:-1])
    if names and not paired:
        types = _first_known([graph.types for graph in graphs], rows, len(index))
        typed = NodeIndex.typed(index.keys, types, False, names)
        index = replace(typed, roles=index.roles)
    return index, rows


def _first_known(columns: list, rows: list, n_nodes: int) -> np.ndarray | None:
    """Give each node the first value that a graph's column has for it, or None."""
    if all(column is None for column in columns):
        return None
    merged = np.full(n_nodes, None)
    for column, own_rows in zip(columns[::-1], rows[::-1], strict=True):
        if column is not None:
            known = pd.notna(column)
            merged[own_rows[known]] = column[known]
    return merged


def _moved_matrix(graph: BaseGraph, rows: np.ndarray, n_nodes: int) -> sparse.csr_array:
    arcs = Events.of_matrix(graph.matrix, directed=True)
    return arcs.moved(rows).adjacency(n_nodes, directed=True)


def _merged_events(
    placed: list[_Placed], index: NodeIndex, directed: bool, add: bool
) -> Events:
    lists = [graph.list_edges().moved(rows) for graph, rows in placed]
    events = Events.concatenate(lists, index, directed)
    if add:
        return _with_latest_times(events, len(lists[0]))

    # Each edge keeps the rows of the list in which it weighs most.
    numbers = events.edge_numbers(len(index), directed)
    owners = np.repeat(np.arange(len(lists)), [len(edges) for edges in lists])
    by_edge_and_list = pair_keys(numbers, owners, len(lists))
    totals = pd.Series(events.weights).groupby(by_edge_and_list).transform("sum")
    heaviest = totals.groupby(numbers).idxmax().to_numpy(int)
    return events.take(owners == owners[heaviest[numbers]])


def _with_latest_times(events: Events, start: int) -> Events:
    """Give each undated edge from `start` on the latest time of those before it."""
    if events.times is None or not np.isnan(events.times[start:]).any():
        return events
    undated = np.isnan(events.times)
    undated[:start] = False
    latest = np.fmax.accumulate(events.times)
    return replace(events, times=np.where(undated, latest, events.times))


def _merged_edge_labels(
    placed: list[_Placed], matrix: sparse.csr_array, directed: bool
) -> np.ndarray | None:
    labelled = [
        graph.labelled_arcs().moved(rows)
        for graph, rows in placed
        if graph.edge_labels is not None
    ]
    if not labelled:
        return None
    return labels_of_entries(matrix, directed, Events.concatenate(labelled))


def _merged_attributes(placed: list[_Placed], latest: bool) -> tuple[Attributes, ...]:
    by_type = defaultdict(list)
    for graph, rows in placed:
        for block in graph.attributes:
            by_type[block.node_type].append(block.moved(rows))
    return tuple(stacked(blocks, latest) for blocks in by_type.values())
