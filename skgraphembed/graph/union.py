"""Merge graphs by id."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from ..linalg.csr import padded
from .attributes import stacked
from .graph import Graph
from .ids import NodeIndex, type_codes
from .matrix import from_entries, labels_of_entries, tidy
from .values import first_places


def union(graphs: Sequence[Graph], directed: bool | None = None) -> Graph:
    """Return the nodes, in order of first appearance, and the edges of all graphs.

    An edge keeps its largest weight, so merging twice changes nothing. Of two types,
    labels or attributes the first is kept, and by default the first direction.
    """
    directed = graphs[0].directed if directed is None else directed
    index, numbers = _merged([graph.index for graph in graphs])
    moves = np.split(numbers, np.cumsum([len(graph) for graph in graphs])[:-1])
    moved = list(zip(graphs, moves, strict=True))
    shape = (len(index),) * 2

    # The first graph keeps its rows and is often the largest, so it is not sorted.
    matrix = padded(graphs[0].adjacency, len(index))
    if len(graphs) > 1:
        weights = np.concatenate([graph.adjacency.data for graph in graphs[1:]])
        matrix = matrix.maximum(_largest(*_ends(moved[1:]), weights, shape))
    if not directed and any(graph.directed for graph in graphs):
        matrix = matrix.maximum(matrix.T)
    matrix = tidy(matrix if len(graphs) > 1 else matrix.copy())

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
    attributes = tuple(map(stacked, blocks.values()))
    return Graph._of(matrix, index, directed, labels, edge_labels, attributes)


def _merged(indexes: list[NodeIndex]) -> tuple[NodeIndex, np.ndarray]:
    """Return the index of all ids, and its row for each row of each index."""
    names = tuple(dict.fromkeys(name for each in indexes for name in each.type_names))
    relations = tuple(dict.fromkeys(row for each in indexes for row in each.relations))
    if paired := any(each.paired for each in indexes):
        indexes = [
            i if i.paired else NodeIndex.of_pairs(i.keys, names) for i in indexes
        ]
        names = tuple(
            dict.fromkeys([*names, *(n for i in indexes for n in i.type_names)])
        )
    keys = np.concatenate([each.keys for each in indexes])
    codes = np.concatenate([_codes(each, names) for each in indexes]) if names else None
    every = NodeIndex(keys, codes, names, paired, relations)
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
    entries, places = np.unique(rows * shape[0] + columns, return_inverse=True)
    largest = np.zeros(len(entries))
    np.maximum.at(largest, places, weights)
    return from_entries(*np.divmod(entries, max(shape[0], 1)), largest, shape)
