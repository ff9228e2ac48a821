"""What `NodeEmbedder.fit` does around a method's `_embed`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..graph import Graph
from ..linalg.dense import widened
from .encoding import Encoding, as_encoding


def without_lone_nodes(embed: Callable, graph: Graph, seed: int) -> Encoding:
    """Embed the nodes that have an edge, and give the others zeros."""
    linked = graph.linked()
    if linked.all():
        return embed(graph, seed)
    if not linked.any():
        return as_encoding(np.zeros((graph.n_nodes, 1)))
    rows = np.flatnonzero(linked)
    features, decoder, _ = _with_n_rows(embed(graph.take(rows), seed), len(rows))

    def with_zeros(table: np.ndarray) -> np.ndarray:
        if len(table) == len(linked):  # It was padded in an earlier step.
            return table
        whole = np.zeros((len(linked), *table.shape[1:]), table.dtype)
        whole[rows] = table
        return whole

    # Padding all tables at once would double the peak of memory. So the features go
    # first, in every field of the decoder that is the same array, and then the sources.
    shared = [name for name, table in vars(decoder).items() if table is features]
    features = with_zeros(features)
    decoder = replace(decoder, **dict.fromkeys(shared, features))
    if decoder.target is not decoder.source:
        decoder = replace(decoder, source=with_zeros(decoder.source))
    # This is each node's row among the linked nodes, or -1 for a lone one.
    origins = np.where(linked, np.cumsum(linked) - 1, -1)
    return Encoding(features, decoder.with_rows(with_zeros, origins))


def checked(
    result: Encoding | np.ndarray, n_nodes: int, width: int, method: str
) -> Encoding:
    """Check what a method returned, and pad its features with zeros to this width."""
    features, decoder, encoder = _with_n_rows(result, n_nodes)
    if not np.isfinite(features).all():
        raise FloatingPointError(
            f"{method} overflowed or gave NaN. Lower learning_rate if it is set, or "
            "rescale the weights."
        )
    if features.shape[1] > width:
        raise ValueError(f"{method} made more columns than n_components={width}.")
    if features.shape[1] < width:
        features = widened(features, width)
    return Encoding(np.ascontiguousarray(features, np.float32), decoder, encoder)


def _with_n_rows(result: Encoding | np.ndarray, n_nodes: int) -> Encoding:
    encoding = as_encoding(result)
    shape = encoding.features.shape
    if len(shape) != 2 or shape[0] != n_nodes:
        raise ValueError(
            f"A method must return a row for each of the {n_nodes:,} nodes that it is "
            f"given, got shape {shape}."
        )
    return encoding
