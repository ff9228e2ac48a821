"""The main job: a 3 × 3 × 2 search over p, q and dimension on BlogCatalog."""

import time
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from skgraphembed import Graph, Node2Vec, TopKF1Scorer
from skgraphembed.base.reuse import forget

from ..graphs import load
from ..report import seconds

GRID = {
    "node2vec__p": [0.25, 1, 4],
    "node2vec__q": [0.25, 1, 4],
    "node2vec__n_components": [32, 128],
}


def run(data):
    adjacency, labels = load("blogcatalog", data)
    model = make_pipeline(
        Node2Vec(graph=Graph(adjacency), n_jobs=2),
        OneVsRestClassifier(LogisticRegression()),
    )
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(model, GRID, scoring=TopKF1Scorer(), cv=folds)
    forget()
    with patch.object(
        Node2Vec, "_embed", autospec=True, side_effect=Node2Vec._embed
    ) as spy:
        start = time.perf_counter()
        search.fit(np.arange(len(labels)), labels)
        elapsed = time.perf_counter() - start
    best = {
        name.removeprefix("node2vec__"): v for name, v in search.best_params_.items()
    }
    row = {
        "Seconds": seconds(elapsed),
        "Embeddings made": spy.call_count,
        "Best Micro-F1": f"{100 * search.best_score_:.1f}",
        "At": ", ".join(f"{name}={value}" for name, value in best.items()),
    }
    yield "search", [row]
