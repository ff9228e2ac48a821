import datetime
import pickle

import numpy as np
import pandas as pd
import pytest

from skgraphembed import Graph
from skgraphembed.graph import as_edges
from skgraphembed.graph.times import as_times
from skgraphembed.graph.union import union, without_pairs


def log(seed=0, n_rows=60):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "source": rng.integers(8, size=n_rows),
            "target": rng.integers(8, size=n_rows),
            "weight": rng.integers(1, 4, n_rows).astype(float),
            "time": pd.Timestamp("2024-03-01")
            + pd.to_timedelta(rng.integers(5, size=n_rows), "D"),
            "relation": rng.choice(["saw", "bought", "returned"], n_rows),
        }
    )


def build(rows, directed=False):
    return Graph.from_dataframe(
        rows, directed=directed, time="time", relation="relation"
    )


def listed(rows):
    return sorted(map(tuple, rows.astype(object).to_numpy().tolist()))


def assert_holds(graph, rows):
    """The graph lists these rows, and its matrix is their sum."""
    assert listed(graph.edges) == listed(rows)
    pairs = rows[["source", "target"]]
    plain = Graph.from_edges(pairs, rows.weight, graph.directed, graph.nodes)
    assert (graph.adjacency != plain.adjacency).nnz == 0
    assert set(graph.relations) == set(rows.relation)


@pytest.mark.parametrize("directed", [False, True])
def test_derived_graphs_keep_the_rows_that_pandas_keeps(directed):
    rows = log()
    graph = build(rows, directed)
    for same in (
        graph,
        graph.to_undirected(),
        pickle.loads(pickle.dumps(graph)),
        Graph.join([graph, graph.until("2024-03-03"), graph]),
        graph.with_attributes(pd.DataFrame({"age": [1]}, pd.Index([0], name="id"))),
    ):
        assert_holds(same, rows)
    assert_holds(graph.until("2024-03-03"), rows[rows.time < "2024-03-03"])
    assert_holds(graph.select("saw", "bought"), rows[rows.relation != "returned"])
    assert graph.until("2000-01-01").nodes.tolist() == graph.nodes.tolist()
    inside = (rows.source < 4) & (rows.target < 4)
    assert_holds(graph.take(graph.index.find([3, 1, 0, 2])), rows[inside])
    assert_holds(union([graph, graph], add=True), pd.concat([rows, rows]))
    doubled = graph.with_adjacency(2 * graph.adjacency, directed)
    assert_holds(doubled, rows.assign(weight=2 * rows.weight))
    u, v = rows.source[0], rows.target[0]
    gone = (rows.source == u) & (rows.target == v)
    gone |= (rows.source == v) & (rows.target == u) & (not directed)
    fewer = without_pairs(graph, graph.index.find([u]), graph.index.find([v]))
    assert_holds(fewer, rows[~gone])
    for name, matrix in graph.by_relation():
        assert (matrix != graph.select(name).adjacency).nnz == 0


def test_the_digest_tells_times_and_relations_apart():
    rows = log()
    variants = rows, rows.assign(time=rows.time.max()), rows.assign(relation="saw")
    digests = [build(each).digest for each in variants]
    assert len({*digests, Graph.from_dataframe(rows).digest}) == 4
    assert pickle.loads(pickle.dumps(build(rows))).digest == digests[0]
    assert build(rows.astype({"time": str})).digest == digests[0]


def test_two_relations_on_one_pair_stay_two():
    pair = [("ann", "bo")]
    named = [Graph.from_edges(pair, relation=name) for name in ("likes", "hates")]
    plain = Graph.from_edges(pair)
    for graph in Graph.join(named), Graph.join({"likes": plain, "hates": plain}):
        assert graph.relations == ("likes", "hates")
        assert (graph.adjacency[0, 1], graph.select("hates").adjacency[0, 1]) == (2, 1)


def test_later_edges_join_the_only_relation():
    graph = Graph.from_edges([(0, 1), (1, 2)], relation="likes")
    assert as_edges([(2, 3)], graph).relations == ("likes",)


def test_pairs_of_types_are_relations_and_undated_edges_always_existed():
    bought = Graph.from_edges([(1, 1), (1, 2)], types=("user", "item"), time=[5, 9])
    made = Graph.from_edges([(2, "acme")], types=("item", "brand"))
    graph = Graph.join([bought, made])
    assert graph.relations == ("user-item", "item-brand")
    assert graph.until(9).edges.target.tolist() == [("item", 1), ("brand", "acme")]
    assert graph.select("item-brand").n_edges == 1
    assert graph.events.numeric_times().tolist() == [5, 9, 5]
    assert list(made.edges) == ["source", "target", "weight"]
    assert made.select("item-brand").digest == made.digest


def test_a_date_is_compared_in_the_zone_of_the_times():
    times = pd.to_datetime(["2024-02-29 23:30", "2024-03-01 00:30"])
    times = times.tz_localize("Asia/Tokyo")
    graph = Graph.from_edges([(0, 1), (1, 2)], time=times)
    assert graph.until("2024-03-01").edges.time.tolist() == [times[0]]


@pytest.mark.parametrize(
    "values",
    [
        ["2024-03-01", "2024-03-13 00:00"],
        ["01/03/2024", "13/03/2024"],
        ["3/1/2024 0:00", "3/13/2024 0:00"],
        ["2024/03/01", "2024/03/13"],
        ["1 March 2024", "13 March 2024"],
        ["2024-03-01T01:00+01:00", "2024-03-13T02:00+02:00"],
        [datetime.date(2024, 3, 1), datetime.date(2024, 3, 13)],
        pd.Categorical(["2024-03-01", "2024-03-13"]),
        pd.PeriodIndex(["2024-03-01", "2024-03-13"], freq="D"),
    ],
)
def test_forms_of_dates(values):
    expected = np.array(["2024-03-01", "2024-03-13"], "datetime64[us]")
    assert (as_times(values)[0] == expected).all()


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"time": ["01/03/2024", "02/03/2024"]}, "dayfirst"),
        ({"time": ["1/3/24", "2/3/24"]}, "dayfirst"),
        ({"time": ["2024-03-01", "soon"]}, "'soon'"),
        ({"time": ["2024-03-01", None]}, "missing"),
        ({"time": [1, np.nan]}, "missing"),
        ({"time": [1]}, "for 2 edges"),
        ({"time": "date"}, "from_dataframe"),
        ({"relation": ["a", None]}, "relation is missing"),
    ],
)
def test_bad_times_and_relations(options, cause):
    with pytest.raises(ValueError, match=cause):
        Graph.from_edges([(0, 1), (1, 2)], **options)


def test_misuse_names_the_cause():
    graph, counted = build(log()), Graph.from_edges([(0, 1)], time=[3])
    for call, cause in [
        (lambda: graph.until(5), "dates"),
        (lambda: counted.until("2024-03-01"), "numbers"),
        (lambda: Graph(np.eye(2)).until(5), "time="),
        (lambda: graph.select("sold"), "'sold'.*'bought'"),
        (lambda: Graph.join([graph, counted]), "one order"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
