import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.utils import estimator_checks

from skgraphembed import (
    HOPE,
    Graph,
    LinkRecommender,
    PrecomputedEmbedding,
    ProNE,
    make_link_dataset,
    recall_at_k,
)

KARATE = nx.karate_club_graph()


def purchases(n_rows=3000):
    """300 users who mostly buy in one of 10 aisles of 30 items. The ids overlap."""
    rng = np.random.default_rng(0)
    users = rng.integers(300, size=n_rows)
    aisles = np.where(
        rng.random(n_rows) < 0.9, users % 10, rng.integers(10, size=n_rows)
    )
    items = 10 * rng.integers(30, size=n_rows) + aisles
    return pd.DataFrame({"user": users, "item": items}).drop_duplicates()


@pytest.fixture(scope="module")
def shop():
    return LinkRecommender(types=("user", "item"), handle_unknown="popular").fit(
        purchases()
    )


def test_users_get_new_items_from_their_aisle(shop):
    lists = shop.top_k(pd.Series(range(300), name="user"), k=5)
    kinds, items = np.transpose(lists, (2, 0, 1))
    assert set(kinds.ravel()) == {"item"}
    assert (items.astype(int) % 10 == np.arange(300)[:, None] % 10).mean() > 0.95


def test_a_long_list_holds_every_new_target_in_the_order_of_its_score(shop):
    [found] = shop.top_k([("user", 7)], k=10**9)
    bought = set(purchases().query("user == 7").item)
    assert sorted(found) == [("item", i) for i in range(300) if i not in bought]
    scores = shop.decision_function([(7, item) for _, item in found])
    assert np.diff(scores).max() < 1e-4 < scores.std()
    assert shop.top_k([("user", 8), ("user", 7), ("user", 7)])[1:] == [found[:10]] * 2


def test_candidates_override_the_possible_pairs(shop):
    others = [("user", 1), ("user", 7), ("user", 17), ("user", 999)]
    assert shop.top_k([("user", 7)], candidates=others) == [[("user", 17), ("user", 1)]]
    assert shop.top_k([("user", 7)], candidates=[]) == [[]]
    assert shop.top_k([]) == shop.decision_function([]).tolist() == []


def test_newcomers_get_the_most_popular_targets(shop):
    counts = purchases().item.value_counts()
    [found] = shop.top_k([("user", 999)], k=3)
    assert [counts[item] for _, item in found] == counts.tolist()[:3]
    with pytest.raises(ValueError, match="no type 'usr'"):
        shop.top_k([("usr", 1)])
    with pytest.raises(ValueError, match='99.*handle_unknown="popular"'):
        LinkRecommender().fit(KARATE).top_k([99])


def test_it_repeats_on_any_threads_and_is_stored_as_plain_arrays(shop):
    again = LinkRecommender(types=("user", "item"), n_jobs=2).fit(purchases())
    stored = pickle.dumps(again)
    assert b"skgraphembed.links" not in stored
    assert b"sklearn" not in stored.replace(b"_sklearn_", b"")
    nodes = shop.graph_.nodes
    assert pickle.loads(stored).top_k(nodes) == shop.top_k(nodes)


def test_sides_are_inferred():
    rows = purchases(1500).to_numpy() + np.array([0, 1000])
    lists = LinkRecommender().fit(rows).top_k(rows[:50, 0], k=50)
    assert np.min(lists) >= 1000


def test_it_beats_resource_allocation():
    graph = nx.planted_partition_graph(12, 30, 0.2, 0.008, seed=0)
    train, X, y = make_link_dataset(graph, test_size=0.2)
    model, edges = LinkRecommender().fit(train), train.adjacency.toarray()
    learned = model.score(X, y)
    scores = edges / edges.sum(axis=0) @ edges - 99 * (edges + np.eye(360))
    model.top_k = lambda ids, k: np.argsort(-scores[ids])[:, :k].tolist()
    assert learned > 1.15 * model.score(X, y)


def test_it_learns_which_way_arcs_run():
    # Each group follows the next, so shared neighbours point to the wrong one.
    chances = 0.3 * np.roll(np.eye(9), 1, axis=1)
    graph = nx.stochastic_block_model([40] * 9, chances, seed=0, directed=True)
    lists = LinkRecommender().fit(graph).top_k(range(360))
    assert (
        np.array(lists) // 40 == (np.arange(360)[:, None] // 40 + 1) % 9
    ).mean() > 0.97


