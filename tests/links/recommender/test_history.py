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


def test_what_came_next_counts_alike_for_the_first_newcomer_and_the_last(series):
    one = pd.DataFrame({"user": 900, "item": [1010, 1090], "time": [2, 3]})
    other = pd.DataFrame({"user": 901, "item": [1120, 1170], "time": [2, 3]})
    asking = pd.DataFrame({"user": [902], "item": 1010, "time": 4})
    scores = [
        deepcopy(series)
        .extend(pd.concat(rows))
        .extend(asking)
        .decision_function([(902, 1090)])
        for rows in ([one, other], [other, one])
    ]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


def test_a_newcomer_gets_the_next_episode_too(series):
    rows = pd.DataFrame({"user": 900, "item": [1052, 1050, 1051], "time": [4, 2, 3]})
    assert deepcopy(series).extend(rows).top_k([900], k=1) == [[1053]]


def after_two_series(model, times):
    """Return the suggestion after one series and then another, in both orders."""
    suggested = []
    for starts in (1010, 1050), (1050, 1010):
        items, extended = np.add.outer(starts, range(6)).ravel(), deepcopy(model)
        for item, time in zip(items, times, strict=True):
            extended.extend(pd.DataFrame({"user": [900], "item": item, "time": time}))
        suggested += extended.top_k([900], k=1)[0]
    return suggested


def test_a_row_far_in_the_future_does_not_stop_the_clock(series):
    stray = pd.DataFrame({"user": [0], "item": 1000, "time": 2204})
    fitted_with_it = recommender().fit(pd.concat([episodes(), stray]))
    for model in deepcopy(series).extend(stray), fitted_with_it:
        assert after_two_series(model, range(2, 14)) == [1056, 1016]


def test_rows_of_the_same_day_count_in_the_order_of_their_calls(series):
    assert after_two_series(series, [2] * 12) == [1056, 1016]


def test_late_rows_count_at_their_own_time(series):
    times = [*range(2, 8), *np.linspace(0.1, 0.6, 6)]
    assert after_two_series(series, times) == [1016, 1056]


def test_a_graph_adds_only_the_rows_that_are_new(series):
    def counts(model):
        return model._result.evidence.history.node_features(np.arange(700))

    # A repeat of a known pair, which is not the latest row.
    row = episodes()[:1].assign(time=0.5)
    whole = Graph.from_dataframe(
        pd.concat([episodes(), row]), "user", "item", time="time"
    )
    expected = counts(deepcopy(series).extend(row))
    assert np.allclose(counts(deepcopy(series).extend(whole)), expected)
    assert not np.allclose(counts(series), expected)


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


def test_times_count_even_if_no_node_is_on_both_sides_of_the_split():
    # Each user has one visit, and each item is on sale for a short time.
    users = np.arange(1000).repeat(4)
    items = 5000 + 10 * (users // 50) + np.random.default_rng(0).integers(10, size=4000)
    rows = pd.DataFrame({"user": users, "item": items, "time": users // 50})
    model = recommender(types=("user", "item"), handle_unknown="popular").fit(rows)
    [found] = model.top_k([("user", -1)], k=5)
    assert min(item for _, item in found) >= 5190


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
    with pytest.raises(ValueError, match="times"):
        series.extend(episodes()[["user", "item"]])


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
