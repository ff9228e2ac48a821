"""A model in service: edges arrive in pieces, on many threads."""

import copy
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from skgraphembed import Graph, Node2Vec, ProNE
from tests.helpers import planted_blocks, tables_only

MATRIX, BLOCKS = planted_blocks(240)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_edges_in_any_pieces_place_nodes_as_one_call_does(directed, seed):
    rng = np.random.default_rng(seed)
    edges = np.column_stack([rng.integers(240, 280, 90), rng.integers(200, 280, 90)])
    edges = edges[np.unique(np.sort(edges), axis=0, return_index=True)[1]]
    edges = rng.permuted(rng.permutation(edges), axis=1)
    at_once, in_pieces = (
        ProNE(n_components=8).fit(Graph(MATRIX, directed=directed)) for _ in "ab"
    )
    learned = at_once.embedding_.copy()
    at_once.extend(edges)
    for piece in np.split(edges, np.sort(rng.integers(len(edges), size=40))):
        in_pieces.extend(piece.tolist())
    assert in_pieces.nodes_.tolist() == at_once.nodes_.tolist()
    assert (in_pieces.graph_.adjacency != at_once.graph_.adjacency).nnz == 0
    assert np.array_equal(in_pieces.embedding_[:240], learned)
    assert np.allclose(in_pieces.embedding_, at_once.embedding_, atol=1e-5)
    assert np.allclose(in_pieces.decode(edges), at_once.decode(edges), atol=1e-4)


@tables_only
def test_a_newcomer_follows_its_later_edges(method):
    model = method(n_components=16).fit(MATRIX)
    model.extend([("new", np.flatnonzero(BLOCKS == 0)[0])])
    model.extend([("new", node) for node in np.flatnonzero(BLOCKS == 3)[:30]])
    assert set(BLOCKS[model.most_similar(["new"], k=5)[0]]) == {3}


def test_threads_extend_and_read_without_loss():
    model = Node2Vec(n_components=8).fit(MATRIX)

    def serve(i):
        model.extend([(f"new{i}", i)])
        assert np.allclose(*model.transform([f"new{i}", i]), atol=1e-5)
        assert len(model.top_k([f"new{i}"], k=3)[0]) == 3
        return model.most_similar([f"new{i}"], k=1)[0][0]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(serve, range(100))) == list(range(100))
    finally:
        sys.setswitchinterval(interval)
    assert len(model.nodes_) == len(model.embedding_) == 340


@pytest.mark.parametrize("directed", [False, True])
def test_extend_allocates_nothing_the_size_of_the_graph(directed):
    n_nodes = 100_000
    ring = sparse.eye_array(n_nodes, k=1) + sparse.eye_array(n_nodes, k=2)
    graph = Graph(ring + ring.T, directed=directed)
    model = ProNE(n_components=2).fit(graph).extend([(-1, 0)])
    tracemalloc.start()
    for node in range(2, 12):
        model.extend([(-node, node), (-node, 1 - node)]).transform([-node])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 * n_nodes  # less than one column of a table


def test_copies_and_reused_fits_grow_apart():
    model = ProNE(n_components=4).fit(MATRIX).extend([("new", 0)])
    twin, before = copy.copy(model), model.transform(["new"])
    model.extend([("new", 1), ("later", 2)])
    assert np.array_equal(twin.transform(["new"]), before)
    assert len(twin.nodes_) == 241
    assert len(ProNE(n_components=4).fit(MATRIX).nodes_) == 240


def test_a_failed_extend_changes_nothing(monkeypatch):
    model = ProNE(n_components=4).fit(MATRIX)
    with monkeypatch.context() as patch:
        patch.setattr(ProNE, "_place", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            model.extend([("lost", 0)])
    assert model.extend([("new", 0)]).nodes_[240:].tolist() == ["new"]


def test_most_similar_ranks_by_cosine_and_keeps_neighbours():
    model = ProNE(n_components=8, normalize=False).fit(MATRIX)
    unit = model.embedding_ / np.linalg.norm(model.embedding_, axis=1, keepdims=True)
    cosines = unit[:20] @ unit.T - 9 * np.eye(20, 240)
    assert model.most_similar(range(20), k=4) == np.argsort(-cosines)[:, :4].tolist()


def test_users_are_offered_items_and_are_like_users():
    graph = nx.Graph(nx.bipartite.random_graph(60, 20, 0.2, seed=0).edges)
    model = ProNE(n_components=8).fit(graph)
    assert np.min(model.top_k([0, 1], k=5)) >= 60
    assert np.max(model.most_similar([0, 1], k=5)) < 60
    assert model.top_k([0], candidates=[1]) == [[1]]


def test_three_weighted_edges_are_not_taken_for_a_matrix():
    with pytest.raises(ValueError, match="Graph.from_dataframe"):
        ProNE(n_components=4).fit(MATRIX).extend(np.array([[240, 1, 2]] * 3))


def test_a_table_that_a_user_sets_stays_usable():
    model = ProNE(n_components=2).fit(MATRIX)
    model.embedding_ = [[1, 2]] * 240
    vectors = model.extend([("new", 0), ("new", 1)]).transform(["new"])
    assert vectors.dtype == np.float32
    assert np.allclose(vectors, [[1, 2]])
