"""Time and memory against size, on power-law graphs with planted communities."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

import skgraphembed
from skgraphembed.graph import as_graph

from ..graphs import power_law
from ..report import save, seconds
from ..runner import Failed, measure

SIZES = [100_000, 1_000_000]


def _accuracy(vectors, adjacency, communities):
    linked = np.flatnonzero(np.diff(adjacency.indptr))
    train, test = np.array_split(
        np.random.default_rng(1).permutation(linked)[:20_000], 2
    )
    model = LogisticRegression(max_iter=300).fit(vectors[train], communities[train])
    return model.score(vectors[test], communities[test])


def off_by(estimate, added_gigabytes, adjacency):
    """Compare an estimate with what a fit added to its process, less the `Graph`."""
    graph = adjacency.data.nbytes + adjacency.indices.nbytes
    return f"{estimate / (1e9 * added_gigabytes - graph) - 1:+z.0%}"


def growth(method, graphs, repeats=1, **params):
    """Return a method's row for a graph and one ten times its size, and its costs."""
    row, costs = {"Method": f"`{method}`"}, []
    for adjacency, communities in graphs:
        column = f"{adjacency.shape[0]:,} nodes"
        try:
            *cost, vectors = measure(
                "ours", adjacency, repeats, method=method, **params
            )
        except Failed as error:
            return row | {column: str(error)}, costs
        costs.append(cost)
        row[column] = f"{seconds(cost[0])} s, {cost[1]:.2f} GB"
        if communities.any():
            row[column] += f", {_accuracy(vectors, adjacency, communities):.0%}"
    del vectors
    estimate = getattr(skgraphembed, method)(**params)._peak_bytes(as_graph(adjacency))
    row["Growth in time"] = f"{costs[1][0] / costs[0][0]:.1f}×"
    row["Estimate of memory"] = off_by(estimate, costs[1][2], adjacency)
    return row, costs


def run(data):
    planted, rows = [power_law(size) for size in SIZES], []
    figure = Figure((9, 3.5), layout="constrained")
    panels = figure.subplots(1, 2)
    for method in ("ProNE", "Node2Vec"):
        row, costs = growth(method, planted)
        rows.append(row)
        yield "million", rows
        for column, panel in enumerate(panels):
            values = [cost[column] for cost in costs]
            panel.loglog(SIZES[: len(costs)], values, "o-", label=method)
            panel.set(xlabel="nodes", ylabel=["seconds", "peak memory (GB)"][column])
            panel.legend()
    save(figure, "cost-against-size")
    row, _ = growth("ProNE", [power_law(size, n_communities=1) for size in SIZES])
    yield "million", [*rows, row | {"Method": "`ProNE`, no communities"}]
