"""Time and memory against size, on power-law graphs with planted communities."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

from ..graphs import power_law
from ..report import save, seconds
from ..runner import Failed, measure
from .nodes import OURS

SIZES = [10_000, 100_000, 1_000_000]
DBLP_NODES, DBLP_EDGES_PER_NODE = 51_260, 2.5


def _cell(method, adjacency, communities):
    fit = measure("ours", adjacency, method=method)
    linked = np.flatnonzero(np.diff(adjacency.indptr))
    train, test = np.array_split(
        np.random.default_rng(0).permutation(linked)[:20_000], 2
    )
    model = LogisticRegression(max_iter=300).fit(fit.vectors[train], communities[train])
    accuracy = model.score(fit.vectors[test], communities[test])
    text = f"{seconds(fit.seconds)} s, {fit.gigabytes:.2f} GB, {accuracy:.0%}"
    return text, fit.seconds, fit.gigabytes


def _table(methods, graphs):
    """Return a row per method, and its (seconds, gigabytes) on each graph."""
    rows, costs = [], {}
    for method in methods:
        row, costs[method] = {"Method": f"`{method}`"}, []
        for graph in graphs:
            column = f"{graph[0].shape[0]:,} nodes, {graph[0].nnz // 2:,} edges"
            try:
                row[column], *cost = _cell(method, *graph)
                costs[method].append(cost)
            except Failed as error:
                row[column] = str(error)
        if len(costs[method]) == len(graphs):
            row["Time for the last tenfold"] = f"{cost[0] / costs[method][-2][0]:.1f}×"
        rows.append(row)
    return rows, costs


def run(data):
    largest = ["Node2Vec", "ProNE"]
    rows, costs = _table(largest, [power_law(size) for size in SIZES])
    yield "million", rows
    figure = Figure((9, 3.5), layout="constrained")
    for column, panel in enumerate(figure.subplots(1, 2)):
        for method in largest:
            panel.loglog(SIZES, np.array(costs[method])[:, column], "o-", label=method)
        panel.set(xlabel="nodes", ylabel=["seconds", "peak memory (GB)"][column])
        panel.legend()
    save(figure, "cost-against-size")
    sparse_graphs = [
        power_law(factor * DBLP_NODES, edges_per_node=DBLP_EDGES_PER_NODE)
        for factor in (1, 10)
    ]
    # DeepWalk is Node2Vec at p = q = 1.
    others = [method for method in OURS if method not in [*largest, "DeepWalk"]]
    yield "tenfold", _table(others, sparse_graphs)[0]
