"""Planted structure, awkward inputs and refusals."""

import tracemalloc
from functools import partial

import networkx as nx
import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from skgraphembed import (
    HOPE,
    Graph,
    GraphFactorization,
    GraRep,
    LaplacianEigenmaps,
    NetMF,
    ProNE,
)
from skgraphembed._utils import memory as limits
from skgraphembed.linalg import laplacian, subspace
from skgraphembed.nodes import graph_factorization, grarep, netmf
from tests.helpers import accuracy, planted_blocks

DEFAULTS = [LaplacianEigenmaps, GraphFactorization, GraRep, HOPE, NetMF]
VARIANTS = {method.__name__: method for method in DEFAULTS} | {
    "unnormalized": partial(LaplacianEigenmaps, laplacian="unnormalized"),
    "edges": partial(GraphFactorization, pairs="edges"),
    "pagerank": partial(HOPE, proximity="rooted_pagerank"),
    "neighbors": partial(HOPE, proximity="common_neighbors"),
    "adamic_adar": partial(HOPE, proximity="adamic_adar"),
    "one_step": partial(NetMF, window=1),
}
each_variant = pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)


def with_random_weights(A, decades):
    upper = sparse.triu(A, format="csr")
    upper.data = 10 ** np.random.default_rng(0).uniform(-decades, decades, upper.nnz)
    return upper + upper.T


@each_variant
def test_planted_blocks_are_recovered(variant):
    A, blocks = planted_blocks(600, inside=12)
    assert accuracy(variant(n_components=16).fit_transform(A), blocks) > 0.95


@each_variant
def test_unit_of_weights_and_threads_do_not_matter(variant, every_solver):
    A = with_random_weights(planted_blocks()[0], 0.5)
    Z = variant(n_components=8).fit_transform(A)
    assert_array_equal(Z, variant(n_components=8, n_jobs=2).fit_transform(A * 3e-7))


@each_variant
def test_weights_of_any_range(variant, every_solver):
    A = with_random_weights(planted_blocks()[0], 6)
    Z = variant(n_components=8).fit_transform(A)
    assert_allclose(norm(Z[np.argmax(A.sum(axis=1))]), 2, rtol=1e-5)
    assert Z.any(axis=0).all()


@each_variant
@pytest.mark.parametrize("width", [1, 128])
def test_tiny_graphs(variant, width):
    arcs = nx.DiGraph([(0, 1), (0, 2), (0, 3)])
    for G in nx.path_graph(2), nx.complete_graph(3), nx.star_graph(5), arcs:
        model = variant(n_components=width).fit(G)
        assert model.embedding_.shape == (len(G), width)
        assert np.isfinite(model.decode(list(G.edges))).all()
    # With loops and equal weights, nothing is likelier than chance.
    assert variant(n_components=width).fit_transform(np.ones((3, 3))).shape[1] == width


@pytest.mark.parametrize("method", DEFAULTS)
@pytest.mark.parametrize("bridge", [True, False])
def test_two_cliques_lie_apart(method, bridge):
    G = nx.barbell_graph(5, 0)
    G.remove_edges_from([] if bridge else [(4, 5)])
    Z = method().fit_transform(G)
    gaps = norm(Z[:, None] - Z, axis=2)
    assert gaps[:5, :5].sum() / 20 < 0.8 * gaps[:5, 5:].mean()


@pytest.mark.parametrize("method", DEFAULTS)
def test_large_star(method):
    assert method(n_components=4).fit_transform(nx.star_graph(12_000))[1:].any()


def test_large_star_has_rank_two():
    Z = HOPE(n_components=16).fit_transform(nx.star_graph(20_000))
    assert Z.any(axis=0).sum() == 2


def test_eigenmaps_of_a_long_chain_are_cosines():
    n = 20_000
    chain = sparse.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1])
    Z = LaplacianEigenmaps(n_components=3, normalize=False).fit_transform(chain)
    cosines = np.cos(np.outer(np.linspace(0, np.pi, n), [1, 2, 3]))
    assert_allclose(Z / Z[0], cosines, atol=0.02)


def test_unnormalized_eigenmaps_with_a_hub(monkeypatch):
    A = planted_blocks(600)[0].toarray()
    A[0, 1:] = A[1:, 0] = 1
    A[0, 1] = A[1, 0] = 5000
    L = np.diag(A.sum(axis=1)) - A
    model = LaplacianEigenmaps(n_components=8, laplacian="unnormalized")
    Z = model.set_params(normalize=False).fit_transform(A)
    assert_allclose(np.diag(Z.T @ L @ Z), linalg.eigvalsh(L)[1:9], rtol=0.01)
    monkeypatch.setattr(laplacian, "_STEPS_PER_ROUND", 1)
    monkeypatch.setattr(laplacian, "_MAX_ROUNDS", 1)
    with pytest.raises(RuntimeError, match="degrees are too uneven"):
        model.set_params(random_state=1).fit(A)


