"""Awkward graphs, each solved by every solver."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import ArpackNoConvergence

from skgraphembed.linalg import arpack, laplacian, solvers
from tests.helpers import planted_blocks


def _weighted():
    upper = sparse.triu(planted_blocks()[0]).toarray()
    upper *= np.random.default_rng(0).lognormal(1, 1, upper.shape)
    return upper + upper.T + np.diag(np.arange(200) % 7 == 0)


def _directed():
    arcs = planted_blocks(inside=12)[0].toarray()
    arcs *= np.random.default_rng(0).choice([0, 1, 3], arcs.shape)
    arcs[:5] = 0  # dead ends
    return arcs


def _disconnected():
    parts = [nx.cycle_graph(70), nx.cycle_graph(70), nx.karate_club_graph()]
    return nx.to_numpy_array(nx.disjoint_union_all(parts), weight=None)


GRAPHS = {
    "torus": lambda: nx.to_numpy_array(nx.grid_2d_graph(14, 14, periodic=True)),
    "tree": lambda: nx.to_numpy_array(nx.balanced_tree(3, 4)),
    "disconnected": _disconnected,
    "weighted": _weighted,
    "directed": _directed,
}


@pytest.fixture(params=GRAPHS)
def A(request):
    return GRAPHS[request.param]()


def _fail(*args, **options):
    raise ArpackNoConvergence("", [], [])


@pytest.fixture(params=["dense", "arpack", "block"])
def every_solver(request, monkeypatch):
    """Make "auto" take each solver in turn."""
    if request.param != "dense":
        for module in (solvers, laplacian):
            monkeypatch.setattr(module, "DENSE_LIMIT", 0)
    if request.param == "block":
        monkeypatch.setattr(arpack, "svds", _fail)
        monkeypatch.setattr(arpack, "eigsh", _fail)
