"""Accuracy, time and memory of the whole-graph methods on three TU collections.

Accuracy is that of a random forest of 300 trees over five stratified folds, with the
embedder fitted inside each fold. Time and memory are those of `fit_transform` on the
largest collection with two threads, in a fresh process.
"""

import multiprocessing

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import skgraphembed

from ..contenders import peak_gigabytes
from ..report import seconds
from ..runner import timed

#: Where each collection lies in the data folder.
COLLECTIONS = {
    "MUTAG": "MUTAG",
    "IMDB-BINARY": "IMDB-BINARY/IMDB-BINARY.zip",
    "REDDIT-BINARY": "REDDIT-BINARY/REDDIT-BINARY.zip",
}
BASELINE = "Degree histogram"
METHODS = [
    "PooledEmbedding",
    "VirtualNodeEmbedding",
    "AnonymousWalkDistribution",
    "AnonymousWalkEmbedding",
    BASELINE,
]


def count_degrees(graphs):
    degrees = (np.diff(graph.adjacency.indptr) for graph in graphs)
    counts = (np.unique(each, return_counts=True) for each in degrees)
    return [dict(zip(*pair, strict=True)) for pair in counts]


def build(method, n_jobs=None):
    """Return the method with its default settings."""
    if method == BASELINE:
        counter = FunctionTransformer(count_degrees)
        return make_pipeline(counter, DictVectorizer(sparse=False))
    return getattr(skgraphembed, method)(n_jobs=n_jobs)


def fold_accuracy(embedder, graphs, y, train, test):
    forest = RandomForestClassifier(300, random_state=0)
    model = make_pipeline(clone(embedder), forest)
    model.fit([graphs[i] for i in train], y[train])
    return 100 * model.score([graphs[i] for i in test], y[test])


def accuracies(embedders, graphs, y, n_jobs=2):
    """Return the mean accuracy of each embedder, in percent."""
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(y, y))
    scores = Parallel(n_jobs)(
        delayed(fold_accuracy)(embedder, graphs, y, *fold)
        for embedder in embedders
        for fold in folds
    )
    return np.reshape(scores, (len(embedders), -1)).mean(axis=1).tolist()


def cost(method, path):
    """Return the seconds and the peak memory of one run in this process."""
    import gensim.models  # noqa: F401  (imports are not timed)

    graphs, _ = skgraphembed.read_tu(path)
    _, elapsed = timed(build(method, n_jobs=2).fit_transform, graphs)
    return elapsed, peak_gigabytes()


def run(data):
    rows = [{"Method": name if name == BASELINE else f"`{name}`"} for name in METHODS]
    for dataset, place in COLLECTIONS.items():
        scores = accuracies(
            list(map(build, METHODS)), *skgraphembed.read_tu(data / place)
        )
        for row, accuracy in zip(rows, scores, strict=True):
            row[dataset] = f"{accuracy:.1f}"
    for row, method in zip(rows, METHODS, strict=True):
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            elapsed, peak = fresh.apply(
                cost, (method, data / COLLECTIONS["REDDIT-BINARY"])
            )
        row |= {"Seconds": seconds(elapsed), "GB": f"{peak:.2f}"}
    yield "whole_graphs", rows
