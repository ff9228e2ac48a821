"""The main job: a 3 × 3 × 2 search over p, q and dimension on BlogCatalog."""

from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from skgraphembed import Graph, Node2Vec, TopKF1Scorer, clear_cache

from ..graphs import load
from ..report import seconds
from ..runner import timed

GRID = {
    "node2vec__p": [0.25, 1, 4],
    "node2vec__q": [0.25, 1, 4],
    "node2vec__n_components": [32, 128],
}


def _search(adjacency, labels):
    model = make_pipeline(
        Node2Vec(graph=Graph(adjacency), n_jobs=2),
        OneVsRestClassifier(LogisticRegression()),
    )
    folds = KFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(model, GRID, scoring=TopKF1Scorer(), cv=folds)
    embed, embedding_times = Node2Vec._embed, []

    def timed_embed(*args):
        encoding, elapsed = timed(embed, *args)
        embedding_times.append(elapsed)
        return encoding

    clear_cache()
    with patch.object(Node2Vec, "_embed", timed_embed):
        _, elapsed = timed(search.fit, np.arange(len(labels)), labels)
    best = (f"{name.split('__')[1]}={v}" for name, v in search.best_params_.items())
    return {
        "Seconds": seconds(elapsed),
        "Of that, embedding": seconds(sum(embedding_times)),
        "Embeddings made": len(embedding_times),
        "Best Micro-F1": f"{100 * search.best_score_:.1f}",
        "At": ", ".join(best),
    }


def run(data):
    adjacency, labels = load("blogcatalog", data)
    rows = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            rows.append({"Classifier's threads": threads} | _search(adjacency, labels))
    yield "search", rows
