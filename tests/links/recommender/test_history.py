from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score

from skgraphembed import Graph, LinkRecommender, ProNE
from skgraphembed.links.recommender.history import History


def recommender(**options):
    return LinkRecommender(ProNE(n_components=4), time="time", **options)


def episodes():
    """500 users each watch 12 episodes in turn, from anywhere in a ring of 200."""
    rng = np.random.default_rng(0)
    items = (rng.integers(200, size=(500, 1)) + np.arange(12)) % 200
    times = np.sort(rng.random((500, 12)), axis=1).ravel()
    rows = {"user": np.arange(500).repeat(12), "item": 1000 + items.ravel()}
    return pd.DataFrame(rows | {"time": times}).sort_values("time")


@pytest.fixture(scope="module")
def series():
    return recommender().fit(episodes())


def test_it_suggests_the_next_episode_and_not_the_one_before(series):
    last = episodes().groupby("user")["item"].last()
    suggested = np.ravel(series.top_k(last.index, k=1))
    assert np.mean((suggested - last) % 200 == 1) > 0.95  # without times, a half


def test_a_newcomer_gets_the_next_episode_too(series):
    rows = pd.DataFrame({"user": 900, "item": [1052, 1050, 1051], "time": [4, 2, 3]})
    assert deepcopy(series).extend(rows).top_k([900], k=1) == [[1053]]


def test_the_unit_of_time_does_not_matter(series):
    rows = episodes()
    rows["time"] = pd.Timestamp("2020") + pd.to_timedelta(rows["time"] * 999, "D")
    graph = Graph.from_dataframe(rows, "user", "item", time="time")
    model = LinkRecommender(ProNE(n_components=4)).fit(graph)
    assert model.top_k(range(50)) == series.top_k(range(50))


def test_it_learns_to_expect_replies():
    rng = np.random.default_rng(0)
    pairs, times = rng.integers(400, size=(5000, 2)), rng.random(5000)
    rows = np.vstack([np.c_[pairs, times], np.c_[pairs[:, ::-1], times + 0.08]])
    rows = pd.DataFrame(rows, columns=["source", "target", "time"])
    rows = rows.astype({"source": int, "target": int})
    model = recommender(directed=True).fit(rows[rows["time"] < 1])
    assert model.score(rows[rows["time"] >= 1]) > 0.95


def test_repeats_follow_the_present_habit_and_strangers_get_the_trend():
    rng = np.random.default_rng(0)
    users, times = rng.integers(200, size=8000), np.linspace(0, 4, 8000, False)
    habits = 1000 + 50 * np.arange(5) + rng.integers(50, size=(200, 5))
    items = habits[users, (times + 0.4).astype(int)]
    rows = pd.DataFrame({"user": users, "item": items, "time": times})
    model = recommender(repeats=True, handle_unknown="popular").fit(rows)
    assert np.mean(np.ravel(model.top_k(range(200), k=1)) == habits[:, 4]) > 0.9
    assert min(model.top_k([999], k=5)[0]) >= 1200


def test_a_small_log_is_ranked_by_a_rule_that_knows_the_time():
    rows = pd.DataFrame({"user": list("abcdefg"), "item": list("xxxzzyy")})
    model = recommender(repeats=True).fit(rows.assign(time=range(7)))
    assert model.top_k(["d"]) == [["z", "y", "x"]]


def test_rows_of_one_time_are_learned_from_as_without_times():
    rows = episodes().assign(time=0)
    model = LinkRecommender(ProNE(n_components=4)).fit(rows[["user", "item"]])
    assert recommender().fit(rows).top_k(range(9)) == model.top_k(range(9))


def test_folds_follow_the_time():
    rows, model = episodes()[::4], recommender()
    assert cross_val_score(model, rows, cv=TimeSeriesSplit(2))[-1] > 0.25
    with pytest.raises(ValueError, match="TimeSeriesSplit"):
        cross_val_score(model, rows, cv=KFold(2, shuffle=True), error_score="raise")


def test_times_are_not_ignored_or_mixed(series):
    with pytest.raises(ValueError, match="without times"):
        recommender().fit(Graph.from_edges([(0, 1)]))
    with pytest.raises(ValueError, match="numbers"):
        series.extend(episodes()[:1].assign(time=pd.Timestamp("2020")))


@pytest.mark.parametrize("directed", [False, True])
def test_rows_in_two_parts_count_as_in_one(directed):
    rng, nodes = np.random.default_rng(0), np.arange(30)
    pairs = rng.integers(30, size=(400, 2))
    events = Graph.from_edges(pairs, nodes=nodes, time=np.arange(400)).events
    first, second = events.take(np.arange(300)), events.take(np.arange(399, 299, -1))
    known = first.adjacency(30, directed)[second.sources, second.targets] > 0
    whole = History.of(events, 30, directed, 400)
    grown = History.of(first, 30, directed, 400).with_events(second, known, 30)
    assert np.allclose(whole.node_features(nodes), grown.node_features(nodes))
    for hop in "next", "last_out", "recent_in", "fresh_out":
        assert np.allclose(*(h.hop(hop, nodes).toarray() for h in (whole, grown)))
