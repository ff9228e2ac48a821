"""Keep the edges that are to be predicted out of the graph that describes them."""

import warnings
from typing import Any

import numpy as np
from sklearn.utils import check_consistent_length

from ..graph import Graph


def refuse_leaks(graph: Graph, ends: list[np.ndarray], y: Any) -> None:
    """Raise if a positive pair is an edge. Without `y`, warn if any pair is."""
    rows, columns = map(graph.index.find, ends)
    leaks = (rows >= 0) & (columns >= 0)
    if leaks.any():
        leaks[leaks] = graph.adjacency[rows[leaks], columns[leaks]] > 0
    if y is not None:
        labels = np.asarray(y).ravel()
        check_consistent_length(leaks, labels)
        # Of two words such as "yes" and "no", either may be the positive one.
        if labels.dtype.kind in "biuf":
            leaks &= labels > 0
    if not leaks.any():
        return
    example = tuple(ids[leaks][:1].tolist()[0] for ids in ends)
    message = (
        f"{leaks.sum()} positive pairs, such as {example!r}, are edges of the graph "
        "that the features come from. That leaks the answer: a classifier trained on "
        "them misses new edges. Use the graph that make_link_dataset returns."
    )
    if y is not None:
        raise ValueError(message)
    # Without y, the features may be for something other than link prediction.
    warnings.warn(f"If these features are to predict links: {message}", stacklevel=3)
