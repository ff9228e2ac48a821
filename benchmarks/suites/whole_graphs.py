"""Accuracy, time and memory of the whole-graph methods on five TU collections.

Accuracy is that of a random forest of 300 trees over five stratified folds, with the
embedder fitted inside each fold. Time and memory are those of `fit_transform` on the
largest collection with two threads, in a fresh process.
"""

import multiprocessing
from collections import Counter

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import skgraphembed as sk

from ..contenders import peak_gigabytes
from ..report import seconds
from ..runner import timed

#: Where each collection lies in the data folder.
COLLECTIONS = {
    "MUTAG": "MUTAG",
    "NCI1": "NCI1",
    "ENZYMES": "ENZYMES",
    "IMDB-BINARY": "IMDB-BINARY/IMDB-BINARY.zip",
    "REDDIT-BINARY": "REDDIT-BINARY/REDDIT-BINARY.zip",
}
LARGEST = "REDDIT-BINARY"
LABELLED = ["MUTAG", "NCI1", "ENZYMES"]
PLAIN = ["MUTAG", "IMDB-BINARY", "REDDIT-BINARY"]


def count_kinds(graphs):
    """Count each graph's nodes by degree and label."""
    return [
        Counter(
            f"{degree} {None if graph.labels is None else graph.labels[node]}"
            for node, degree in enumerate(np.diff(graph.adjacency.indptr).tolist())
        )
        for graph in graphs
    ]


def mean_attributes(graphs):
    return np.array([graph.attributes[0].values.mean(axis=0) for graph in graphs])


#: Each method with its default settings, and the collections that it is run on.
METHODS = {
    "`WeisfeilerLehman`": (sk.WeisfeilerLehman(), [*LABELLED, "IMDB-BINARY"]),
    "`PooledEmbedding`": (sk.PooledEmbedding(), COLLECTIONS),
    "`PooledEmbedding` of `AttributeEmbedding`": (
        sk.PooledEmbedding(embedder=sk.AttributeEmbedding()),
        LABELLED,
    ),
    "`VirtualNodeEmbedding`": (sk.VirtualNodeEmbedding(), COLLECTIONS),
    "`AnonymousWalkDistribution`": (sk.AnonymousWalkDistribution(), PLAIN),
    "`AnonymousWalkEmbedding`": (sk.AnonymousWalkEmbedding(), PLAIN),
    "Nodes counted by degree and label": (
        make_pipeline(FunctionTransformer(count_kinds), DictVectorizer(sparse=False)),
        COLLECTIONS,
    ),
    "Mean of the attributes": (FunctionTransformer(mean_attributes), ["ENZYMES"]),
}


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

    graphs, _ = sk.read_tu(path)
    embedder = METHODS[method][0]
    if "n_jobs" in embedder.get_params():
        embedder.set_params(n_jobs=2)
    _, elapsed = timed(embedder.fit_transform, graphs)
    return elapsed, peak_gigabytes()


def run(data):
    blank = dict.fromkeys(COLLECTIONS, "")
    rows = {method: {"Method": method, **blank} for method in METHODS}
    for dataset, place in COLLECTIONS.items():
        chosen = {name: model for name, (model, on) in METHODS.items() if dataset in on}
        scores = accuracies(chosen.values(), *sk.read_tu(data / place))
        for method, accuracy in zip(chosen, scores, strict=True):
            rows[method][dataset] = f"{accuracy:.1f}"
    for method in (name for name, (_, on) in METHODS.items() if "IMDB-BINARY" in on):
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            elapsed, peak = fresh.apply(cost, (method, data / COLLECTIONS[LARGEST]))
        rows[method] |= {"Seconds": seconds(elapsed), "GB": f"{peak:.2f}"}
    yield "whole_graphs", list(rows.values())
