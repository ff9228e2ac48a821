"""Each method against dense linear algebra on the matrix of its paper."""

import numpy as np
import pytest
from numpy.linalg import inv, matrix_power, norm
from numpy.testing import assert_allclose
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import aslinearoperator

from skgraphembed import HOPE, GraphFactorization, GraRep, LaplacianEigenmaps, NetMF
from skgraphembed.linalg import laplacian

pytestmark = pytest.mark.usefixtures("every_solver")
K = 12


def is_symmetric(A):
    return np.allclose(A, A.T)


def undirected(A):
    return A if is_symmetric(A) else A + A.T - np.diag(A.diagonal())


def transitions(A):
    return A / np.maximum(A.sum(axis=1, keepdims=True), 1e-300)


def decoded(model):
    n = len(model.nodes_)
    return model.decode(np.indices((n, n)).reshape(2, -1).T).reshape(n, n)


def assert_best_of_rank(found, S, rank):
    values = linalg.svdvals(S)
    assert_allclose(linalg.svdvals(found)[:rank], values[:rank], rtol=0.01)
    assert norm(S - found) == pytest.approx(norm(values[rank:]), rel=0.002)


@pytest.mark.parametrize("max_fill", [0, 1000], ids=["filtered", "inverted"])
@pytest.mark.parametrize("kind", ["normalized", "unnormalized"])
def test_eigenmaps(A, kind, max_fill, monkeypatch):
    monkeypatch.setattr(laplacian, "_MAX_FILL", max_fill)
    model = LaplacianEigenmaps(n_components=K, laplacian=kind, normalize=False)
    Z = model.fit_transform(A)
    A = undirected(A)
    D = np.diag(A.sum(axis=1))
    M = D if kind == "normalized" else np.eye(len(A))
    values = linalg.eigvalsh(D - A, M)[connected_components(A)[0] :][:K]
    assert_allclose(np.diag(Z.T @ (D - A) @ Z), values, rtol=0.01)
    assert_allclose(Z.T @ M @ Z, np.eye(K), atol=1e-4)
    assert (A * decoded(model)).sum() / 2 == pytest.approx(values.sum(), rel=0.01)


@pytest.mark.parametrize("alpha", [0, 1.5])
def test_graph_factorization(A, alpha):
    model = GraphFactorization(n_components=K, alpha=alpha, normalize=False)
    Z = model.fit_transform(A)
    A = undirected(A)
    shrunk = linalg.eigvalsh(A)[::-1][:K] - alpha / 2
    assert_allclose(norm(Z, axis=0) ** 2, shrunk, rtol=0.01)
    loss = norm(A - decoded(model)) ** 2 + alpha * norm(Z) ** 2
    assert loss == pytest.approx(norm(A) ** 2 - norm(shrunk) ** 2, rel=0.002)


@pytest.mark.parametrize("negative", [1, 2])
def test_grarep(A, negative):
    model = GraRep(n_components=K + 2, n_steps=3, negative=negative, normalize=False)
    Z = model.fit_transform(A)
    contexts = model._result.decoder.target
    for step, part in enumerate(np.split(np.arange(K + 2), [5, 10]), 1):
        power = matrix_power(transitions(A), step)
        ratios = power / np.maximum(power.mean(axis=0), 1e-300) / negative
        S = np.log(np.maximum(ratios, 1))
        assert_best_of_rank(Z[:, part] @ contexts[:, part].T, S, len(part))
    assert_allclose(decoded(model), Z @ contexts.T, atol=1e-4)


@pytest.mark.parametrize(
    "name", ["katz", "rooted_pagerank", "common_neighbors", "adamic_adar"]
)
def test_hope(A, name):
    one = np.eye(len(A))
    beta = 0.7 / abs(linalg.eigvals(A)).max() if name == "katz" else 0.7
    S = {
        "katz": lambda: inv(one - beta * A) - one,
        "rooted_pagerank": lambda: (1 - beta) * inv(one - beta * transitions(A)),
        "common_neighbors": lambda: A @ A,
        "adamic_adar": lambda: A / (A + A.T).sum(axis=0) @ A,
    }[name]()
    model = HOPE(n_components=K, proximity=name, beta=beta, normalize=False).fit(A)
    symmetric = is_symmetric(A) and name != "rooted_pagerank"
    assert_best_of_rank(decoded(model), S, K if symmetric else K // 2)
    if not symmetric:
        source, target = np.hsplit(model.embedding_, 2)
        assert_allclose(source @ target.T, decoded(model), atol=1e-5 * S.max())


def test_hope_takes_half_the_largest_beta(A):
    S = inv(np.eye(len(A)) - 0.5 * A / abs(linalg.eigvals(A)).max()) - np.eye(len(A))
    found = decoded(HOPE(n_components=K).fit(A))
    assert_best_of_rank(found, S, K if is_symmetric(A) else K // 2)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, aslinearoperator])
def test_hope_on_own_matrix_with_lone_nodes(A, form):
    A = np.pad(A, (3, 0))
    S = A - 0.3 * A @ A
    found = decoded(HOPE(n_components=K, proximity=form(S)).fit(A))
    assert_best_of_rank(found, S, K if is_symmetric(A) else K // 2)


@pytest.mark.parametrize(("window", "negative"), [(1, 2), (3, 2), (None, 1)])
def test_netmf(A, window, negative):
    model = NetMF(n_components=K, window=window, negative=negative).fit(A)
    A, window = undirected(A), window or 10
    walks = sum(matrix_power(transitions(A), r + 1) for r in range(window))
    M = A.sum() / (negative * window) * walks / A.sum(axis=0)
    assert_best_of_rank(decoded(model), np.log(np.maximum(M, 1)), K)


@pytest.mark.parametrize("A", ["weighted", "directed"], indirect=True)
def test_netmf_from_few_eigenpairs(A):
    model = NetMF(n_components=K, rank=30).fit(A)
    A = undirected(A)
    values, vectors = (x[..., -31:] for x in linalg.eigh(A, np.diag(A.sum(axis=1))))
    M = A.sum() * vectors * sum(values**r for r in range(1, 11)) / 10 @ vectors.T
    assert_best_of_rank(decoded(model), np.log(np.maximum(M, 1)), K)
