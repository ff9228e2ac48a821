"""Choose which relations to keep apart, since each costs a method time and columns."""

from collections.abc import Hashable

import numpy as np

from .graph import Graph

#: The most relations, or groups of them, that any method treats apart.
MAX_GROUPS = 8


def rank_relations(graph: Graph, scores: np.ndarray) -> list[Hashable]:
    """Return the relations by falling score, and those of equal score by size.

    `scores` has a number for each of `graph.relations`.
    """
    names = graph.relations
    sizes = np.bincount(np.asarray(graph.events.relations), minlength=len(names))
    return [names[code] for code in np.lexsort([-sizes, -scores])]


def group_relations(
    graph: Graph, scores: np.ndarray | None = None, max_groups: int = MAX_GROUPS
) -> list[tuple[Hashable, ...]]:
    """Split the relations into at most `max_groups` groups, the best first.

    Those with a positive score stand alone, as far as there is room. The others share
    the remaining groups with relations of like size, so that none is drowned.
    """
    if scores is None:
        scores = np.zeros(len(graph.relations))
    ranked = rank_relations(graph, scores)
    n_alone = min(int(np.count_nonzero(scores > 0)), max_groups - 1)
    places = np.arange(len(ranked))
    groups = [
        *places[:n_alone, None],
        *np.array_split(places[n_alone:], max_groups - n_alone),
    ]
    return [tuple(ranked[place] for place in group) for group in groups if len(group)]
