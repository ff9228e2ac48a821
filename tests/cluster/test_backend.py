"""Walks and searches on real Dask worker processes, on the loopback address."""

import os
import pickle

import joblib
import networkx as nx
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import Pipeline

from skgraphembed import DaskBackend, ProNE, random_walks
from skgraphembed._utils.threads import running, thread_count
from tests.helpers import planted_blocks

MATRIX, BLOCKS = planted_blocks(400, inside=4, across=2)
NODES, GRID = np.arange(400), {"embed__n_components": [2, 3, 4, 8]}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


class Fragile(LogisticRegression):
    """Takes its worker down, the first time that it is fitted in one."""

    def __init__(self, fuse=None):
        super().__init__()
        self.fuse = fuse

    def fit(self, X, y):
        if self.fuse:
            try:
                self.fuse.unlink()
            except FileNotFoundError:
                pass
            else:
                os._exit(1)
        return super().fit(X, y)


def pipeline(fuse=None):
    embedder = ProNE(graph=nx.Graph(MATRIX), n_components=4)
    return Pipeline([("embed", embedder), ("classify", Fragile(fuse))])


def searching(search, **options):
    def job(model, cv, n_jobs):
        found = search(
            model, GRID, cv=cv, n_jobs=n_jobs, error_score="raise", **options
        )
        stored = pickle.dumps(found.fit(NODES, BLOCKS).best_estimator_)
        return [
            *found.cv_results_["mean_test_score"],
            *pickle.loads(stored).predict(NODES),
        ]

    return job


JOBS = {
    "score": lambda model, **more: list(cross_val_score(model, NODES, BLOCKS, **more)),
    "predict": lambda model, **more: list(
        cross_val_predict(model, NODES, BLOCKS, **more)
    ),
    "grid": searching(GridSearchCV),
    "halving": searching(HalvingGridSearchCV, random_state=0),
}
each_job = pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)


@each_job
@pytest.mark.parametrize("cv", [2, 5])  # fewer and more folds than threads
@pytest.mark.parametrize("ours", [False, True])
def test_a_cluster_gives_one_machines_results(client, job, cv, ours):
    with joblib.parallel_config(backend=DaskBackend(client) if ours else "dask"):
        spread = job(pipeline(), cv=cv, n_jobs=-1)
    assert spread == job(pipeline(), cv=cv, n_jobs=1)


@each_job
def test_a_job_survives_a_lost_worker(client, job, tmp_path):
    client.wait_for_workers(2)
    (fuse := tmp_path / "fuse").touch()
    with joblib.parallel_config(backend=DaskBackend(client)):
        spread = job(pipeline(fuse), cv=3, n_jobs=-1)
    assert not fuse.exists()
    assert spread == job(pipeline(), cv=3, n_jobs=1)


@pytest.mark.parametrize("ours", [False, True])
def test_walks_are_made_by_the_workers(client, ours, monkeypatch):
    expected = random_walks(MATRIX, n_walks=30, q=2)
    monkeypatch.setattr("skgraphembed.walks.corpus.Corpus.make", None)  # only here
    with joblib.parallel_config(backend=DaskBackend(client) if ours else "dask"):
        assert np.array_equal(random_walks(MATRIX, n_walks=30, q=2), expected)


def test_a_tasks_error_reaches_the_caller(client):
    with (
        joblib.parallel_config(backend=DaskBackend(client)),
        pytest.raises(ValueError, match="Unknown node id"),
    ):
        cross_val_predict(pipeline(), NODES + 1, BLOCKS)


def test_a_worker_gives_a_fit_its_threads(client):
    def threads():
        with running(-1):
            return thread_count()

    assert client.submit(threads).result() == min(2, joblib.cpu_count())
