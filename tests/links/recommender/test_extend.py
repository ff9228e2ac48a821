import pickle
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import networkx as nx
import numpy as np
import pandas as pd
import pytest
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
    table = shop.top_k(pd.Series(range(150, 300), name="user"), k=18, as_frame=True)
    shown = table.loc[table["target"] == 1000, "source"]
    assert np.count_nonzero(shown % 10 == 3) >= max(8, 0.8 * len(shown))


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


def test_rows_without_a_time_happen_now_and_later_ones_keep_theirs():
    rows = pd.DataFrame({"user": "a", "item": list("xyz"), "day": [1, 2, 3]})
    model = LinkRecommender(time="day", types=("user", "item"), repeats=True).fit(rows)
    model = deepcopy(model.extend([("b", "x")]).extend([("b", "w")]))
    model.extend(pd.DataFrame({"day": [9, 8], "item": ["y", "z"], "user": "b"}))
    assert model.top_k([("user", "b")], k=2) == [[("item", "y"), ("item", "z")]]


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
