"""Refuse to train on pairs that the graph already shows as edges."""

import warnings
from typing import Any

import numpy as np

from ..graph import Graph


def refuse_leaks(graph: Graph, ends: list[np.ndarray], y: Any) -> None:
    """Raise if a positive pair is an edge. Without `y`, warn if any pair is."""
    rows, columns = map(graph.index.find, ends)
    seen = (rows >= 0) & (columns >= 0)
    if seen.any():
        seen[seen] = graph.adjacency[rows[seen], columns[seen]] > 0
    if y is not None:
        labels = np.asarray(y).ravel()
        if len(labels) != len(seen):
            raise ValueError(f"Got {len(labels)} labels for {len(seen)} pairs.")
        if labels.dtype.kind in "biuf":  # of "yes" and "no", either may be positive
            seen &= labels > 0
    if not seen.any():
        return
    example = tuple(ids[seen][:1].tolist()[0] for ids in ends)
    message = (
        f"{seen.sum()} positive pairs, such as {example!r}, are edges of the graph "
        "that the features come from. That leaks the answer: a classifier trained on "
        "them misses new edges. Use the graph that make_link_dataset returns."
    )
    if y is not None:
        raise ValueError(message)
    # Without y, the features may be for something other than link prediction.
    warnings.warn(f"If these features are to predict links: {message}", stacklevel=3)
