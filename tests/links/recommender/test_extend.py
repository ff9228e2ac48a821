import pickle
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from skgraphembed import Graph, LinkRecommender, ProNE, RoleEmbedding
from skgraphembed.links.recommender.tables import DenseRows, SparseRows
from tests.links.recommender.test_estimator import purchases


@pytest.fixture(scope="module")
def fitted():
    return LinkRecommender(types=("user", "item")).fit(purchases())


@pytest.fixture
def shop(fitted):
    return deepcopy(fitted)


def test_new_customers_get_their_aisle_and_nothing_that_they_bought(shop):
    users = np.arange(1000, 1030)
    rows = [(user, 10 * place + user % 10) for user in users for place in range(5)]
    asked = pd.Series(users, name="user")
    table = shop.extend(rows).top_k(asked, k=5, as_frame=True)
    assert (table["source"] % 10 == table["target"] % 10).mean() > 0.95
    assert table["target"].min() >= 50
    alike = shop.most_similar(asked, k=3, as_frame=True)
    assert (alike["source"] % 10 == alike["target"] % 10).mean() > 0.95
    assert pickle.loads(pickle.dumps(shop)).top_k(asked) == shop.top_k(asked)


def test_a_new_item_reaches_the_other_users_of_its_aisle(shop):
    for user in range(3, 150, 10):
        shop.extend(pd.DataFrame({"item": [1000], "user": [user]}))
    table = shop.top_k(pd.Series(range(150, 300), name="user"), k=25, as_frame=True)
    shown = table.loc[table["target"] == 1000, "source"]
    assert np.count_nonzero(shown % 10 == 3) >= 8  # of 15
    assert np.count_nonzero(shown % 10 != 3) <= 27  # of 135


@pytest.mark.parametrize("directed", [False, True])
def test_an_extended_node_is_described_as_a_fitted_one(directed):
    graph = nx.planted_partition_graph(4, 10, 0.5, 0.05, seed=0, directed=directed)
    model = LinkRecommender(ProNE(n_components=4)).fit(graph)
    before, nodes = model._result.evidence, np.arange(40)
    after = model.extend(graph)._result.evidence  # which states the same weights
    assert model.graph_.adjacency.max() == 1
    assert np.allclose(
        *(e.node_features[nodes][:, :6] for e in (before, after)), atol=0.05
    )
    entries = (e.low_rank.entries(nodes, nodes[::-1]) for e in (before, after))
    assert np.allclose(*entries, atol=0.01)


def test_new_nodes_take_the_side_that_their_edges_show():
    rows = purchases(1000).to_numpy() + np.array([0, 1000])
    model = LinkRecommender(ProNE(n_components=4)).fit(rows)
    model.extend([(500, rows[0, 1]), (rows[0, 0], 2000), (501, 2001)])
    assert np.min(model.top_k([500, 501])) >= 1000 > np.max(model.top_k([2000, 2001]))


@pytest.mark.parametrize("embedder", [None, RoleEmbedding(n_components=4)])
def test_one_more_row_adds_little_to_the_stored_model(embedder):
    model = LinkRecommender(embedder, types=("user", "item")).fit(purchases())
    size = len(pickle.dumps(model))
    assert len(pickle.dumps(model.extend([(3, 1000)]))) < 1.02 * size


