import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from skgraphembed import Graph, NodeHistory


def edges(n_rows=200, seed=0):
    """Unsorted rows with ties, repeats and self-loops."""
    rng = np.random.default_rng(seed)
    log = pd.DataFrame(rng.integers(8, size=(n_rows, 2)), columns=["source", "target"])
    return log.assign(
        weight=rng.integers(1, 9, n_rows),
        day=rng.integers(5, 30, n_rows),
        kind=rng.choice(["paid", "wrote"], n_rows),
    )


def questions():
    """Every node and an unknown one, before, during and after the edges."""
    rows = [(node, day) for node in range(9) for day in (0, 5, 6, 17, 29, 40)]
    return pd.DataFrame(rows, columns=["node", "day"]).sample(frac=1, random_state=0)


def history(log, half_lives=None, **options):
    graph = Graph.from_dataframe(log, time="day", **{"types": False} | options)
    model = NodeHistory(graph=graph, half_lives=half_lives)
    return model.set_output(transform="pandas")


def by_definition(log, node, day, directed, half_life):
    u, v, weights, t = log[["source", "target", "weight", "day"]].to_numpy().T
    ends = {"out_": u == node, "in_": v == node}
    row = {}
    for direction, own in (
        ends if directed else {"": (u == node) | (v == node)}
    ).items():
        for kind in ("paid", "wrote"):
            past = own & (log["kind"] == kind).to_numpy() & (t < day)
            ages = day - t[past]
            n_later = (t < day).sum() - (t[past, None] > t).sum(axis=1)
            measures = {
                "count": past.sum(),
                "since_last": min(ages, default=-1),
                "since_first": max(ages, default=-1),
                "weight_sum": weights[past].sum(),
                "weight_mean": weights[past].sum() / max(past.sum(), 1),
                "distinct_times": len(set(ages)),
                "distinct_partners": len(set((u + v - node)[past])),
            }
            if half_life:
                measures[f"recent_{half_life}"] = np.sum(0.5 ** (ages / half_life))
            for each in [] if half_life else [100, 10**4, 10**6]:
                measures[f"recent_{each}_rows"] = np.sum(0.5 ** (n_later / each))
            row |= {f"{kind}_{direction}{k}": value for k, value in measures.items()}
    return row


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("half_life", [None, 2.5])
@pytest.mark.parametrize("first_row", [0, 70_000])
def test_columns_equal_their_definition(directed, half_life, first_row):
    log, X = edges(), questions()
    options = {"time": log["day"], "relation": log["kind"], "weights": log["weight"]}
    graph = Graph.from_edges(
        log[["source", "target"]].to_numpy(),
        nodes=np.arange(-first_row, 8),
        directed=directed,
        **options,
    )
    assert graph.nodes[first_row] == 0
    model = NodeHistory(graph=graph, half_lives=half_life and [half_life]).fit(X)
    model = pickle.loads(pickle.dumps(model)).set_output(transform="pandas")
    rows = [by_definition(log, *row, directed, half_life) for row in X.to_numpy()]
    expected, found = pd.DataFrame(rows), model.transform(X)
    assert sorted(found) == sorted(expected)
    assert found.index.equals(X.index)
    assert_allclose(found, expected[found.columns], rtol=1e-5)


@pytest.mark.parametrize("half_lives", [None, [3]])
def test_no_later_edge_or_other_row_changes_a_row(half_lives):
    log, X = edges(), questions().query("day <= 17")
    expected = history(log[log["day"] < 17], half_lives).fit_transform(X)
    later = edges(seed=1).assign(day=17, target=8)
    model = history(pd.concat([later, log]), half_lives).fit(X)
    assert_array_equal(model.transform(X), expected)
    assert_array_equal(model.transform(X[["day", "node"]]), expected)
    assert_array_equal(model.transform(X.to_numpy()), expected)
    for row in range(len(X)):
        assert_array_equal(model.transform(X[row : row + 1]), expected[row : row + 1])
    assert model.transform(X[:0]).shape == (0, expected.shape[1])


def test_types_and_dates_are_read_as_the_graph_read_them():
    log = pd.DataFrame(
        {
            "buyer": [1, 1, 2],
            "item": [2, 3, 2],
            "day": ["13/01/2024", *["01/02/2024"] * 2],
        }
    )
    model = history(log, ["1D"], source="buyer", target="item", types=("user", "item"))
    users = pd.DataFrame({"buyer": [1, 2, 3], "day": "02/02/2024"})
    found = clone(model).fit_transform(users)
    assert found["count"].tolist() == [2, 1, 0]
    assert found["since_last"].tolist() == [86_400, 86_400, -1]
    found = model.fit().transform([(("item", 2), pd.Timestamp("2024-02-02"))])
    assert found["distinct_partners"].tolist() == [2]
    with pytest.raises(ValueError, match="type"):
        model.transform([(2, "02/02/2024")])


def test_missing_or_unsuitable_times_are_refused():
    undated = Graph.from_edges([(0, 1)])
    model = history(edges()).fit()
    for graph in (None, undated, Graph.join([model.graph, undated])):
        with pytest.raises(ValueError, match="time"):
            NodeHistory(graph=graph).fit()
    for X in ([0, 1], [(0, None)], [(0, 3), (1, np.nan)], [(0, "2024-01-01")]):
        for method in (model.fit, model.transform):
            with pytest.raises(ValueError, match="(?i)time"):
                method(X)
    with pytest.raises(ValueError, match="half_lives"):
        history(edges(), ["7D"]).fit()
