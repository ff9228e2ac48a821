"""Features of dated events: spotting bad ratings."""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import FunctionTransformer

from skgraphembed import EdgeFeatures, EdgeHistory, ProNE

DAY = 86_400
ENDS = {"source": "src", "target": "dst", "types": False}
CONTENDERS = {
    "`EdgeFeatures`, 32 columns of `ProNE`": EdgeFeatures(
        ProNE(n_components=32), **ENDS, directed=True
    ),
    "`EdgeHistory`": EdgeHistory(**ENDS, time="time"),
    "`EdgeHistory`, labels a week old": EdgeHistory(
        **ENDS, time="time", label_delay=7 * DAY
    ),
}


def running_counts(log, keys=("src", "dst")):
    """Return each key's count, and its times since its last and its first row."""
    columns = []
    for key in keys:
        times = log.groupby(key, sort=False)["time"]
        columns += [times.cumcount(), times.diff(), log.time - times.transform("first")]
    return np.column_stack(columns)


def average_precision(X, y, features):
    """Train on all earlier rows and test on a tenth, for each of the last four."""
    scores = []
    for tenth in range(6, 10):
        start, end = len(X) * tenth // 10, len(X) * (tenth + 1) // 10
        past = features.fit_transform(X[:start], y[:start])
        future = features.transform(X[start:end])
        for seed in range(5):  # the trees' seed alone moves a score by 0.01
            trees = HistGradientBoostingClassifier(random_state=seed)
            chances = trees.fit(past, y[:start]).predict_proba(future)[:, 1]
            scores.append(average_precision_score(y[start:end], chances))
    return f"{np.mean(scores):.3f}"


def bad_ratings(data):
    log = pd.read_csv(data / "bitcoin_otc" / "links.csv.gz")
    log = log.sort_values("time", kind="stable")
    y = (log.pop("rating") <= -5).to_numpy()
    counts = average_precision(running_counts(log), y, FunctionTransformer())
    scores = {"Running counts in pandas": counts}
    scores |= {name: average_precision(log, y, f) for name, f in CONTENDERS.items()}
    return [{"Features": name, "Average precision": s} for name, s in scores.items()]


def run(data):
    yield "events", bad_ratings(data)
