import networkx as nx
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from skgraphembed import Graph, RoleEmbedding
from skgraphembed.nodes import role_embedding


def n_distinct(vectors):
    near = np.linalg.norm(vectors[:, None] - vectors, axis=2) < 1e-4
    return len(np.unique(near, axis=0))


def houses_on_a_ring(n_houses, n_stray_edges=0, seed=0):
    """Return the graph, and each node's place: on the ring, or where in a house."""
    graph = nx.cycle_graph(2 * n_houses)
    places = [0, 1] * n_houses
    for house in range(n_houses):
        first = len(graph)
        graph.update(nx.relabel_nodes(nx.house_graph(), lambda v, k=first: v + k))
        graph.add_edge(2 * house, first + 4)
        places += [2, 2, 3, 3, 4]
    strays = np.random.default_rng(seed).integers(len(graph), size=(n_stray_edges, 2))
    graph.add_edges_from(strays.tolist())
    return graph, np.array(places)


def test_equal_positions_and_no_others_get_equal_vectors():
    graph, places = houses_on_a_ring(6)
    model = RoleEmbedding().fit(graph)
    assert n_distinct(model.embedding_) == 5
    larger, more_places = houses_on_a_ring(11)
    first = [np.argmax(places == place) for place in more_places]
    assert np.allclose(model.transform(larger), model.embedding_[first], atol=1e-5)


def test_a_classifier_carries_over_to_another_noisy_graph():
    graph, places = houses_on_a_ring(40, 20)
    model = RoleEmbedding().fit(graph)
    classifier = LogisticRegression().fit(model.embedding_, places)
    other, truth = houses_on_a_ring(70, 35, seed=1)
    assert classifier.score(model.transform(other), truth) > 0.8


def test_direction_counts():
    path = nx.path_graph(5, nx.DiGraph)
    assert n_distinct(RoleEmbedding().fit_transform(path)) == 5
    assert n_distinct(RoleEmbedding().fit_transform(path.to_undirected())) == 3
    mutual = nx.disjoint_union(*(nx.cycle_graph(n, nx.DiGraph) for n in (2, 9)))
    assert n_distinct(RoleEmbedding().fit_transform(mutual)) == 2


def test_weights_count():
    ring = Graph.from_edges(nx.cycle_graph(6).edges, [9, 1, 1, 1, 1, 1])
    assert n_distinct(RoleEmbedding().fit_transform(ring)) == 3


@pytest.mark.parametrize("reach, n_roles", [(0, 3), (1, 4), (2, 5), (3, 6)])
def test_reach_is_how_far_the_end_of_a_path_is_felt(reach, n_roles):
    vectors = RoleEmbedding(reach=reach).fit_transform(nx.path_graph(20))
    assert n_distinct(vectors) == n_roles


def test_lone_nodes_have_zeros_until_an_edge_comes():
    graph = nx.star_graph(6)
    graph.add_edge("lone", "lone")
    model = RoleEmbedding().fit(graph)
    assert not model.transform(["lone"]).any()
    assert model.extend([("lone", 0)]).most_similar(["lone"], k=1) != [[0]]
    assert np.allclose(*model.transform(["lone", 1]), atol=0.2)


def test_matrices_and_frames_are_new_graphs_too():
    model, other = RoleEmbedding().fit(nx.karate_club_graph()), nx.path_graph(7)
    for form in (nx.to_scipy_sparse_array(other), nx.to_pandas_edgelist(other)):
        assert np.array_equal(model.transform(form), model.transform(other))
    assert model.transform(nx.Graph()).shape == (0, 128)


def test_triangles_match_networkx(monkeypatch):
    monkeypatch.setattr(role_embedding, "_PATHS_PER_BLOCK", 100)
    graph = nx.powerlaw_cluster_graph(300, 5, 0.5, seed=0)
    counts = role_embedding.triangles(Graph.from_networkx(graph).adjacency)
    assert counts.tolist() == list(nx.triangles(graph).values())


def test_hubs_are_not_quadratic():
    rim = np.arange(2, 100_002)  # listing pairs of neighbours would take 10^10 steps
    edges = [[0, 1], *np.column_stack([np.repeat([0, 1], len(rim)), np.tile(rim, 2)])]
    counts = role_embedding.triangles(Graph.from_edges(np.array(edges)).adjacency)
    assert np.bincount(counts)[[1, len(rim)]].tolist() == [len(rim), 2]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("many_roles", [False, True])
def test_a_rare_role_is_told_apart(many_roles, seed):
    n, rng = 50_000, np.random.default_rng(0)  # more than are sampled
    evens, odds = 2 * rng.integers(n // 2, size=(2, 3 * n)) + [[0], [1]]
    bulk = np.c_[evens, odds] if many_roles else np.c_[np.arange(n), np.arange(n) % 999]
    shapes = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(4))
    graph = Graph.from_edges(np.vstack([shapes.edges, bulk + 7]))
    triangle, square = RoleEmbedding(random_state=seed).fit(graph).transform([0, 3])
    assert np.linalg.norm(triangle - square) > 0.1
