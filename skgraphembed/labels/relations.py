"""Choose the relations that get columns of their own, and how labels reach them."""

from collections.abc import Hashable

import numpy as np
from scipy import sparse

from .._utils.pairs import pair_keys
from ..graph import Graph
from ..graph.relation_groups import MAX_GROUPS, rank_relations
from ..linalg.csr import count_pairs

# In standard deviations. It is so high that chance picks none among thousands of
# relations, which would let the columns predict random labels.
_SIGNIFICANT = 8


def choose_relations(
    graph: Graph, rows: np.ndarray, labels: sparse.csr_array
) -> dict[Hashable, list[Hashable]]:
    """Return the relations to keep apart, each with those that lead the labels to it.

    If there are too many, those along which the `labels` of `rows` clearly agree come
    first, then those that touch the most labelled nodes.
    """
    names = graph.relations
    if len(names) < 2:
        return {}
    events = graph.events
    # Each edge is listed from both of its ends.
    relations = np.tile(np.asarray(events.relations), 2)
    nodes = np.append(events.sources, events.targets)
    neighbours = np.append(events.targets, events.sources)
    touches = count_pairs(relations, nodes, (len(names), len(graph))).sign()

    chosen = np.arange(len(names))
    if len(names) > MAX_GROUPS:
        # A star is a node together with its neighbours in one relation.
        keys = pair_keys(relations, nodes, len(graph))
        keys, stars = np.unique(keys, return_inverse=True)
        shape = len(keys), len(graph)
        members = count_pairs(np.tile(stars, 2), np.append(nodes, neighbours), shape)
        agreement = _agreement(members.sign()[:, rows], keys // len(graph), labels)
        # A share is at most 1, so it ranks below any significant agreement.
        share_touched = touches[:, rows].mean(axis=1)
        scores = np.where(agreement > _SIGNIFICANT, agreement, share_touched)
        best = rank_relations(graph, scores)[:MAX_GROUPS]
        chosen = np.sort([names.index(name) for name in best])

    chains = _chains(touches[chosen], rows)
    return {
        names[code]: [names[other] for other in chosen[chain]]
        for code, chain in zip(chosen, chains, strict=True)
    }


def _agreement(
    members: sparse.csr_array, relations: np.ndarray, labels: sparse.csr_array
) -> np.ndarray:
    """Return for each relation a z-score of how alike the labels in its stars are.

    `members` marks the labelled nodes of each star, and `relations` has its relation.
    """
    members, labels = members.astype(float), labels.astype(float)
    mean, squares = labels.mean(axis=0), labels.power(2)
    sizes, sums = members.sum(axis=1), members @ labels
    # This sums the products of centred labels over the pairs in each star, but keeps
    # the labels sparse.
    products = sums.power(2).sum(axis=1) - members @ squares.sum(axis=1)
    products -= (sizes - 1) * (2 * sums @ mean - sizes * (mean @ mean))
    variances = squares.mean(axis=0) - mean**2
    deviations = np.sqrt(2 * sizes * (sizes - 1) * (variances @ variances))

    has_pairs = deviations > 0
    z_scores = np.divide(products, deviations, np.zeros(len(sizes)), where=has_pairs)
    n_stars = np.bincount(relations, has_pairs)
    return np.bincount(relations, z_scores) / np.sqrt(n_stars.clip(1))


def _chains(touches: sparse.csr_array, rows: np.ndarray) -> list[list[int]]:
    """Return the shortest chain of relations from the labelled nodes to each one.

    So labelled authors reach venues through the relation that holds their papers.
    `touches` marks the nodes of each relation. The search is breadth-first.
    """
    shared_nodes = (touches @ touches.T).toarray()
    queue = np.flatnonzero(touches[:, rows].sum(axis=1)).tolist()
    chains: dict[int, list[int]] = {relation: [] for relation in queue}
    for relation in queue:
        for following in np.flatnonzero(shared_nodes[relation]).tolist():
            if following not in chains:
                chains[following] = [*chains[relation], relation]
                queue.append(following)
    return [chains.get(relation, []) for relation in range(len(shared_nodes))]
