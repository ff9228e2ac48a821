"""Choose the relations that get columns of their own, and how labels reach them."""

from collections.abc import Hashable

import numpy as np
from scipy import sparse

from ..graph import Graph
from ..linalg.csr import marking

#: The most relations that get columns of their own. The others count only in the
#: columns of all edges.
MAX_RELATIONS = 8
# In standard deviations. So high that chance picks none among thousands of relations,
# which would let columns predict random labels.
_SIGNIFICANT = 8


def choose_relations(
    graph: Graph, rows: np.ndarray, labels: sparse.csr_array
) -> dict[Hashable, list[Hashable]]:
    """Return the relations to keep apart, each with those that lead the labels to it.

    If there are too many, those along which the `labels` of `rows` clearly agree come
    first, then those that touch the most labelled nodes, then the largest.
    """
    if len(names := graph.relations) < 2:
        return {}
    events = graph.events
    relations, ends = (
        np.asarray(events.relations),
        np.array([events.sources, events.targets]),
    )
    touches = marking(np.tile(relations, 2), ends.ravel(), (len(names), len(graph)))
    chosen = np.arange(len(names))
    if len(names) > MAX_RELATIONS:
        agreement = _agreement(relations, ends, len(graph), rows, labels)
        agreement[agreement < _SIGNIFICANT] = 0
        keys = touches.sum(axis=1), np.diff(touches[:, rows].indptr), agreement
        chosen = np.sort(np.lexsort(keys)[-MAX_RELATIONS:])
    touches = touches[chosen]
    return {
        names[chosen[place]]: [names[other] for other in chosen[approach]]
        for place, approach in enumerate(_approaches(touches, rows))
    }


def _approaches(touches: sparse.csr_array, rows: np.ndarray) -> list[list[int]]:
    """Return the shortest chain of relations from the labelled nodes to each one.

    So labelled authors reach venues through the relation that holds their papers.
    """
    shared = (touches.sign() @ touches.sign().T).toarray()
    queue = np.flatnonzero(np.diff(touches[:, rows].indptr)).tolist()
    chains: dict[int, list[int]] = {relation: [] for relation in queue}
    for relation in queue:
        for later in np.flatnonzero(shared[relation]).tolist():
            if later not in chains:
                chains[later] = [*chains[relation], relation]
                queue.append(later)
    return [chains.get(relation, []) for relation in range(len(shared))]


def _agreement(
    relations: np.ndarray,
    ends: np.ndarray,
    n_nodes: int,
    rows: np.ndarray,
    labels: sparse.csr_array,
) -> np.ndarray:
    """Return for each relation a z-score of how alike labels within two steps are."""
    # A group is a node with its neighbours in one relation.
    keys = (relations.astype(np.int64) * n_nodes + ends).ravel()
    keys, groups = np.unique(keys, return_inverse=True)
    members = np.concatenate([*ends[::-1], *ends])
    groups = marking(np.tile(groups, 2), members, (len(keys), n_nodes)).sign()[:, rows]
    groups, labels = groups.astype(float), labels.astype(float)

    # The products of centred labels, summed over the pairs in each group.
    mean, squares, sizes = labels.mean(axis=0), labels.power(2), groups.sum(axis=1)
    sums = groups @ labels
    products = sums.power(2).sum(axis=1) - groups @ squares.sum(axis=1)
    products -= (sizes - 1) * (2 * sums @ mean - sizes * (mean @ mean))
    variances = squares.mean(axis=0) - mean**2
    noise = np.sqrt(2 * sizes * (sizes - 1) * (variances @ variances))

    has_pairs = noise > 0
    relations, n_relations = keys[has_pairs] // n_nodes, keys[-1] // n_nodes + 1
    totals = np.bincount(relations, products[has_pairs] / noise[has_pairs], n_relations)
    return totals / np.sqrt(np.bincount(relations, minlength=n_relations).clip(1))
