"""Row numbers above 70,000, where the product of two no longer fits in 32 bits."""

import numpy as np
import pytest
from scipy import sparse

import skgraphembed as sk
from tests.estimators.cases import LOCAL_ESTIMATORS, N_NODES, case, network, same
from tests.helpers import TABLES, accuracy

FIRST_ROW = 70_000
#: These draw on all nodes, or at random for each, so other nodes move their answers.
GLOBAL = [
    sk.EdgeFeatures,
    sk.LinkRecommender,
    sk.NeighborLabels,
    sk.NodeClassifier,
    sk.NodeRegressor,
    sk.RoleEmbedding,
    sk.TriplePredictor,  # which tests/triples has at large row numbers
]


def fitted(estimator, first_row):
    model, data, ask, later = case(estimator, first_row=first_row)
    return model.fit(*data), ask, later


@pytest.mark.parametrize(
    "estimator", [each for each in LOCAL_ESTIMATORS if each not in GLOBAL]
)
def test_answers_do_not_depend_on_the_row_numbers(estimator):
    (small, ask_small, later), (large, ask_large, _) = (
        fitted(estimator, first_row) for first_row in (0, FIRST_ROW)
    )
    assert same(ask_large(large), ask_small(small), 1e-3)
    if later is not None:
        assert same(
            ask_large(large.extend(later)), ask_small(small.extend(later)), 1e-3
        )


def test_roles_do_not_depend_on_the_row_numbers():
    matrix = network()[0].adjacency
    copies = sparse.block_diag([matrix] * (2 + FIRST_ROW // N_NODES))
    vectors = sk.RoleEmbedding(n_components=8).fit_transform(copies)
    assert np.allclose(vectors[-N_NODES:], vectors[:N_NODES], atol=1e-3)
    assert vectors[:N_NODES].std(axis=0).max() > 0.1


def test_neighbor_labels_are_as_good_at_large_row_numbers():
    blocks, ids = network()[1], np.arange(N_NODES)
    for first_row in (0, FIRST_ROW):
        model = fitted(sk.NeighborLabels, first_row)[0]
        assert accuracy(model.transform(ids), blocks) > 0.9  # chance: 0.25


def test_a_classifier_is_as_good_at_large_row_numbers():
    blocks, ids = network()[1], np.arange(N_NODES)
    small, large = (fitted(sk.NodeClassifier, first)[0] for first in (0, FIRST_ROW))
    assert np.mean(large.predict(ids) == small.predict(ids)) > 0.9
    assert large.score(ids, blocks) > 0.9
    friends = [(N_NODES, node) for node in ids[blocks == 2][:5]]
    assert large.extend(friends).predict([N_NODES]) == [2]


def test_a_regressor_is_as_good_at_large_row_numbers():
    blocks, ids = network()[1], np.arange(N_NODES)
    for first_row in (0, FIRST_ROW):
        assert fitted(sk.NodeRegressor, first_row)[0].score(ids, blocks) > 0.7


def test_a_recommender_is_as_good_at_large_row_numbers():
    graph, blocks = network()
    for first_row in (0, FIRST_ROW):
        model = fitted(sk.LinkRecommender, first_row)[0].extend([(0, 1), (2, 3)])
        suggested = np.array(model.top_k(np.arange(N_NODES), k=3))
        assert np.mean(blocks[suggested] == blocks[:, None]) > 0.8  # chance: 0.25
        assert not graph.adjacency[np.arange(N_NODES)[:, None], suggested].nnz


@pytest.fixture(scope="module")
def two_large_communities():
    """Return a connected graph, for the methods that set lone nodes aside."""
    n_nodes, rng = FIRST_ROW + 2000, np.random.default_rng(0)
    sources = np.arange(n_nodes).repeat(3)
    crosses = rng.random(len(sources)) < 0.01
    targets = (
        2 * rng.integers(n_nodes // 2, size=len(sources)) + (sources + crosses) % 2
    )
    edges = np.column_stack([sources, targets])
    return sk.Graph.from_edges(edges, nodes=np.arange(n_nodes))


@pytest.mark.parametrize("method", TABLES)
def test_communities_are_found_at_large_row_numbers(method, two_large_communities):
    graph, ids = two_large_communities, np.arange(FIRST_ROW, FIRST_ROW + 2000)
    biases = {"p": 0.5, "q": 2} if method is sk.Node2Vec else {}
    model = method(n_components=8, **biases).fit(graph)
    assert accuracy(model.transform(ids), ids % 2) > 0.8  # chance: 0.5
    suggested = np.array(model.top_k(ids[:20], k=50))
    assert not graph.adjacency[ids[:20, None], suggested].nnz


def test_edge_features_tell_communities_at_large_row_numbers(two_large_communities):
    rows = two_large_communities.edges[["source", "target"]]
    features = sk.EdgeFeatures(sk.ProNE(n_components=8)).fit(rows)
    assert accuracy(features.transform(rows[-500:]), rows["source"][-500:] % 2) > 0.8
