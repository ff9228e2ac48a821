"""Predict a number on each node, with no tuning and no validation set."""

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import r2_score
from sklearn.preprocessing import normalize

from skgraphembed import Graph, NodeClassifier, NodeRegressor, clear_cache

from ..report import seconds
from ..runner import timed

GRAPHS, SHARES = ("us_counties", "twitch_views"), (0.6, 0.1)
N_SPLITS, N_BINS = 3, 4


def load(folder):
    """Return the graph with its attributes, those as a frame, and the numbers."""
    nodes = pd.read_csv(folder / "nodes.csv.gz", index_col="id")
    edges = pd.read_csv(folder / "edges.csv.gz").to_numpy()
    y = nodes.pop("y").to_numpy()
    return Graph.from_edges(edges, nodes=nodes.index).with_attributes(nodes), nodes, y


def _spreading(step, train, y):
    """Set each unknown number to its neighbours' mean, again and again."""
    spread = np.full(step.shape[0], y.mean())
    for _ in range(50):
        spread[train] = y
        spread = y.mean() + step @ (spread - y.mean())
    return spread


def _mean_attributes(step, own):
    """Return the attributes, or 32 axes of words, and their means at two steps."""
    if "words" in own:
        counts = CountVectorizer().fit_transform(own["words"].fillna(""))
        own = TruncatedSVD(32, random_state=0).fit_transform(counts)
    return np.hstack([own, step @ own, step @ (step @ own)])


def _fit_and_predict(estimator, graph, train, y):
    clear_cache()  # so that the time includes the embeddings
    return estimator(graph=graph).fit(graph.nodes[train], y).predict(graph.nodes)


def compare(graph, attributes, y, share):
    """Return the mean R² of each method, and the median seconds of our two."""
    step = normalize(graph.adjacency, "l1")
    table, scores, times = _mean_attributes(step, attributes), [], []
    for seed in range(N_SPLITS):
        order = np.random.default_rng(seed).permutation(len(y))
        train, test = np.split(order, [int(share * len(y))])
        known, bins = y[train], pd.qcut(y[train], N_BINS, labels=False)
        ours, for_numbers = timed(_fit_and_predict, NodeRegressor, graph, train, known)
        _, for_bins = timed(_fit_and_predict, NodeClassifier, graph, train, bins)
        trees = HistGradientBoostingRegressor(random_state=0).fit(table[train], known)
        predictions = ours, _spreading(step, train, known), trees.predict(table)
        scores.append([r2_score(y[test], each[test]) for each in predictions])
        times.append([for_numbers, for_bins])
    cells = [f"{score:.3f}" for score in np.mean(scores, axis=0)]
    cells += map(seconds, np.median(times, axis=0))
    columns = ["`NodeRegressor`", "Spreading", "Boosting"]
    columns += ["Seconds", "Seconds of `NodeClassifier`"]
    return dict(zip(columns, cells, strict=True))


def run(data):
    rows = []
    for name in GRAPHS:
        loaded = load(data / name)
        for share in SHARES:
            row = {"Graph": name, "Labelled": f"{share:.0%}"}
            rows.append(row | compare(*loaded, share))
    yield "numbers", rows
