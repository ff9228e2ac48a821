"""What every encoder that is a function promises."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union

from skgraphembed import (
    AttributeEmbedding,
    Graph,
    LinkRecommender,
    ProNE,
    RoleEmbedding,
    clear_cache,
)
from skgraphembed.embedding.growing import GrowingGraph
from tests.helpers import planted_blocks
from tests.nodes.attributes.planted import documents

pytestmark = pytest.mark.parametrize("method", [AttributeEmbedding, RoleEmbedding])

MATRIX, BLOCKS = planted_blocks(240)
GRAPH = Graph(MATRIX).with_attributes(documents(BLOCKS))
EARLY = GRAPH.take(np.arange(200))


def random_graph(n_nodes, seed, directed=False, first=0):
    rng = np.random.default_rng(seed)
    edges = first + rng.integers(n_nodes, size=(3 * n_nodes, 2))
    weights, nodes = rng.uniform(1, 5, len(edges)), first + np.arange(n_nodes)
    graph = Graph.from_edges(edges, weights, directed, nodes)
    return graph.with_attributes(rng.normal(size=(n_nodes, 5)))


@pytest.mark.parametrize("directed", [False, True])
def test_a_vector_depends_only_on_its_own_component(method, directed):
    graph = random_graph(60, 0, directed)
    model = method().fit(graph)
    order = np.random.default_rng(0).permutation(60)
    both = Graph.join([random_graph(500, 1, directed, first=60), graph.take(order)])
    assert np.allclose(model.transform(both)[500:], model.embedding_[order], atol=1e-4)
    assert len(model.nodes_) == 60


def test_a_graph_is_encoded_whatever_its_ids(method):
    model, other = method().fit(random_graph(60, 0)), random_graph(60, 1)
    renamed = random_graph(60, 1, first=1000)
    assert np.array_equal(model.transform(other), model.transform(renamed))
    assert not np.allclose(model.transform(other), model.embedding_, atol=0.1)
    frame = model.set_output(transform="pandas").transform(renamed)
    assert frame.index.tolist() == renamed.nodes.tolist()
    assert frame.columns.tolist() == model.get_feature_names_out().tolist()


@pytest.mark.parametrize("directed", [False, True])
def test_extend_comes_close_to_encoding_the_grown_graph(method, directed):
    graph = random_graph(300, 0, directed)
    model = method().fit(graph.take(np.arange(290)))
    before, expected = model.embedding_.copy(), model.transform(graph)[290:]
    placed = model.extend(graph).transform(np.arange(290, 300))
    assert np.array_equal(model.embedding_[:290], before)
    assert np.linalg.norm(placed - expected) < 0.35 * np.linalg.norm(expected)


def test_extend_encodes_a_separate_component_exactly(method):
    model, new = method().fit(random_graph(60, 0)), random_graph(30, 1, first=60)
    expected = model.transform(new)
    assert np.allclose(model.extend(new).transform(new.nodes), expected, atol=1e-4)


def test_extend_never_joins_the_whole_graph(method, monkeypatch):
    model = method().fit(GRAPH)
    monkeypatch.setattr(
        GrowingGraph, "whole", property(lambda _: pytest.fail("joined"))
    )
    assert model.extend([(240, 0), (241, 240)]).transform([240, 241]).any(axis=1).all()


def test_a_stored_model_encodes_and_extends_alike(method):
    model = method().fit(EARLY)
    stored = pickle.dumps(model)
    assert b"skgraphembed.nodes" not in stored
    assert b"sklearn.pre" not in stored
    loaded = pickle.loads(stored)
    assert np.array_equal(loaded.transform(GRAPH), model.transform(GRAPH))
    assert np.array_equal(*(m.extend(GRAPH).embedding_ for m in (loaded, model)))


def test_new_graphs_and_nodes_follow_align_to(method):
    goal = method(n_components=8).fit(EARLY)
    goal.embedding_ = -goal.embedding_
    model = method(n_components=8).fit(EARLY)
    encoded = model.transform(GRAPH)
    placed = method(n_components=8).fit(EARLY).extend(GRAPH).embedding_
    model.align_to(goal)
    assert np.allclose(model.transform(GRAPH), -encoded, atol=1e-2)
    assert np.allclose(model.extend(GRAPH).embedding_, -placed, atol=1e-2)


def test_threads_change_nothing(method):
    graph = random_graph(5000, 0)
    one = method().fit_transform(graph)
    clear_cache()
    assert np.array_equal(method(n_jobs=2).fit_transform(graph), one)


def test_in_a_search_beside_a_table(method):
    both = make_union(method(graph=GRAPH), ProNE(graph=GRAPH, n_components=8))
    grid = {f"featureunion__{method.__name__.lower()}__reach": [0, 2]}
    search = GridSearchCV(make_pipeline(both, LogisticRegression()), grid, cv=2)
    scores = search.fit(np.arange(240), BLOCKS).cv_results_["mean_test_score"]
    assert scores.max() > 0.9


def test_as_the_embedder_of_a_recommender(method):
    suggested = LinkRecommender(method()).fit(GRAPH).top_k(range(240), k=3)
    assert np.mean(BLOCKS[suggested] == BLOCKS[:, None]) > 0.7


def test_the_decoder_learns_that_unlike_nodes_link(method):
    hubs = nx.complete_bipartite_graph(10, 90)
    hubs.remove_edges_from((leaf % 10, leaf) for leaf in range(10, 100))
    table = pd.DataFrame({"kind": ["hub"] * 10 + ["leaf"] * 90})
    model = method().fit(Graph.from_networkx(hubs).with_attributes(table))
    assert model.top_k([13], k=1, candidates=range(100)) == [[3]]
    assert model.decode([(13, 3)]) > model.decode([(13, 14)]) + 1


def test_a_fit_without_edges_still_takes_a_graph_with_some(method):
    model = method().fit(GRAPH.with_adjacency(sparse.csr_array(MATRIX.shape)))
    assert len(np.unique(model.transform(GRAPH), axis=0)) > 200


def test_most_similar_looks_beyond_a_component_with_two_sides(method):
    grids = nx.disjoint_union(nx.grid_2d_graph(5, 5), nx.grid_2d_graph(5, 5))
    graph = Graph.from_networkx(grids).with_attributes(np.arange(50) % 25)
    model = method(n_components=8).fit(graph)
    [similar] = model.most_similar([12], k=50)
    assert similar[0] == 37


def test_columns_that_stay_zero_cost_the_decoder_nothing(method):
    wide, enough = (method(n_components=n).fit(GRAPH) for n in (3000, 600))
    assert len(wide._result.decoder.weights) < 600
    pairs = np.argwhere(MATRIX.toarray())[:50]
    assert np.allclose(wide.decode(pairs), enough.decode(pairs), atol=1e-2)
    assert wide.top_k([0], k=3) == enough.top_k([0], k=3)