def test_a_search_over_rows_of_edges():
    model = LinkRecommender(ProNE(), types=("user", "item"))
    grid = {"embedder__n_components": [8]}
    search = GridSearchCV(
        model, grid, cv=KFold(2, shuffle=True, random_state=0), refit=False
    )
    assert search.fit(purchases(2400)).best_score_ > 0.4  # chance is 0.07


def test_every_embedder_serves(method):
    graph = nx.ring_of_cliques(4, 6)
    graph.remove_edge(2, 3)
    graph = Graph.from_networkx(graph).with_attributes(np.eye(4).repeat(6, axis=0))
    assert LinkRecommender(method(n_components=4)).fit(graph).top_k([2], k=1) == [[3]]


def test_a_lone_node_is_served_by_its_vector_or_else_by_popularity():
    graph = nx.union(KARATE, nx.empty_graph(["lone"]))
    assert LinkRecommender().fit(graph).top_k(["lone"], k=2) == [[33, 0]]
    vectors = PrecomputedEmbedding(vectors={"lone": [1, 0], 11: [1, 0], 33: [0, 1]})
    assert LinkRecommender(vectors).fit(graph).top_k(["lone"], k=1) == [[11]]


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.empty_graph(4),
        nx.Graph([(0, 0), (1, 2)]),
        nx.path_graph(6),
        nx.star_graph(8),
        nx.complete_graph(50),
        nx.DiGraph([(0, 1), (2, 1), (1, 3)]),
        nx.Graph([(0, 1, {"weight": 1e-300}), (1, 2, {"weight": 1e300}), (2, 3)]),
    ],
)
def test_lists_are_full_on_awkward_graphs(graph):
    lists = LinkRecommender().fit(graph).top_k(list(graph), k=99)
    assert [set(each) for each in lists] == [
        set(nx.non_neighbors(graph, u)) for u in graph
    ]


def test_matrices_and_frames_are_read_as_graphs():
    expected = LinkRecommender().fit(KARATE).top_k([0, 9])
    for graph in nx.to_numpy_array(KARATE), nx.to_pandas_adjacency(KARATE):
        assert LinkRecommender().fit(graph).top_k([0, 9]) == expected
    ratings = sparse.csr_array([[1, 1, 0], [1, 1, 1]])
    model = LinkRecommender(types=("user", "item")).fit(ratings)
    assert model.top_k([("user", 0)]) == [[("item", 2)]]
    with pytest.raises(ValueError, match="graph="):
        LinkRecommender(HOPE(graph=KARATE)).fit(KARATE)


def test_a_hub_is_never_offered_the_neighbours_that_its_paths_leave_out():
    model = LinkRecommender(ProNE(n_components=2)).fit(nx.star_graph(600))
    assert list(map(len, model.top_k([0, 1, 600]))) == [0, 10, 10]


def test_recall_asks_only_for_the_users(shop):
    [[item]] = shop.top_k([("user", 0)], k=1)
    hidden = pd.DataFrame({"user": [0, 999], "item": item[1]})
    assert recall_at_k(shop, hidden, k=1) == shop.score(hidden) == 1 / 2


def test_recall_at_k_reads_hidden_edges_as_fit_does():
    rows = purchases(400).iloc[:, :2].set_axis(["by", "of"], axis=1).assign(day=1)
    model = LinkRecommender(
        ProNE(n_components=4), source="by", target="of", types=("user", "item")
    ).fit(rows[:300])
    hidden = rows[300:].drop_duplicates()
    expected = recall_at_k(
        model, [(("user", u), ("item", i)) for u, i, _ in hidden.values]
    )
    matrix = sparse.coo_array((hidden["day"], (hidden["by"], hidden["of"])))
    for X in hidden, hidden.to_numpy()[:, :2], matrix:
        assert recall_at_k(model, X) == pytest.approx(expected)
        assert sparse.issparse(X) or model.score(X) == pytest.approx(expected)
    assert expected > 0


def test_known_ids_as_text_do_not_pass_for_newcomers():
    model = LinkRecommender(ProNE(n_components=4), handle_unknown="popular").fit(KARATE)
    with pytest.raises(ValueError, match="one is text"):
        model.top_k(["5"])