@st.composite
def logs_in_parts(draw):
    """Rows of distinct times, the first part to fit and the others to add."""
    node, weight = st.integers(0, 7), st.integers(1, 3)
    rows = draw(st.lists(st.tuples(node, node, weight), min_size=2, max_size=16))
    log = pd.DataFrame(rows, columns=["source", "target", "weight"])
    log["time"] = log.index
    cuts = draw(st.sets(st.integers(1, len(log) - 1), min_size=1, max_size=4))
    return [log[a:b] for a, b in pairwise([0, *sorted(cuts), len(log)])]


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(logs_in_parts(), st.booleans(), st.booleans())
def test_extending_in_any_number_of_calls_gives_the_same(parts, directed, dated):
    parts = parts if dated else [part.drop(columns="time") for part in parts]
    options = {"directed": directed, "time": "time" if dated else None}
    model = LinkRecommender(ProNE(n_components=2), **options).fit(parts[0])
    at_once = deepcopy(model).extend(pd.concat(parts[1:]))
    for part in parts[1:]:
        model = pickle.loads(pickle.dumps(model.extend(part)))

    log = pd.concat(parts)
    if not directed:
        back = log.rename(columns={"source": "target", "target": "source"})
        log = pd.concat([log, back.query("source != target")])
    weights = log.groupby(["source", "target"])["weight"].sum().to_dict()
    for each in model, at_once:
        nodes, entries = each.graph_.nodes, each.graph_.adjacency.todok()
        assert {(nodes[u], nodes[v]): w for (u, v), w in entries.items()} == weights
        assert [set(found) for found in each.top_k(nodes, k=9)] == [
            {v for v in nodes if v != u and (u, v) not in weights} for u in nodes
        ]
    if dated:
        counts = (
            each._result.evidence.history.node_features(each.graph_.index.find(nodes))
            for each in (model, at_once)
        )
        assert np.allclose(*counts, atol=1e-4)


def test_later_arrays_have_the_fitted_columns():
    model = LinkRecommender(source=1, target=2, time=0)
    model.fit(np.array([[5, 0, 1], [6, 1, 2]])).extend(np.array([[7, 9, 1]]))
    assert model.graph_.edges.iloc[-1][["source", "time"]].tolist() == [9, 7]


def test_three_rows_of_named_columns_add_up_in_the_embedder_too():
    rows = np.array([[10, 11, 1], [11, 12, 1], [12, 13, 1]])
    model = LinkRecommender(RoleEmbedding(n_components=4), source=0, target=1, weight=2)
    model.fit(rows).extend(rows)
    for graph in model.graph_, model.embedder_.graph_:
        assert graph.edges["weight"].tolist() == [2, 2, 2]


def test_rows_that_are_refused_do_not_reach_the_embedder():
    rows = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3], "time": [1, 2, 3]})
    model = LinkRecommender(RoleEmbedding(n_components=4), time="time").fit(rows)
    with pytest.raises(ValueError, match="times"):
        model.extend([(3, 4)])
    assert model.embedder_.graph_.n_edges == model.graph_.n_edges == 3


def test_rows_that_are_refused_change_nothing(shop):
    with pytest.raises(ValueError, match="none of the fitted types"):
        shop.extend(Graph.from_edges([(1, 1)], types=("user", "shop")))
    with pytest.raises(ValueError, match="one is text"):
        shop.extend([("5", 7)])
    assert shop.extend([]).graph_.n_edges == len(purchases())


def test_threads_extend_and_ask_at_once(shop):
    def arrive(user):
        shop.extend([(user, 3), (user, 13), (user, user)])
        return shop.top_k([("user", user), ("user", 3)], k=3)

    with ThreadPoolExecutor(4) as pool:
        lists = list(pool.map(arrive, range(1000, 1024)))
    assert np.shape(lists) == (24, 2, 3, 2)
    assert shop.graph_.n_edges == len(purchases()) + 72


def test_a_table_is_unchanged_by_its_successors():
    rng = np.random.default_rng(0)
    tables = [(DenseRows.empty(9, np.int8), SparseRows.empty(np.float32))]
    expected = [np.zeros((9, 9), np.float32)]
    for step in range(60):
        parent = step - (step % 7 == 6)  # some get two successors
        nodes, rows = rng.permutation(9)[:2], rng.integers(3, size=(2, 9)).astype("f")
        dense, ragged = tables[parent]
        ragged = ragged.with_rows(nodes, sparse.csr_array(rows), 9)
        tables.append((dense.with_rows(nodes, rows, 9), ragged))
        expected.append(expected[parent].copy())
        expected[-1][nodes] = rows
    for (dense, ragged), wanted in zip(tables[1:], expected[1:], strict=True):
        assert np.allclose(dense[np.arange(9)], wanted, atol=0.01)
        assert np.array_equal(ragged[np.arange(9)].toarray(), wanted)
        assert len(dense.arrays[0]) < 20  # replaced rows do not pile up
