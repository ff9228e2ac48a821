"""Merge graphs by id."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from ..linalg.csr import padded
from .attributes import stacked
from .events import Events
from .graph import Graph
from .ids import NodeIndex, type_codes
from .matrix import from_entries, labels_of_entries, pair_keys, tidy
from .values import first_places


def union(
    graphs: Sequence[Graph],
    directed: bool | None = None,
    *,
    add: bool = False,
    later_attributes: bool = False,
) -> Graph:
    """Return the nodes, in order of first appearance, and the edges of all graphs.

    An edge of one time and relation keeps its largest weight, so merging twice changes
    nothing; with `add` the weights add up. Of two types or labels the first is kept,
    and by default the first attributes and direction.
    """
    directed = graphs[0].directed if directed is None else directed
    index, numbers = _merged([graph.index for graph in graphs])
    moves = np.split(numbers, np.cumsum([len(graph) for graph in graphs])[:-1])
    moved = list(zip(graphs, moves, strict=True))
    if all(graph._events is None for graph in graphs):
        events, matrix = None, _merged_matrix(moved, len(index), directed, add)
    else:
        events = _merged_events(moved, index, directed, add)
        matrix = events.adjacency(len(index), directed)

    labels = edge_labels = None
    for graph, rows in reversed(moved):
        if graph.labels is not None:
            labels = np.full(len(index), None) if labels is None else labels
            labels[rows] = graph.labels
    if labelled := [pair for pair in moved if pair[0].edge_labels is not None]:
        given = np.concatenate([graph.edge_labels for graph, _ in labelled])
        edge_labels = labels_of_entries(matrix, directed, _ends(labelled), given)
    blocks = defaultdict(list)
    for graph, rows in moved:
        for block in graph.attributes:
            blocks[block.node_type].append(block.moved(rows))
    attributes = tuple(
        stacked(each, latest=later_attributes) for each in blocks.values()
    )
    return Graph._of(matrix, index, directed, labels, edge_labels, attributes, events)


def without_pairs(graph: Graph, sources: np.ndarray, targets: np.ndarray) -> Graph:
    """Return the graph without any edge between these rows."""
    events = graph._listed()
    own, dropped = (
        pair_keys(*ends, len(graph), graph.directed)
        for ends in [(events.sources, events.targets), (sources, targets)]
    )
    return graph._keeping(~np.isin(own, dropped))


def _merged_matrix(
    moved: list[tuple[Graph, np.ndarray]], n_nodes: int, directed: bool, add: bool
) -> sparse.csr_array:
    if add and not directed:
        moved = [(graph.to_undirected(), rows) for graph, rows in moved]
    # The first graph keeps its rows and is often the largest, so it is not sorted.
    matrix = padded(moved[0][0].adjacency, n_nodes)
    if len(moved) == 1:
        matrix = matrix.copy()
    else:
        weights = np.concatenate([graph.adjacency.data for graph, _ in moved[1:]])
        later = *_ends(moved[1:]), weights, matrix.shape
        matrix = (
            matrix + from_entries(*later) if add else matrix.maximum(_largest(*later))
        )
    if not directed and any(graph.directed for graph, _ in moved):
        matrix = matrix.maximum(matrix.T)
    return tidy(matrix)


def _merged_events(
    moved: list[tuple[Graph, np.ndarray]], index: NodeIndex, directed: bool, add: bool
) -> Events:
    parts = []
    for graph, rows in moved:
        part = graph._listed().moved(rows)
        if graph.directed and not directed and not add:  # u→v competes with v→u
            forward = part.sources <= part.targets
            parts += [part.take(forward), part.take(~forward)]
        else:
            parts.append(part.as_arcs() if directed and not graph.directed else part)
    events = Events.concatenate(parts, index, directed)
    if add or len(parts) == 1:
        return events
    # Keep the rows of the part in which an edge weighs most.
    edges = events.edge_numbers(len(index), directed)
    owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    totals = (
        pd.Series(events.weights).groupby(edges * len(parts) + owners).transform("sum")
    )
    heaviest = totals.groupby(edges).idxmax().to_numpy(int)
    return events.take(owners == owners[heaviest[edges]])


def _merged(indexes: list[NodeIndex]) -> tuple[NodeIndex, np.ndarray]:
    """Return the index of all ids, and its row for each row of each index."""
    names = tuple(dict.fromkeys(name for each in indexes for name in each.type_names))
    roles = tuple(dict.fromkeys(roles for each in indexes for roles in each.roles))
    if paired := any(each.paired for each in indexes):
        indexes = [
            i if i.paired else NodeIndex.of_pairs(i.keys, names) for i in indexes
        ]
        names = tuple(
            dict.fromkeys([*names, *(n for i in indexes for n in i.type_names)])
        )
    keys = np.concatenate([each.keys for each in indexes])
    codes = np.concatenate([_codes(each, names) for each in indexes]) if names else None
    every = NodeIndex(keys, codes, names, paired, roles)
    numbers = every.numbers()
    index = every.subset(first_places(numbers))
    if codes is not None and not paired:  # one graph may know a type that another lacks
        known = np.flatnonzero(codes >= 0)[::-1]
        merged = np.full(len(index), len(names), codes.dtype)
        merged[numbers[known]] = codes[known]
        if (lacking := merged == len(names)).any():
            names = tuple(dict.fromkeys([*names, None]))
            merged[lacking] = names.index(None)
        index = replace(index, codes=merged, type_names=names)
    return index, numbers


def _codes(index: NodeIndex, names: tuple) -> np.ndarray:
    """Return each node's place among `names`, or -1 if its type is not known."""
    if index.codes is None:
        return np.full(len(index), -1, np.int16)
    places = type_codes(index.type_names, names)
    places[[name is None for name in index.type_names]] = -1
    return places[index.codes]


def _ends(moved: list[tuple[Graph, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the new row and column of every entry of these graphs."""
    matrices = [(graph.adjacency, rows) for graph, rows in moved]
    return (
        np.concatenate([rows.repeat(np.diff(each.indptr)) for each, rows in matrices]),
        np.concatenate([rows[each.indices] for each, rows in matrices]),
    )


def _largest(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, shape: tuple
) -> sparse.csr_array:
    """Return the matrix that has the largest of the weights given for each entry."""
    keys = pair_keys(rows, columns, shape[0])
    entries, places = np.unique(keys, return_inverse=True)
    largest = np.zeros(len(entries))
    np.maximum.at(largest, places, weights)
    return from_entries(*np.divmod(entries, max(shape[0], 1)), largest, shape)
