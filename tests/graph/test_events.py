import pickle

import numpy as np
import pandas as pd
import pytest

from skgraphembed import Graph

from .helpers import later_edges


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
    assert later_edges([(2, 3)], graph).relations == ("likes",)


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


@pytest.mark.parametrize(
    "call, named",
    [
        (lambda: Graph.from_edges([(0, 1), (1, 2)], time=[1]), r"\b1\b.*\b2\b"),
        (lambda: Graph.from_edges([(0, 1)], time="date"), "Row 0"),
        (lambda: Graph.from_edges([(0, 1)], relation=[None]), "None"),
        (lambda: Graph(np.eye(2)).until(5), "time="),
        (lambda: build(log()).select("sold"), "'sold'.*'bought'"),
    ],
)
def test_misuse_names_the_cause(call, named):
    with pytest.raises(ValueError, match=named):
        call()
