"""A small relation that tells the class is not drowned by large ones of noise."""

import pickle

import numpy as np
import pytest

from skgraphembed import AttributeEmbedding, Graph
from tests.nodes.attributes.planted import documents, held_out

N = 1200
CLASSES = np.arange(N) % 4
WORDS = documents(CLASSES, telling=0.08)
NUMBERS = np.random.default_rng(0).normal(np.eye(4)[CLASSES])


def planted(n_noise_relations=1, directed=False):
    """Return a graph with edges within classes, and ten times as many at random."""
    rng = np.random.default_rng(0)
    telling = 4 * rng.integers(N // 4, size=(3 * N, 2)) + rng.integers(
        4, size=(3 * N, 1)
    )
    noise = rng.integers(N, size=(30 * N, 2))
    relation = np.r_[[-1] * len(telling), rng.integers(n_noise_relations, size=30 * N)]
    edges = np.vstack([telling, noise])
    return Graph.from_edges(edges, None, directed, range(N), relation=relation)


@pytest.mark.parametrize("table", [WORDS, NUMBERS])
@pytest.mark.parametrize("n_noise, directed", [(1, False), (1, True), (200, False)])
def test_the_telling_relation_is_found(table, n_noise, directed):
    graph = planted(n_noise, directed).with_attributes(table)
    merged = Graph(graph.adjacency).with_attributes(table)
    model = AttributeEmbedding().fit(graph)
    assert held_out(model.embedding_, CLASSES) > 0.88
    assert held_out(AttributeEmbedding().fit_transform(merged), CLASSES) < 0.7


def test_relations_that_types_imply_are_kept_apart():
    rng, papers = np.random.default_rng(0), np.arange(N).repeat(3)
    authors = 4 * rng.integers(100, size=3 * N) + CLASSES[papers]
    terms = papers.repeat(10), rng.integers(400, size=30 * N)
    wrote = Graph.from_edges(np.c_[papers, authors], types=("paper", "author"))
    uses = Graph.from_edges(np.column_stack(terms), types=("paper", "term"))
    graph = Graph.join([wrote, uses]).with_attributes(WORDS, node_type="paper")
    model = AttributeEmbedding().fit(graph)
    assert held_out(model.embedding_, CLASSES) > 0.95
    turned = Graph.join([uses, wrote]).with_attributes(WORDS, node_type="paper")
    assert np.allclose(model.transform(turned)[:N], model.embedding_[:N], atol=1e-3)


def test_a_classifier_can_tell_the_neighbours_of_two_relations_apart():
    rng = np.random.default_rng(0)
    edges, values = rng.integers(N, size=(6 * N, 2)), rng.normal(size=N)
    graph = Graph.from_edges(edges, nodes=range(N), relation=["likes", "hates"] * 3 * N)
    likes, hates = (graph.select(name).adjacency for name in graph.relations)
    vectors = AttributeEmbedding().fit_transform(graph.with_attributes(values))
    assert held_out(vectors, (likes - hates) @ values > 0) > 0.85


@pytest.mark.parametrize("directed", [False, True])
def test_later_nodes_keep_their_relations_apart(directed):
    graph = planted(20, directed).with_attributes(NUMBERS)
    model = AttributeEmbedding().fit(graph.take(np.arange(N - 20)))
    model, expected = pickle.loads(pickle.dumps(model)), model.transform(graph)[-20:]
    model.extend(graph.take(np.arange(N - 10))).extend(graph)
    error = np.linalg.norm(model.embedding_[-20:] - expected)
    assert error < 0.1 * np.linalg.norm(expected)

    model.extend(Graph.from_edges([(N, 0)], directed=directed, relation="unseen"))
    assert model.transform([N]).any()
    with pytest.raises(ValueError, match="relation="):
        model.extend([(N + 1, 0)])
