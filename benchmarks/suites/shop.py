"""A shop: who stops buying, what they spend next, and what else goes with an item."""

import timeit
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

from skgraphembed import Graph, LinkRecommender, NodeHistory

from ..report import seconds

TYPES = "user", "item"
DATES = pd.date_range("2011-01-01", periods=12, freq="MS")
TRAINING_DATES, TEST_DATE = DATES[5:10], DATES[10]
MONTH = pd.Timedelta("30D")
#: Deeper trees do worse with all of these features.
TREES = {"max_depth": 3, "learning_rate": 0.05}


def read_orders(data):
    orders = pd.read_csv(data / "online_retail" / "links.csv.gz").dropna(subset="user")
    orders = orders.query("quantity > 0 and price > 0").astype({"user": int})
    dates = pd.to_datetime(orders["time"], unit="s")
    return orders.assign(time=dates, spend=orders["quantity"] * orders["price"])


def customers_at(orders, dates):
    """Return a row for each date and each customer who had bought before it."""
    first = orders.groupby("user")["time"].min()
    parts = [pd.DataFrame({"user": first.index[first < d], "time": d}) for d in dates]
    return pd.concat(parts, ignore_index=True)


def next_spend(orders, X):
    parts = []
    for date, rows in X.groupby("time"):
        soon = orders[orders["time"].between(date, date + MONTH, "left")]
        parts.append(rows["user"].map(soon.groupby("user")["spend"].sum()))
    return pd.concat(parts).fillna(0)


def in_pandas(orders, X, windows=()):
    """Return recency, age, the numbers of lines, visits and items, and the spend."""
    parts = []
    for date, rows in X.groupby("time"):
        past = orders.loc[orders["time"] < date, ["user", "item", "time", "spend"]]
        table = past.groupby("user").agg(
            recency=("time", "max"),
            age=("time", "min"),
            lines=("time", "size"),
            visits=("time", "nunique"),
            items=("item", "nunique"),
            spend=("spend", "sum"),
        )
        for name in ("recency", "age"):
            table[name] = (date - table[name]).dt.total_seconds()
        for window in windows:
            recent = past[past["time"] >= date - pd.Timedelta(window)].groupby("user")
            table[f"visits_{window}"] = recent["time"].nunique()
            table[f"spend_{window}"] = recent["spend"].sum()
        parts.append(table.loc[rows["user"]].fillna(0))
    return pd.concat(parts).to_numpy()


def by_node_history(orders, X, half_lives=None):
    graph = Graph.from_dataframe(orders, types=TYPES, time="time", weight="spend")
    return NodeHistory(graph=graph, half_lives=half_lives).fit_transform(X)


def customer_scores(orders, describe):
    X = customers_at(orders, DATES)
    features = describe(orders, X)
    spent = min(timeit.repeat(lambda: describe(orders, X), number=1, repeat=3))
    y = np.log1p(next_spend(orders, X))
    train, test = X["time"].isin(TRAINING_DATES), X["time"] == TEST_DATE
    aucs, r2s = [], []
    for seed in range(5):
        churn = HistGradientBoostingClassifier(**TREES, random_state=seed)
        churn.fit(features[train], y[train] == 0)
        chances = churn.predict_proba(features[test])[:, 1]
        aucs.append(roc_auc_score(y[test] == 0, chances))
        spend = HistGradientBoostingRegressor(**TREES, random_state=seed)
        r2s.append(spend.fit(features[train], y[train]).score(features[test], y[test]))
    return {
        "Churn AUC": f"{np.mean(aucs):.3f}",
        "R² of log spend": f"{np.mean(r2s):.3f}",
        "Twelve dates, s": seconds(spent),
    }


def marks(rows, column, items):
    """Return a 0/1 matrix with a row for each item, and a column for each value."""
    rows = rows[rows["item"].isin(items)].drop_duplicates(["item", column])
    cells = items.get_indexer(rows["item"]), pd.factorize(rows[column])[0]
    shape = len(items), rows[column].nunique()
    return sparse.csr_array((np.ones(len(rows)), cells), shape)


def by_co_counts(past, column, items):
    cosines = cosine_similarity(marks(past, column, items))
    np.fill_diagonal(cosines, -1)
    return np.argsort(-cosines)[:, :10]


def by_recommender(past, items):
    model = LinkRecommender(types=TYPES, time="time", n_jobs=2).fit(past)
    table = model.most_similar(pd.Series(items, name="item"), as_frame=True)
    return items.get_indexer(table["target"]).reshape(-1, 10)


def precision(similar, baskets):
    """Return the share of an item's ten that are in its basket, over all lines."""
    together = (baskets @ baskets.T).toarray()
    return np.take_along_axis(together, similar, axis=1).sum() / (10 * baskets.nnz)


def also_bought(orders):
    earlier = orders["time"] < TEST_DATE
    past = orders[earlier]
    items = pd.Index(past["item"].unique())
    baskets = marks(orders[~earlier], "invoice", items)
    similar = {
        "Cosine of co-counts, by customer": by_co_counts(past, "user", items),
        "Cosine of co-counts, by invoice": by_co_counts(past, "invoice", items),
        "`LinkRecommender.most_similar`": by_recommender(past, items),
    }
    return [
        {"Method": name, "Precision@10": f"{precision(found, baskets):.3f}"}
        for name, found in similar.items()
    ]


def run(data):
    orders = read_orders(data)
    contenders = {
        "`groupby` in pandas": in_pandas,
        "The same, with visits and spend in the last 30 and 90 days": partial(
            in_pandas, windows=["30D", "90D"]
        ),
        "`NodeHistory`": by_node_history,
        "`NodeHistory`, half-lives of 7, 30 and 90 days": partial(
            by_node_history, half_lives=["7D", "30D", "90D"]
        ),
    }
    rows = [
        {"Features": k, **customer_scores(orders, f)} for k, f in contenders.items()
    ]
    yield "customers", rows
    yield "also-bought", also_bought(orders)