def test_a_frame_holds_the_lists_with_plain_ids_and_their_scores(shop):
    users = pd.Series([7, 999, 8], name="user")
    table = shop.top_k(users, k=3, as_frame=True)
    assert table["source"].tolist() == users.repeat(3).tolist()
    assert table["rank"].tolist() == [1, 2, 3] * 3
    lists = shop.top_k(users, k=3)
    assert table["target"].tolist() == [item for each in lists for _, item in each]
    known = table[table["source"] != 999]
    assert np.allclose(shop.decision_function(known), known["score"], atol=1e-4)


def test_the_frame_of_an_item_names_the_same_pairs_again(shop):
    asked = [("item", 7), ("item", 8)]
    table = shop.top_k(asked, k=3, as_frame=True)
    lists = shop.top_k(asked, k=3)
    pairs = [(u, v) for u, found in zip(asked, lists, strict=True) for v in found]
    assert np.allclose(shop.decision_function(table), table["score"], atol=1e-4)
    assert shop.explain(table) == shop.explain(pairs)


def test_pairs_with_a_relation_are_refused():
    facts = [("a", "likes", "b"), ("b", "hates", "c"), ("c", "likes", "d")]
    facts = pd.DataFrame(facts, columns=["head", "relation", "tail"])
    model = LinkRecommender().fit(facts)
    for method in model.decision_function, model.explain:
        with pytest.raises(ValueError, match="relation"):
            method(facts)
        assert len(method(facts[["head", "tail"]])) == 3


def test_similar_items_are_of_one_aisle(shop):
    table = shop.most_similar(pd.Series(range(300), name="item"), k=3, as_frame=True)
    assert len(table) == 900
    assert (table["source"] != table["target"]).all()
    assert (table["source"] % 10 == table["target"] % 10).mean() > 0.9
    assert shop.most_similar([("item", 999)]) == [[]]


def test_plain_ids_are_sources_and_plain_candidates_are_targets(shop):
    typed = shop.top_k([("user", 3)], 2, [("item", i) for i in range(50)])
    assert shop.top_k([3], 2, range(50)) == typed
    assert shop.top_k([3], as_frame=True).equals(
        shop.top_k([("user", 3)], as_frame=True)
    )
    [users] = shop.top_k(pd.Series([3], name="item"))
    assert {kind for kind, _ in users} == {"user"}
    with pytest.raises(ValueError, match="type"):
        shop.most_similar([3])


@pytest.mark.parametrize("kind", ["user", "item"])
def test_similar_nodes_keep_their_order_among_candidates(shop, kind):
    [every] = shop.most_similar([(kind, 3)], k=1000)
    expected = [node for node in every if node[1] < 40][:5]
    assert shop.most_similar([(kind, 3)], 5, candidates=range(40)) == [expected]
    assert shop.most_similar([(kind, 3)], candidates=[]) == [[]]


@pytest.mark.parametrize("directed", [False, True])
def test_items_that_are_bought_together_are_similar_whatever_their_vectors(directed):
    rng = np.random.default_rng(0)
    kits = rng.integers(20, size=(200, 2))
    rows = [(u, 2 * kit + i) for u in range(200) for kit in kits[u] for i in (0, 1)]
    ids = [("item", item) for item in range(40)]
    vectors = PrecomputedEmbedding(vectors=(ids, 3 + rng.normal(size=(40, 16))))
    model = LinkRecommender(vectors, types=("user", "item"), directed=directed)
    found = model.fit(rows).most_similar(ids, k=1)
    assert found == [[("item", item ^ 1)] for item in range(40)]


def test_reasons_come_as_a_table_too(shop):
    pairs = shop.top_k([3, 4], k=2, as_frame=True)
    table = shop.explain(pairs, k=2, as_frame=True)
    assert list(table) == ["source", "target", "reason", "rank", "score"]
    expected = [
        [source, target, item, rank]
        for (source, target), reasons in zip(
            pairs[["source", "target"]].to_numpy(), shop.explain(pairs, 2), strict=True
        )
        for rank, (_, item) in enumerate(reasons, 1)
    ]
    assert len(expected) == 8
    assert table.drop(columns="score").to_numpy().tolist() == expected
    assert list(shop.explain(pairs[:0], as_frame=True)) == list(table)


