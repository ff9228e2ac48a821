"""Every table method, with its defaults, on groups planted in graphs of many shapes."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import skgraphembed
from skgraphembed import Graph, LinkFeatures, make_link_dataset

METHODS = [
    "Node2Vec",
    "DeepWalk",
    "LINE",
    "ProNE",
    "NetMF",
    "GraRep",
    "HOPE",
    "GraphFactorization",
    "LaplacianEigenmaps",
]
N_GROUPS = 5


def planted(rng, sources, targets, degree, odds=None):
    """Draw arcs from `sources` to `targets`; node i is in group i % N_GROUPS."""
    size = int(degree * len(sources))
    tails = rng.choice(sources, size)
    homes = np.where(rng.random(size) < 0.9, tails, rng.integers(N_GROUPS, size=size))
    return tails, rng.choice(targets[::N_GROUPS], size, p=odds) + homes % N_GROUPS


def as_matrix(n, *parts):
    tails, heads = np.hstack(parts)
    arcs = sparse.csr_array((np.ones(len(tails)), (tails, heads)), (n, n))
    return (arcs - sparse.diags_array(arcs.diagonal()) > 0).astype(float)


def both_ways(arcs):
    return arcs.maximum(arcs.T)


def users_to_items(rng, nodes):
    items, users = np.split(nodes, [len(nodes) // 4])
    return as_matrix(len(nodes), planted(rng, users, items, 8))


def two_sided(rng, nodes):
    return both_ways(users_to_items(rng, nodes))


def directed(rng, nodes):
    return as_matrix(len(nodes), planted(rng, nodes, nodes, 5))


def citations(rng, nodes):
    return sparse.tril(both_ways(directed(rng, nodes)), format="csr")


def heavy_tailed_weights(rng, nodes):
    arcs = citations(rng, nodes)
    arcs.data = 10 ** rng.uniform(-2, 9, arcs.nnz)
    return both_ways(arcs)


def unequal_components(rng, nodes, bridges=0):
    thick, thin = np.split(nodes, 2)
    parts = planted(rng, thick, thick, 40), planted(rng, thin, thin, 4)
    return both_ways(as_matrix(len(nodes), *parts, (thick[:bridges], thin[:bridges])))


def core_and_fringe(rng, nodes):
    return unequal_components(rng, nodes, bridges=5)


def hubs(rng, nodes):
    odds = 1 / np.arange(1, len(nodes) // N_GROUPS + 1)
    followers = planted(rng, nodes, nodes, 5, odds / odds.sum())
    return both_ways(as_matrix(len(nodes), followers, (nodes, 0 * nodes)))


def dense_similarities(rng, nodes):
    points = rng.normal(size=(len(nodes), 20)) + 4 * np.eye(20)[nodes % N_GROUPS]
    return sparse.csr_array(np.exp(np.corrcoef(points)) * (nodes != nodes[:, None]))


def long_and_thin(rng, nodes):
    line = np.argsort(nodes % N_GROUPS, kind="stable")
    return both_ways(as_matrix(len(nodes), *[(line[k:], line[:-k]) for k in (1, 2, 3)]))


def directed_tree(rng, nodes):
    children = nodes[1:]
    parents = children // N_GROUPS // 3 * N_GROUPS + children % N_GROUPS
    return as_matrix(len(nodes), (np.where(parents < children, parents, 0), children))


# Above 500 nodes the solvers iterate, and 128 columns no longer hold the whole graph.
SIZES = {
    two_sided: 600,
    users_to_items: 400,
    directed: 400,
    citations: 600,
    heavy_tailed_weights: 1600,
    unequal_components: 1600,
    core_and_fringe: 1600,
    hubs: 600,
    dense_similarities: 300,
    long_and_thin: 800,
    directed_tree: 400,
}
WITHOUT_LINKS = dense_similarities, directed_tree  # no pair to add, or edge to hide


@cache
def dataset(shape):
    """Return a graph, each node's group, and pairs with whether they were edges."""
    nodes = np.arange(SIZES[shape])
    graph, groups = Graph(shape(np.random.default_rng(0), nodes)), nodes % N_GROUPS
    if shape in (unequal_components, core_and_fringe):
        groups += N_GROUPS * (nodes >= len(nodes) / 2)
    if shape in WITHOUT_LINKS:
        return graph, groups, None, None
    train, pairs, y = make_link_dataset(graph, test_size=0.15)
    # The false pairs have the same ends as the true ones, so degrees tell nothing.
    hidden = pairs[y == 1].astype(int)
    hidden = hidden if graph.directed else np.sort(hidden, axis=1)
    false = np.column_stack([hidden[:, 0], np.roll(hidden[:, 1], 1)])
    y = np.repeat([1, 0], len(hidden))
    return train, groups, np.vstack([hidden, false]), y


def halves(X, y):
    train, test = np.array_split(np.random.default_rng(0).permutation(len(y)), 2)
    return LogisticRegression(max_iter=300).fit(X[train], y[train]), X[test], y[test]


def scores(name, shape):
    """Return the accuracy on the groups, and the AUC on the hidden edges if any."""
    graph, groups, pairs, y = dataset(shape)
    embedder, auc = getattr(skgraphembed, name)(graph=graph), None
    if pairs is not None:
        model, X, y = halves(LinkFeatures(embedder).fit_transform(pairs, y), y)
        auc = roc_auc_score(y, model.predict_proba(X)[:, 1].round(2))
    model, X, groups = halves(embedder.fit().embedding_, groups)  # the fit is reused
    return model.score(X, groups), auc


@pytest.mark.parametrize("shape", SIZES, ids=lambda shape: shape.__name__)
@pytest.mark.parametrize("name", METHODS)
def test_default_features_find_groups_and_links(name, shape):
    accuracy, auc = scores(name, shape)
    assert accuracy > 0.75  # chance is 0.2 or less
    assert auc is None or auc > 0.65
