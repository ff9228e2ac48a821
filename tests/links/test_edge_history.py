import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline

from skgraphembed import EdgeHistory


def events(n_rows=150, seed=0):
    """Unsorted rows with ties, repeats, self-loops, refunds and unknown labels."""
    rng = np.random.default_rng(seed)
    day = rng.integers(5, 45, n_rows)
    log = pd.DataFrame(rng.integers(2 + day // 6, size=(2, n_rows)).T)
    log = log.set_axis(["payer", "payee"], axis=1)
    log = log.assign(day=day, amount=rng.integers(-2, 9, n_rows))
    return log, rng.choice([0, 1, np.nan], n_rows)


def history(**options):
    columns = {"source": "payer", "target": "payee", "time": "day", "weight": "amount"}
    model = EdgeHistory(**columns | {"types": False, "label_delay": 3} | options)
    return model.set_output(transform="pandas")


def by_definition(log, labels, half_life):
    u, v, t, amounts = log.to_numpy().T
    clock = t if half_life else (t[:, None] > t).sum(axis=1)
    for i in range(len(log)):
        row = []
        pairs = (u == u[i]) & (v == v[i]), (u == v[i]) & (v == u[i])
        for group in (u == u[i], v == u[i], u == v[i], v == v[i], *pairs):
            past = group & (t < t[i])
            known = labels[group & (t < t[i] - 3) & ~np.isnan(labels)]
            ages = t[i] - t[past]
            row += [len(ages), min(ages, default=-1), max(ages, default=-1)]
            for each in [half_life] if half_life else [100, 1e4, 1e6]:
                row += [np.sum(0.5 ** ((clock[i] - clock[past]) / each))]
            row += [amounts[past].sum(), amounts[past].sum() / max(past.sum(), 1)]
            row += [len(known), known.sum(), known.sum() / max(len(known), 1)]
        yield row


@pytest.mark.parametrize("half_life", [None, 2.5])
def test_columns_equal_their_definition_however_the_rows_arrive(half_life):
    log, labels = events()
    model = history(half_lives=half_life and [half_life], n_jobs=2)
    for fitted in (log.day > 0, log.day < 25, log.day > 25, log.index % 2 == 0):
        given = np.where(fitted, labels, np.nan)
        expected = np.array([*by_definition(log, given, half_life)])
        model = pickle.loads(pickle.dumps(model.fit(log[fitted], labels[fitted])))
        assert_allclose(model.transform(log.iloc[:, ::-1]), expected, rtol=1e-5)
    expected = np.array([*by_definition(log, labels, half_life)])
    assert_allclose(model.fit_transform(log, labels), expected, rtol=1e-5)
    assert_allclose(model.transform(log[7:8]), expected[7:8], rtol=1e-5)
    assert_allclose(model.transform(log.to_numpy()), expected, rtol=1e-5)
    assert model.transform(log[:0]).shape == (0, expected.shape[1])


def test_no_later_row_or_recent_label_changes_a_row():
    (log, labels), (other, _) = events(), events(400, seed=1)
    early = log.day <= 30
    expected = history().fit_transform(log[early], labels[early])
    changed = pd.concat([log[early], other[other.day >= 30]])
    labels = np.where(changed.day >= 27, 7, np.resize(labels[early], len(changed)))
    found = history().fit_transform(changed, labels)
    assert_array_equal(found[: early.sum()], expected)


@pytest.mark.parametrize(
    "rounded",
    [
        lambda amounts: amounts.astype("float32"),
        lambda amounts: amounts.astype("float16"),
        lambda amounts: amounts.map("{:g}".format).astype(float),
    ],
)
def test_a_fitted_row_counts_once_though_its_amount_was_rounded(rounded):
    log, labels = events()
    log["amount"] = log.amount * np.pi
    model = history()
    expected = model.fit_transform(log, labels)
    found = model.transform(log.assign(amount=rounded(log.amount)))
    assert_array_equal(found, expected)


def test_a_row_with_another_amount_is_another_event():
    log = pd.DataFrame({"payer": 0, "payee": 1, "day": [1, 1, 2], "amount": [5, 6, 1]})
    found = history(label_delay=None).fit(log[:1]).transform(log[1:])
    assert found.pair_weight_sum.tolist() == [0, 11]


def test_labels_in_another_order_than_the_table_are_refused():
    log, labels = events()
    with pytest.raises(ValueError, match="by position"):
        history().fit(log.sort_values("day"), pd.Series(labels))


@pytest.mark.parametrize(
    ("fitted", "later", "gap"),
    [("13/01/2024", "02/03/2024", 49 * 86400), (20, 20240131, 20240111)],
)
def test_later_times_are_read_as_at_the_fit(fitted, later, gap):
    log = pd.DataFrame({"source": "a", "target": "b", "day": [fitted, later]})
    model = EdgeHistory(time="day").set_output(transform="pandas").fit(log[:1])
    found = pickle.loads(pickle.dumps(model)).transform(log[1:])
    assert found.pair_since_last.tolist() == [pytest.approx(gap)]


@pytest.mark.parametrize("amount", [0, -1])
def test_later_amounts_may_all_be_zero_or_refunds(amount):
    later = pd.DataFrame({"payer": 77, "payee": 78, "day": [50, 60], "amount": amount})
    found = history().fit(*events()).transform(later)
    assert found.pair_count.tolist() == [0, 1]
    assert found.pair_weight_sum.tolist() == [0, amount]


def test_an_account_that_fit_never_saw_is_counted():
    later = pd.DataFrame({"payer": 77, "payee": 78, "day": [60, 50, 50], "amount": 2})
    found = history().fit(*events()).transform(later)
    assert found.source_out_count.tolist() == [2, 0, 0]
    assert found.pair_since_last.tolist() == [10, -1, -1]


@pytest.mark.parametrize("form", [lambda t: t, str, lambda t: t.tz_localize("UTC")])
def test_dates_give_what_seconds_give(form):
    log, labels = events()
    dates = (pd.Timestamp("2024-01-01") + pd.to_timedelta(log.day, "D")).map(form)
    dated = history(label_delay="3D", half_lives=["1h"]).fit(
        log.assign(day=dates), labels
    )
    numbered = history(label_delay=3 * 86400, half_lives=[3600])
    expected = numbered.fit_transform(log.assign(day=log.day * 86400), labels)
    assert_allclose(dated.transform(log.assign(day=dates)), expected)
    with pytest.raises(ValueError, match="are numbers, but fit saw dates"):
        dated.transform(log)


def test_two_types_have_only_the_groups_that_can_have_rows():
    log, labels = events()
    typed = history(types=("payer", "payee")).fit(log, labels).transform(log)
    assert len(typed.columns) == 33
    assert typed.equals(history().fit_transform(log, labels)[typed.columns])


def test_bursts_are_found_by_date_and_random_labels_are_not():
    rng = np.random.default_rng(0)
    log = pd.DataFrame(rng.integers(300, size=(3000, 2)), columns=["source", "target"])
    log["time"] = rng.random(3000)
    stolen = log[:100].loc[np.arange(100).repeat(6)]
    stolen = stolen.assign(time=stolen.time + rng.random(600) / 1000)
    log = pd.concat([log, stolen], ignore_index=True).sort_values("time")
    model = make_pipeline(
        EdgeHistory(time="time", label_delay=0),
        HistGradientBoostingClassifier(max_iter=10),
    )
    real, noise = (
        cross_val_score(model, log, y, cv=TimeSeriesSplit(2), scoring="roc_auc").mean()
        for y in (log.index >= 3000, rng.random(3600) < 0.3)
    )
    assert real > 0.95
    assert noise == pytest.approx(0.5, abs=0.04)


DATED = {"day": pd.Timestamp("2024-01-01")}


@pytest.mark.parametrize(
    ("options", "columns", "cause"),
    [
        ({"time": None}, {}, "time="),
        ({"label_delay": "7D"}, {}, "label_delay"),
        ({"label_delay": -1}, {}, "label_delay"),
        ({"label_delay": 7}, DATED, "times are dates"),
        ({"label_delay": "7"}, DATED, "times are dates"),
        ({"label_delay": "soon"}, DATED, "times are dates"),
        ({"half_lives": [0]}, {}, "above 0"),
        ({}, {"amount": np.nan}, "finite numbers"),
        ({}, {"day": np.nan}, "time is missing"),
    ],
)
def test_misuse_names_the_cause(options, columns, cause):
    log, labels = events()
    with pytest.raises(ValueError, match=cause):
        history(**options).fit(log.assign(**columns), labels)


def test_labels_and_later_rows_are_checked():
    log, labels = events()
    for y, cause in [
        (None, "label_delay"),
        (["a"] * 150, "'a'"),
        ([1], "150"),
    ]:
        with pytest.raises(ValueError, match=cause):
            history().fit(log, y)
    model = history().fit(log, labels)
    with pytest.raises(ValueError, match="one is text"):
        model.transform(log.astype({"payer": str, "payee": str}))
    with pytest.raises(ValueError, match="lacks the column 'day'"):
        model.transform(log.drop(columns="day"))
