"""The solvers' accuracy, and their choice."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

from skgraphembed import (
    HOPE,
    GraphFactorization,
    GraRep,
    LaplacianEigenmaps,
    clear_cache,
)
from skgraphembed.linalg import arpack, solvers
from tests.helpers import accuracy, planted_blocks


def degrees_off(A, **settings):
    """Return the widest angle between eigenmaps and the exact subspace."""
    Z = LaplacianEigenmaps(normalize=False, **settings).fit_transform(A)
    roots = np.sqrt(A.sum(axis=1))[:, None]
    N = sparse.csr_array(A / roots / roots.T)
    _, exact = eigsh(
        N, Z.shape[1] + 1, which="LA", tol=1e-7, v0=np.cos(np.arange(len(roots)))
    )
    return np.degrees(linalg.subspace_angles(roots * Z, exact[:, :-1])[0])


def test_default_eigenmaps_span_the_exact_subspace():
    ends = np.random.default_rng(0).integers(4000, size=(2, 20_000))
    A = sparse.csr_array((np.ones(20_000), tuple(ends))) + sparse.eye_array(4000, k=1)
    assert degrees_off(A + A.T) < 0.5


def test_tol_tightens_the_block_solver():
    A, _ = planted_blocks(1000, inside=12)
    options = {"n_components": 16, "solver": "block"}
    assert degrees_off(A, tol=1e-6, **options) < 0.05 < degrees_off(A, **options)


@pytest.mark.parametrize("solver", ["arpack", "block"])
@pytest.mark.parametrize(
    "G",
    [
        nx.grid_2d_graph(30, 30, periodic=True),
        nx.balanced_tree(3, 6),
        nx.disjoint_union_all([nx.karate_club_graph()] * 25),
        nx.hypercube_graph(10),
    ],
    ids=["torus", "tree", "copies", "hypercube"],
)
def test_every_copy_of_an_eigenvalue_is_found(G, solver):
    A = nx.to_numpy_array(G)
    model = GraphFactorization(n_components=32, alpha=0, solver=solver, normalize=False)
    Z = model.fit_transform(A)
    assert_allclose((Z**2).sum(axis=0), linalg.eigvalsh(A)[::-1][:32], rtol=0.002)


@pytest.mark.parametrize("method", [GraphFactorization, HOPE, GraRep])
@pytest.mark.parametrize(
    "G",
    [nx.star_graph(700), nx.complete_bipartite_graph(5, 600)],
    ids=["star", "two sides"],
)
def test_arpack_repeats_itself_where_it_runs_out_of_directions(G, method):
    model = method(n_components=8, solver="arpack")
    first = model.fit_transform(G)
    clear_cache()
    assert np.array_equal(model.fit_transform(G), first)


def test_auto_takes_blocks_only_for_the_laplacian_of_a_large_graph(monkeypatch):
    A, _ = planted_blocks(600)

    def fit(solver, **settings):
        return LaplacianEigenmaps(
            n_components=8, solver=solver, **settings
        ).fit_transform(A)

    assert np.array_equal(fit("auto"), fit("arpack"))
    assert not np.array_equal(fit("auto"), fit("block"))
    monkeypatch.setattr(solvers, "LARGE_GRAPH", 599)
    assert np.array_equal(fit("auto", random_state=1), fit("block", random_state=1))
    ours, scipys = (
        GraRep(n_components=8, solver=s, tol=0.02) for s in ("auto", "arpack")
    )
    assert np.array_equal(ours.fit_transform(A), scipys.fit_transform(A))


def test_only_auto_goes_on_when_arpack_fails(monkeypatch):
    A, blocks = planted_blocks(2000)
    monkeypatch.setattr(arpack, "_MAX_RESTARTS", 1)
    with pytest.raises(RuntimeError, match="ARPACK did not converge"):
        LaplacianEigenmaps(n_components=8, solver="arpack").fit(A)
    assert accuracy(LaplacianEigenmaps(n_components=8).fit_transform(A), blocks) > 0.95
