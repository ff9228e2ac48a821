import networkx as nx
import numpy as np
import pytest

from skgraphembed import ProNE
from skgraphembed.similarity.prone import propagate
from tests.helpers import planted_blocks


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
    similarity = np.log(np.where(dense > 0, steps / (2 * noise / noise.sum()), 1))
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
    looped = matrix.toarray() / matrix.data.mean() + np.eye(60)
    values, vectors = np.linalg.eig(np.eye(60) - looped / looped.sum(axis=1)[:, None])
    gains = np.exp(-0.5 * ((values - 0.2) ** 2 / 2 - 1))
    expected = looped @ (vectors * (1 - gains)) @ np.linalg.inv(vectors)
    assert np.allclose(
        propagate(matrix, np.eye(60, dtype=np.float32)), expected, atol=1e-3
    )


@pytest.mark.parametrize(
    "change",
    [{"negative": 2}, {"ns_exponent": 0}, {"propagate": False}, {"normalize": False}],
)
def test_each_parameter_changes_the_result(change):
    one, other = (
        ProNE(n_components=8, **p).fit_transform(weighted(False)) for p in ({}, change)
    )
    assert abs(one - other).max() > 1e-2
