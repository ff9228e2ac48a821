"""SciPy's solvers as they are, beside the two that `solver=` offers."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigsh, svds

from skgraphembed._utils.threads import running
from skgraphembed.linalg.operators import as_operator
from skgraphembed.linalg.pmi import lift, positive_log
from skgraphembed.linalg.solvers import LARGE_GRAPH, Solver

from ..graphs import load, power_law
from ..report import seconds
from ..runner import timed

RANK = 128


def largest_component(adjacency):
    parts = csgraph.connected_components(adjacency)[1]
    inside = parts == np.bincount(parts).argmax()
    return adjacency[inside][:, inside].astype(np.float32)


def problems(adjacency):
    """Yield each problem's name, its call of SciPy at a `tol`, and of our Solver."""
    scale = sparse.diags_array(adjacency.sum(axis=1) ** -0.5)
    normalized = sparse.csr_array(scale @ adjacency @ scale)
    negated = normalized - sparse.eye_array(scale.shape[0], dtype=np.float32)
    logs = lift(adjacency)
    logs.data = positive_log(logs.data)
    yield (
        f"{RANK} eigenpairs of the Laplacian",
        lambda tol: eigsh(normalized, RANK, which="LA", tol=tol),
        lambda solver: solver.largest(as_operator(negated), RANK),
    )
    yield (
        f"{RANK} eigenpairs of A",
        lambda tol: eigsh(adjacency, RANK, which="LA", tol=tol),
        lambda solver: solver.eigenpairs(adjacency, RANK),
    )
    yield (
        f"{RANK // 4} singular vectors",
        lambda tol: svds(logs, RANK // 4, tol=tol**0.5),
        lambda solver: solver.svd(as_operator(logs), RANK // 4),
    )


def run(data):
    graphs = {name: load(name, data)[0] for name in ("ppi", "facebook_pages", "dblp")}
    graphs["100,000 nodes"] = power_law(100_000, edges_per_node=2.5)[0]
    rows = {}
    for graph, adjacency in graphs.items():
        adjacency = largest_component(adjacency)
        n_nodes = adjacency.shape[0]
        tol = 0.02 if n_nodes > LARGE_GRAPH else 1e-4
        for problem, by_scipy, by_solver in problems(adjacency):
            with running(n_jobs=2):
                (found, auto), (_, block) = (
                    timed(by_solver, Solver(name, tol, n_nodes, 0))
                    for name in ("auto", "block")
                )
            # For a Laplacian our tol is relative to λ, and SciPy's to 1 − λ.
            last = abs(found[0][-1]) if "Laplacian" in problem else 0.5
            _, plain = timed(by_scipy, tol * last / (1 - last))
            row = rows.setdefault(problem, {"Seconds: SciPy / auto / block": problem})
            row[graph] = " / ".join(map(seconds, (plain, auto, block)))
        yield "solvers", list(rows.values())
