import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from skgraphembed import Graph, ProNE
from skgraphembed.nodes.prone import band_pass
from tests.helpers import accuracy, planted_blocks


def weighted(directed):
    matrix = planted_blocks(60)[0]
    matrix.data = np.random.default_rng(0).uniform(0.5, 3, matrix.nnz)
    return matrix if directed else matrix + matrix.T


GRAPHS = {
    "torus": nx.to_scipy_sparse_array(nx.grid_2d_graph(8, 8, periodic=True)),
    "tree": nx.to_scipy_sparse_array(nx.balanced_tree(3, 3)),
    "disconnected": nx.to_scipy_sparse_array(nx.caveman_graph(5, 6)),
    "weighted": weighted(False),
    "directed": weighted(True),
    "beyond the dense solver": planted_blocks(700, 8, inside=20)[0],
}


@pytest.mark.parametrize("name", GRAPHS)
def test_the_factors_are_the_best_of_their_rank(name):
    dense = GRAPHS[name].toarray()
    steps = dense / dense.sum(axis=1, keepdims=True)
    noise = steps.sum(axis=0) ** 0.5
    lift = steps / (noise / noise.sum())
    similarity = np.log(np.where(lift >= 1, lift / 2, 1))
    values = np.linalg.svd(similarity, compute_uv=False)
    options = {
        "negative": 2,
        "ns_exponent": 0.5,
        "propagate": False,
        "normalize": False,
    }
    model = ProNE(n_components=8, **options).fit(dense)
    assert (model.embedding_**2).sum(axis=0) == pytest.approx(values[:8], rel=0.01)
    error = model.decode(np.argwhere(dense >= 0)) - similarity.ravel()
    assert np.linalg.norm(error) < 1.01 * np.linalg.norm(values[8:])


def test_propagation_is_the_band_pass_filter():
    matrix = weighted(False)
    means = matrix.sum(axis=1) / np.diff(matrix.indptr)
    looped = matrix.toarray() / means[:, None] + np.eye(60)
    values, vectors = np.linalg.eig(np.eye(60) - looped / looped.sum(axis=1)[:, None])
    gains = np.exp(-0.5 * ((values - 0.2) ** 2 / 2 - 1))
    expected = looped @ (vectors * (1 - gains)) @ np.linalg.inv(vectors)
    filtered = band_pass(np.eye(60, dtype=np.float32), matrix)
    assert np.allclose(filtered, expected, atol=1e-3)


@pytest.mark.parametrize(
    "change",
    [{"negative": 2}, {"ns_exponent": 0}, {"propagate": False}, {"normalize": False}],
)
def test_each_parameter_changes_the_result(change):
    one, other = (
        ProNE(n_components=8, **p).fit_transform(weighted(False)) for p in ({}, change)
    )
    assert abs(one - other).max() > 1e-2


def test_without_normalize_the_table_is_the_authors():
    matrix = planted_blocks(60)[0]
    factor = ProNE(n_components=8, propagate=False).fit_transform(matrix)
    filtered = band_pass(factor.copy(), matrix)
    left, values, _ = np.linalg.svd(filtered, full_matrices=False)
    expected = left * np.sqrt(values)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    table = ProNE(n_components=8, normalize=False).fit_transform(matrix)
    assert np.allclose(table @ table.T, expected @ expected.T, atol=1e-4)


def test_where_walks_mix_fast_a_row_is_blended_with_those_two_steps_away():
    def unit(table):
        return table / np.linalg.norm(table, axis=1, keepdims=True)

    def centred(table):
        return unit(table - 0.999 * table.mean(axis=0))

    matrix = weighted(False)
    own = ProNE(n_components=32, normalize=False).fit_transform(matrix)
    steps = matrix.toarray() / matrix.sum(axis=1)[:, None]
    blend = 0.4 * centred(own) + centred(steps @ steps @ own)
    features = ProNE(n_components=32).fit_transform(matrix)
    assert np.allclose(features, 2 * unit(blend), atol=1e-4)


def test_communities_are_found_when_cliques_take_every_singular_vector():
    between, communities = planted_blocks(400, inside=4, across=0.2)
    rng, arcs = np.random.default_rng(0), sparse.triu(between, format="coo")
    ends = [8 * end + rng.integers(8, size=arcs.nnz) for end in arcs.coords]
    bridges = sparse.csr_array((arcs.data, ends), (3200, 3200))
    matrix = sparse.kron(sparse.eye_array(400), 1 - np.eye(8)) + bridges + bridges.T
    authors, ours = (
        accuracy(model.fit_transform(matrix), np.repeat(communities, 8))
        for model in (ProNE(n_components=32, normalize=n) for n in (False, True))
    )
    assert ours > authors + 0.05


@pytest.mark.parametrize("n_leaves", [5, 600])
@pytest.mark.parametrize("inwards", [False, True])
def test_every_node_of_a_star_of_arcs_has_features(n_leaves, inwards):
    star = nx.DiGraph((0, leaf + 1) for leaf in range(n_leaves))
    features = ProNE(n_components=4).fit_transform(star.reverse() if inwards else star)
    assert np.allclose(np.linalg.norm(features, axis=1), 2)


@pytest.mark.parametrize("kind", ["log-uniform", "one outlier"])
def test_groups_are_found_under_weights_of_many_magnitudes(kind):
    matrix, blocks = planted_blocks(2000, 10, inside=8, across=2)
    upper = sparse.triu(matrix, format="csr")
    if kind == "log-uniform":
        upper.data = 10 ** np.random.default_rng(0).uniform(-2, 9, upper.nnz)
    else:
        upper.data[0] = 1e12
    assert accuracy(ProNE().fit_transform(upper + upper.T), blocks) > 0.5


@pytest.mark.parametrize("directed", [False, True])
def test_groups_are_found_under_heavy_self_loops(directed):
    matrix, blocks = planted_blocks(400)
    graph = Graph(matrix + 1e4 * sparse.eye_array(400), directed=directed)
    assert accuracy(ProNE(n_components=8).fit_transform(graph), blocks) > 0.95


def test_a_hub_of_all_nodes_does_not_drown_the_other_columns():
    n_nodes = 60_000
    graph = nx.to_scipy_sparse_array(nx.wheel_graph(n_nodes))
    table = ProNE(n_components=8, normalize=False).fit_transform(graph)
    assert table.any(axis=0).all()