def test_explain_names_the_neighbours_that_lead_to_the_target():
    rows = [(u, i) for u in "abc" for i in ("tent", "stove")]
    rows += [(u, i) for u in "de" for i in ("pen", "ink")]
    rows += [("me", "tent"), ("me", "pen"), ("other", "kite")]
    model = LinkRecommender().fit(pd.DataFrame(rows, columns=["user", "item"]))
    pairs = [("me", "stove"), ("me", "ink"), ("me", "kite")]
    assert model.explain(pairs) == [["tent"], ["pen"], []]
    # Of two friends in common, the one who has fewer others says more.
    friends = [(0, 1), (0, 2), (1, 3), (2, 3), (1, 4), (1, 5), (0, 6)]
    assert LinkRecommender().fit(friends).explain([(0, 3)]) == [[2, 1]]


def test_without_times_repeats_lead_by_their_weight():
    rows = pd.DataFrame({"user": list("aaabb"), "item": list("xyyxz")})
    model = LinkRecommender(repeats=True).fit(rows)
    assert model.top_k(["a"]) == [["y", "x", "z"]]


def test_only_positive_rows_are_edges():
    rows = pd.DataFrame([(0, 1), (1, 2), (0, 2), (2, 9)], columns=["source", "target"])
    model = LinkRecommender().fit(rows, [1, 1, 0, 0])
    assert (model.graph_.n_nodes, model.graph_.n_edges) == (4, 2)
    model.top_k = lambda ids, k: [[2 - u] for u in ids]
    assert model.score(rows[2:].assign(weight=[1, 0])) == 1
    with pytest.raises(ValueError, match="whole graph"):
        model.fit(KARATE, np.ones(78))


@pytest.mark.parametrize("n_folds", [2, 3])
def test_folds_that_cannot_test_are_refused(n_folds):
    rows = purchases(400).sort_values("user")
    matrix = sparse.csr_array((np.ones(len(rows)), (rows["user"], rows["item"])))
    model = LinkRecommender(ProNE(n_components=2), types=("user", "item"))
    for X in rows, matrix:
        with pytest.raises(ValueError, match=r"KFold\(shuffle=True\)"):
            cross_val_score(model, X, cv=n_folds, error_score="raise")


def test_later_columns_are_matched_by_name():
    arcs = pd.DataFrame({"follower": [0, 1, 2, 2], "followee": [1, 2, 0, 3]})
    model = LinkRecommender(source="follower", target="followee", directed=True)
    later = pd.DataFrame({"followee": [3], "follower": [1]})
    expected = model.fit(arcs).decision_function([(1, 3), (3, 1)])
    assert model.decision_function(later) == expected[0] != expected[1]
    assert model.extend(later).top_k([1, 3], candidates=[1, 3]) == [[], [1]]


def test_columns_that_share_no_id_are_the_two_sides():
    rows = pd.DataFrame({"user": list("aabc"), "item": list("xyyz")})
    model = LinkRecommender(handle_unknown="popular").fit(rows)
    model.extend(pd.DataFrame({"item": ["w"], "user": ["d"]}))
    lists = model.top_k(["c", "d", "new", "w"])
    assert list(map(set, lists)) == [set("xyw"), set("xyz"), set("xyzw"), set("abc")]


def test_an_item_with_only_attributes_is_in_the_lists_that_it_suits():
    def aisles(items):
        index = pd.Index(items, name="item")
        return pd.DataFrame({"aisle": pd.Categorical(index % 10, range(10))}, index)

    graph = Graph.from_dataframe(purchases(), "user", "item", types=("user", "item"))
    graph = graph.with_attributes(aisles([*range(300), 1003]), node_type="item")
    model = LinkRecommender().fit(graph).extend(aisles([1004]))
    table = model.top_k(pd.Series(range(300), name="user"), k=20, as_frame=True)
    for item in 1003, 1004:
        shown = table.loc[table["target"] == item, "source"]
        suited = np.count_nonzero(shown % 10 == item % 10)
        assert suited > 15  # of 30
        assert len(shown) - suited < 15  # of 270


def test_it_follows_the_conventions_of_scikit_learn():
    model = LinkRecommender(ProNE(n_components=2))
    for check in (
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_estimators_unfitted,
    ):
        check("LinkRecommender", model)
