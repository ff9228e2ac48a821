"""Merge graphs by id, and take pairs away."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.pairs import pair_keys
from ..linalg.csr import padded
from .attributes import Attributes, stacked
from .base import BaseGraph
from .edge_labels import labels_of_entries
from .events import Events
from .ids import NodeIndex, type_codes
from .matrix import from_entries, tidy
from .values import first_places

AnyGraph = TypeVar("AnyGraph", bound=BaseGraph)
#: A graph, and the merged graph's row for each of its own.
_Placed = tuple[BaseGraph, np.ndarray]


def union(
    graphs: Sequence[AnyGraph],
    directed: bool | None = None,
    *,
    add: bool = False,
    later_attributes: bool = False,
) -> AnyGraph:
    """Return the nodes, in order of first appearance, and the edges of all graphs.

    An edge of one time and relation keeps its largest weight, so merging twice changes
    nothing. With `add`, the graphs follow one another in time: weights add up, and
    undated edges get the latest time before them. Of two types or labels the first
    stays, and so do the first attributes, unless `later_attributes`. By default the
    direction is the first graph's.
    """
    directed = graphs[0].directed if directed is None else directed
    index, rows = _merged_index([graph.index for graph in graphs])
    starts = np.cumsum([len(graph.index) for graph in graphs])[:-1]
    placed: list[_Placed] = list(zip(graphs, np.split(rows, starts), strict=True))

    if all(graph.given_edges is None for graph in graphs):
        events, matrix = None, _merged_matrix(placed, len(index), directed, add)
    else:
        events = _merged_events(placed, index, directed, add)
        matrix = events.adjacency(len(index), directed)
    return graphs[0].from_parts(
        matrix,
        index,
        directed,
        _merged_labels(placed, len(index)),
        _merged_edge_labels(placed, matrix, directed),
        _merged_attributes(placed, later_attributes),
        events,
    )


def without_pairs(
    graph: AnyGraph, sources: np.ndarray, targets: np.ndarray
) -> AnyGraph:
    """Return the graph without any edge between these rows."""
    edges = graph.list_edges()
    own = pair_keys(edges.sources, edges.targets, len(graph), graph.directed)
    dropped = pair_keys(sources, targets, len(graph), graph.directed)
    return graph.take_edges(~np.isin(own, dropped))


def _merged_index(indexes: list[NodeIndex]) -> tuple[NodeIndex, np.ndarray]:
    """Return the index of all ids, and its row for each row of each index."""
    roles = tuple(dict.fromkeys(roles for each in indexes for roles in each.roles))
    paired = any(each.paired for each in indexes)
    if paired:
        known = _type_names(indexes)
        indexes = [
            each if each.paired else NodeIndex.of_pairs(each.keys, known)
            for each in indexes
        ]
    names = _type_names(indexes)
    keys = np.concatenate([each.keys for each in indexes])
    codes = np.concatenate([_codes(each, names) for each in indexes]) if names else None
    with_repeats = NodeIndex(keys, codes, names, paired, roles)
    rows = with_repeats.numbers()
    index = with_repeats.subset(first_places(rows))
    if codes is None or paired:
        return index, rows

    # One graph may know a type that another lacks. If none does, the type is None.
    typed = np.flatnonzero(codes >= 0)[::-1]
    merged = np.full(len(index), -1, codes.dtype)
    merged[rows[typed]] = codes[typed]
    if (merged < 0).any():
        names = tuple(dict.fromkeys([*names, None]))
        merged[merged < 0] = names.index(None)
    return replace(index, codes=merged, type_names=names), rows


def _type_names(indexes: list[NodeIndex]) -> tuple:
    return tuple(dict.fromkeys(name for each in indexes for name in each.type_names))


def _codes(index: NodeIndex, names: tuple) -> np.ndarray:
    """Return the place of each node's type among `names`, or -1 if it is not known."""
    if index.codes is None:
        return np.full(len(index), -1, np.int16)
    places = type_codes(index.type_names, names)
    places[[name is None for name in index.type_names]] = -1
    return places[index.codes]


def _merged_matrix(
    placed: list[_Placed], n_nodes: int, directed: bool, add: bool
) -> sparse.csr_array:
    if add and not directed:
        placed = [(graph.to_undirected(), rows) for graph, rows in placed]
    # The first graph keeps its rows and is often the largest, so it is not sorted.
    (first, _), *others = placed
    matrix = padded(first.matrix, n_nodes)
    if others:
        weights = np.concatenate([graph.matrix.data for graph, _ in others])
        if add:
            matrix = matrix + from_entries(*_ends(others), weights, matrix.shape)
        else:
            matrix = matrix.maximum(_largest(*_ends(others), weights, n_nodes))
    else:
        matrix = matrix.copy()
    if not directed and any(graph.directed for graph, _ in placed):
        matrix = matrix.maximum(matrix.T)
    return tidy(matrix)


def _ends(placed: list[_Placed]) -> tuple[np.ndarray, np.ndarray]:
    """Return the new row and column of every entry of these graphs."""
    sources = [rows.repeat(np.diff(graph.matrix.indptr)) for graph, rows in placed]
    targets = [rows[graph.matrix.indices] for graph, rows in placed]
    return np.concatenate(sources), np.concatenate(targets)


def _largest(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, n_nodes: int
) -> sparse.csr_array:
    """Return the matrix that has the largest of the weights given for each entry."""
    keys, places = np.unique(pair_keys(rows, columns, n_nodes), return_inverse=True)
    largest = np.zeros(len(keys))
    np.maximum.at(largest, places, weights)
    return from_entries(*np.divmod(keys, n_nodes), largest, (n_nodes, n_nodes))


def _merged_events(
    placed: list[_Placed], index: NodeIndex, directed: bool, add: bool
) -> Events:
    lists = []
    for graph, rows in placed:
        edges = graph.list_edges().moved(rows)
        if directed and not graph.directed:
            lists.append(edges.as_arcs())
        elif graph.directed and not directed and not add:  # u→v competes with v→u
            forward = edges.sources <= edges.targets
            lists += [edges.take(forward), edges.take(~forward)]
        else:
            lists.append(edges)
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


def _merged_labels(placed: list[_Placed], n_nodes: int) -> np.ndarray | None:
    if all(graph.labels is None for graph, _ in placed):
        return None
    labels = np.full(n_nodes, None)
    for graph, rows in reversed(placed):
        if graph.labels is not None:
            labels[rows] = graph.labels
    return labels


def _merged_edge_labels(
    placed: list[_Placed], matrix: sparse.csr_array, directed: bool
) -> np.ndarray | None:
    labelled = [
        (graph, rows) for graph, rows in placed if graph.edge_labels is not None
    ]
    if not labelled:
        return None
    labels = np.concatenate([graph.edge_labels for graph, _ in labelled])
    return labels_of_entries(matrix, directed, _ends(labelled), labels)


def _merged_attributes(placed: list[_Placed], latest: bool) -> tuple[Attributes, ...]:
    by_type = defaultdict(list)
    for graph, rows in placed:
        for block in graph.attributes:
            by_type[block.node_type].append(block.moved(rows))
    return tuple(stacked(blocks, latest) for blocks in by_type.values())
