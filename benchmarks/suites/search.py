"""The main job, run in each plain way: a 3 × 3 × 2 search on BlogCatalog."""

from tempfile import TemporaryDirectory

import numpy as np
from joblib.externals.loky import get_reusable_executor
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from skgraphembed import Graph, Node2Vec, TopKF1Scorer, clear_cache

from ..graphs import load
from ..report import seconds
from ..runner import timed

GRID = {
    "node2vec__p": [0.25, 1, 4],
    "node2vec__q": [0.25, 1, 4],
    "node2vec__n_components": [32, 128],
}
#: Where the two jobs go, whether fits are shared through a folder, and the solver.
WAYS = [
    ("search", True, "lbfgs"),
    ("search", False, "lbfgs"),
    ("embedder", False, "newton-cg"),
    ("embedder", False, "lbfgs"),
]


def _search(graph, labels, parallel, shared, solver):
    jobs = {"search": None, "embedder": None, parallel: 2}
    with TemporaryDirectory() as folder:
        model = make_pipeline(
            Node2Vec(
                graph=graph, n_jobs=jobs["embedder"], memory=folder if shared else None
            ),
            OneVsRestClassifier(LogisticRegression(solver=solver)),
        )
        folds = KFold(5, shuffle=True, random_state=0)
        search = GridSearchCV(
            model, GRID, scoring=TopKF1Scorer(), cv=folds, n_jobs=jobs["search"]
        )
        clear_cache()
        get_reusable_executor().shutdown()  # workers keep fits too
        _, elapsed = timed(search.fit, np.arange(len(labels)), labels)
    best = (f"{name.split('__')[1]}={v}" for name, v in search.best_params_.items())
    return {
        "`n_jobs=2` on": f"the {parallel}" + shared * ", with `memory=`",
        "Classifier's solver": solver,
        "Seconds": seconds(elapsed),
        "Best Micro-F1": f"{100 * search.best_score_:.1f}",
        "At": ", ".join(best),
    }


def run(data):
    adjacency, labels = load("blogcatalog", data)
    rows = []
    for way in WAYS:
        rows.append(_search(Graph(adjacency), labels, *way))
        yield "search", rows