def test_minor_components_take_no_columns_and_rank_last():
    giant, _ = planted_blocks(400, across=4)
    path = nx.to_scipy_sparse_array(nx.path_graph(8))  # smoother than the blocks
    A = sparse.block_diag([path] * 300 + [giant])
    plain = LaplacianEigenmaps(n_components=8, normalize=False)
    alone = plain.fit_transform(giant)
    assert_allclose(plain.fit_transform(A)[-400:], alone, atol=1e-6)
    assert min(map(min, plain.top_k(range(2400, 2800), k=20))) >= 2400
    Z = LaplacianEigenmaps(n_components=8).fit_transform(A)[:2400].reshape(300, 8, 8)
    assert_allclose(Z[:, 0], Z[:, 7], atol=1e-6)
    assert len(np.unique(Z[:, 0].round(3), axis=0)) == 300


def test_eigenmaps_set_equal_components_apart():
    G = nx.disjoint_union_all([nx.complete_graph(12)] * 5)
    Z = LaplacianEigenmaps(n_components=8).fit_transform(G)
    found = KMeans(5, n_init=3, random_state=0).fit_predict(Z)
    assert adjusted_rand_score(found, np.arange(60) // 12) == 1


def test_one_heavy_edge_does_not_hide_the_rest(every_solver):
    A = planted_blocks()[0].toarray()
    A[0, 1] = A[1, 0] = 1e5
    Z = GraphFactorization(n_components=6, normalize=False).fit_transform(A)
    assert_allclose(norm(Z, axis=0) ** 2, linalg.eigvalsh(A)[::-1][:6], rtol=0.01)


def test_factorization_of_edges_lowers_its_own_loss():
    A = with_random_weights(planted_blocks()[0], 0.3).tocoo()

    def loss(pairs):
        model = GraphFactorization(n_components=8, pairs=pairs, alpha=0.1)
        Z = model.set_params(normalize=False).fit_transform(A)
        errors = A.data - model.decode(np.column_stack(A.coords))
        return norm(errors) ** 2 + 0.1 * norm(Z) ** 2

    assert loss("edges") < loss("all") / 10


def test_pruned_powers_keep_the_largest_entries(monkeypatch):
    A = with_random_weights(planted_blocks()[0], 0.3)

    def second_power():
        matrices = grarep._log_transition_powers(A, 1)
        return [next(matrices) for _ in range(2)][1].toarray()

    exact = second_power()
    monkeypatch.setattr(grarep, "_ENTRIES", 0)
    monkeypatch.setattr(grarep, "_SHORTEST_ROW", 30)
    monkeypatch.setattr(grarep, "_ENTRIES_PER_BLOCK", 2000)
    pruned = second_power()
    assert np.count_nonzero(pruned, axis=1).max() == 30
    assert (pruned[exact > np.sort(exact)[:, [-30]] + 1e-5] > 0).all()
    assert norm(pruned - exact) < 0.3 * norm(exact)


def test_netmf_from_landmarks_is_near_the_whole(monkeypatch):
    A, _ = planted_blocks(600)
    pairs = np.random.default_rng(0).integers(600, size=(5000, 2))
    whole = NetMF(n_components=4).fit(A).decode(pairs)
    monkeypatch.setattr(netmf, "_LANDMARKS", 300)
    found = NetMF(n_components=4, random_state=1).fit(A).decode(pairs)
    assert 0.001 < norm(found - whole) / norm(whole) < 0.25


def test_netmf_gives_minor_components_a_vector():
    pair = sparse.csr_array(1 - np.eye(2))
    A = sparse.block_diag([pair] * 20 + [planted_blocks()[0]])
    Z = NetMF(n_components=4).fit_transform(A)
    assert_allclose(Z[:40:2], Z[1:40:2], atol=1e-4)
    assert len(np.unique(Z[:40:2].round(3), axis=0)) == 20


def test_netmf_takes_one_step_among_hubs():
    A = planted_blocks(inside=14)[0].toarray()
    A[:2], A[:, :2] = 50, 50
    one_step = NetMF(n_components=4, window=1).fit_transform(A)
    assert_array_equal(NetMF(n_components=4).fit_transform(A), one_step)


@pytest.mark.parametrize("method", [HOPE, GraphFactorization])
@pytest.mark.parametrize("bridge", [0, 1])
def test_a_dense_part_does_not_hide_a_sparse_one(method, bridge):
    dense, _ = planted_blocks(600, inside=60)
    thin, blocks = planted_blocks(600, inside=6, seed=1)
    A = sparse.block_diag([dense, thin], format="lil")
    A[0, 600] = A[600, 0] = bridge
    Z = method(n_components=24).fit_transform(A)
    assert accuracy(Z[600:], blocks) > 0.8


@pytest.mark.parametrize(("method", "limit"), [(NetMF, 40), (GraRep, 140)])
def test_ranking_counts_the_degree_of_the_target(method, limit):
    rng = np.random.default_rng(0)
    odds = 1 / np.arange(1, 401) ** 0.7
    ends = rng.choice(400, (2, 2000), p=odds / odds.sum())
    A = (sparse.csr_array((np.ones(2000), tuple(ends)), (400, 400)) > 0).astype(float)
    model = method(n_components=8).fit(A.maximum(A.T))
    # Edges are drawn by degree alone, so the likeliest targets are the first of 400.
    assert np.median(np.concatenate(model.top_k(range(100, 200), k=5))) < limit


@pytest.mark.parametrize("method", [NetMF, GraRep, ProNE])
def test_top_k_finds_more_hidden_edges_than_the_decoder_alone(method):
    graph = nx.powerlaw_cluster_graph(900, 3, 0.9, seed=0)
    hidden = list(graph.edges)[::7]
    graph.remove_edges_from(hidden)
    model = method(n_components=16).fit(graph)
    sources, targets = np.array(hidden)[-200:].T[::-1]
    pairs = np.column_stack([np.repeat(sources, 900), np.tile(range(900), 200)])
    known = (nx.to_numpy_array(graph) + np.eye(900))[sources] > 0
    decoded = np.where(known, -np.inf, model.decode(pairs).reshape(200, 900))
    ours, alone = (
        sum(target in best for target, best in zip(targets, lists, strict=True))
        for lists in (model.top_k(sources, k=20), np.argsort(-decoded)[:, :20])
    )
    assert ours > 1.1 * alone


def test_netmf_leaves_out_an_eigenvalue_that_its_rank_splits():
    G = nx.balanced_tree(3, 5)  # its eigenvalues 27 to 80 are equal
    pairs = np.random.default_rng(0).integers(len(G), size=(500, 2))
    split, whole = (NetMF(rank=rank).fit(G).decode(pairs) for rank in (40, 60))
    assert_allclose(split, whole, atol=1e-3)


@pytest.mark.parametrize("loop", [0, 1e-6, 1])
def test_default_katz_stays_small_with_few_cycles(loop):
    A = np.triu(np.ones((150, 150)), 1)
    A[0, 0] = loop
    assert 0 < HOPE(n_components=8).fit(A).decode([(0, 149)])[0] < 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"beta": 0.25}, "diverges.*below 0.25"),
        ({"beta": 1, "proximity": "rooted_pagerank"}, "below 1"),
        ({"proximity": np.eye(4)}, "5 nodes"),
        ({"proximity": np.full((5, 5), np.nan)}, "finite"),
        ({"proximity": np.eye(5) * 1j}, "real"),
        ({"proximity": "jaccard"}, "one of 'katz'"),
    ],
)
def test_hope_names_what_is_wrong(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        HOPE(**settings).fit(nx.complete_graph(5))


def test_katz_that_would_overflow_is_refused(every_solver):
    with pytest.raises(ValueError, match="beta"):
        HOPE(n_components=4, beta=1).fit(np.triu(np.ones((200, 200)), 1))


def test_a_penalty_that_leaves_nothing_is_refused():
    with pytest.raises(ValueError, match="below 8"):
        GraphFactorization(alpha=9).fit(nx.complete_graph(5))


@pytest.mark.parametrize(
    ("module", "limit", "variant"),
    [
        (subspace, "_MAX_ROUNDS", "LaplacianEigenmaps"),
        (graph_factorization, "_MAX_STEPS", "edges"),
    ],
)
def test_no_convergence_is_an_error(module, limit, variant, monkeypatch):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(RuntimeError, match="did not converge"):
        VARIANTS[variant](n_components=8, solver="block").fit(planted_blocks(600)[0])


def test_a_solver_that_would_exceed_memory_is_refused(monkeypatch):
    # Enough for the tables, but not for the whole matrix that a small graph takes.
    monkeypatch.setattr(limits, "available_memory", lambda: 2_000_000)
    with pytest.raises(ValueError, match="GB of memory.*ProNE"):
        HOPE(n_components=8).fit(planted_blocks(400)[0])


@pytest.mark.parametrize(
    "method", [LaplacianEigenmaps, GraphFactorization, HOPE, ProNE]
)
def test_the_estimate_of_memory_is_near_the_peak(method):
    graph = Graph.from_networkx(nx.barabasi_albert_graph(12_000, 3, seed=0))
    model = method(n_components=48, random_state=None)
    tracemalloc.start()
    model.fit_transform(graph)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.6 * peak < model._peak_bytes(graph) < 1.6 * peak
