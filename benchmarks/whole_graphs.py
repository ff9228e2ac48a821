"""Accuracy, time and memory of the whole-graph methods on three TU collections.

Accuracy is that of a random forest of 300 trees over five stratified folds, with the
embedder fitted inside each fold. Time and memory are those of `fit_transform` on the
whole collection with two threads, in a fresh process.
"""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import skgraphembed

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
#: Ivanov and Burnaev (2018), with a tuned SVM and folds of their own.
PUBLISHED = {
    "MUTAG": {"Published: anonymous walks": 87.9},
    "IMDB-BINARY": {"Published: distribution": 73.1, "Published: learned": 74.5},
    "REDDIT-BINARY": {"Published: distribution": 83.0, "Published: learned": 87.9},
}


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
    import gensim  # noqa: F401  (imports are not timed)

    graphs, _ = skgraphembed.read_tu(path)
    start = time.perf_counter()
    build(method, n_jobs=2).fit_transform(graphs)
    seconds = time.perf_counter() - start
    # getrusage would report the parent's peak, if that is higher.
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return {"seconds": seconds, "peak_gb": int(peak[1]) * 1024 / 1e9}


def run(data: Path) -> list[dict]:
    """Return a row for each collection and method. Published rows have no cost."""
    rows = []
    for dataset, place in COLLECTIONS.items():
        path = data / place
        scores = accuracies(list(map(build, METHODS)), *skgraphembed.read_tu(path))
        found = dict(zip(METHODS, scores, strict=True)) | PUBLISHED[dataset]
        for method, accuracy in found.items():
            row = {"dataset": dataset, "method": method, "accuracy": accuracy}
            row |= {"seconds": None, "peak_gb": None}
            if method in METHODS:
                command = [sys.executable, __file__, method, path]
                row |= json.loads(subprocess.check_output(command))
            rows.append(row)
    return rows


if __name__ == "__main__":
    print(json.dumps(cost(*sys.argv[1:])))
