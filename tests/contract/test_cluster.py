"""Walks and searches on real Dask worker processes, on the loopback address."""

import os
import pickle
from pathlib import Path

import joblib
import networkx as nx
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from skgraphembed import Graph, Node2Vec, random_walks
from tests.helpers import planted_blocks

MATRIX, BLOCKS = planted_blocks(400, inside=4, across=2)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def record_arrivals(folder):
    """In a worker: note each graph that is unpickled, and each walk chunk made."""
    from skgraphembed.walks.corpus import Corpus

    def noting(owner, name):
        original = getattr(owner, name)

        def noted(*args):
            with Path(folder, f"{name}-{os.getpid()}").open("a") as log:
                log.write("x")
            return original(*args)

        setattr(owner, name, noted)

    noting(Graph, "__setstate__")
    noting(Corpus, "make")


def search(scoring=None):
    embedder = Node2Vec(graph=nx.Graph(MATRIX), n_components=8, n_walks=1)
    model = Pipeline([("embed", embedder), ("classify", LogisticRegression())])
    grid = {"embed__q": [0.5, 1, 2, 4]}
    found = GridSearchCV(model, grid, cv=3, scoring=scoring, error_score="raise")
    return found.fit(np.arange(400), BLOCKS)


def scores(found):
    return found.cv_results_["mean_test_score"].tolist()


@pytest.mark.parametrize(
    "job",
    [lambda: random_walks(MATRIX, n_walks=30, q=2).tolist(), lambda: scores(search())],
)
def test_workers_get_the_graph_once_and_agree_with_one_machine(client, tmp_path, job):
    client.run(record_arrivals, tmp_path)
    with joblib.parallel_config(backend="dask"):
        spread = job()
    assert spread == job()
    assert [path.read_text() for path in tmp_path.glob("__setstate__-*")] == ["x", "x"]
    assert list(tmp_path.glob("make-*"))


def test_a_search_survives_a_lost_worker_and_is_stored_whole(client, tmp_path):
    def score_or_die(model, X, y):
        if model[0].q == 1 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return model.score(X, y)

    with joblib.parallel_config(backend="dask"):
        spread = search(score_or_die)
        stored = pickle.dumps(spread.best_estimator_)
    assert (tmp_path / "died").exists()
    assert scores(spread) == scores(search())
    assert b"cluster" not in stored
    assert (pickle.loads(stored)[0].graph.adjacency != MATRIX).nnz == 0
