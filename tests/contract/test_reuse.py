"""One fit per candidate, and nothing stale or shared."""

import multiprocessing
import os
import pickle
import time
from pathlib import Path

import joblib
import networkx as nx
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_info

from skgraphembed import HOPE, Node2Vec, ProNE
from skgraphembed._utils import cache as reuse
from skgraphembed._utils.threads import running, thread_count
from skgraphembed.nodes.tables import walk_embedder as walk_base
from tests.helpers import planted_blocks

MATRIX, BLOCKS = planted_blocks(60)


class Logged(Node2Vec):
    """Notes each real fit beside its `memory` folder, whichever process runs it."""

    def _embed(self, graph, seed):
        with (Path(self.memory).parent / "fits").open("a") as log:
            print(self.q, file=log)
        return super()._embed(graph, seed)


def counted(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(1) or original(*args))
    return calls


def search(embedder, grid, **options):
    model = Pipeline([("embed", embedder), ("classify", LogisticRegression())])
    grid = {f"embed__{name}": values for name, values in grid.items()}
    return GridSearchCV(model, grid, error_score="raise", **options).fit(
        np.arange(60), BLOCKS
    )


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_search_embeds_each_candidate_once_and_shares_the_start(monkeypatch, n_jobs):
    fits = counted(monkeypatch, Node2Vec, "_embed")
    starts = counted(monkeypatch, walk_base, "spectral_start")
    blas = threadpool_info()
    grid = {"p": [0.5, 2], "q": [0.5, 2], "n_components": [4, 8]}
    with joblib.parallel_config(backend="threading"):
        search(Node2Vec(graph=nx.Graph(MATRIX), n_walks=2), grid, n_jobs=n_jobs)
    assert (len(fits), len(starts)) == (8, 2)
    assert threadpool_info()[: len(blas)] == blas


def test_worker_processes_share_fits_through_a_folder(tmp_path):
    embedder = Logged(
        graph=MATRIX, n_components=4, memory=tmp_path / "cache", n_jobs=-1
    )
    search(embedder, {"q": [1, 2, 3]}, n_jobs=2)
    assert sorted((tmp_path / "fits").read_text().split()) == ["1", "2", "3"]


def test_a_changed_graph_is_embedded_afresh():
    graph = nx.karate_club_graph()
    model = ProNE(graph=graph, n_components=4)
    before = model.fit_transform([0])
    graph[0][1]["weight"] = 50
    assert not np.allclose(model.fit_transform([0]), before)


def test_a_matrix_parameter_is_reused_by_its_content(monkeypatch):
    fits, proximity = counted(monkeypatch, HOPE, "_embed"), MATRIX @ MATRIX
    search(HOPE(graph=MATRIX, proximity=proximity), {"n_components": [4]})
    assert len(fits) == 1
    proximity.data[0] += 1
    HOPE(n_components=4, proximity=proximity).fit(MATRIX)
    assert len(fits) == 2


def test_reused_vectors_belong_to_their_owner():
    first, second = (ProNE(n_components=4).fit(MATRIX) for _ in range(2))
    expected = first.embedding_.copy()
    first.embedding_ *= 0
    second.embedding_ *= 0
    assert np.array_equal(ProNE(n_components=4).fit_transform(MATRIX), expected)


@pytest.mark.parametrize(
    "first, second",
    [
        ({"random_state": None}, {"random_state": None}),
        ({"random_state": np.random.RandomState(0)},) * 2,
        ({"n_jobs": 2}, {"n_jobs": 1}),
    ],
)
def test_what_may_differ_is_not_reused(monkeypatch, first, second):
    fits = counted(monkeypatch, Node2Vec, "_embed")
    for params in (first, second):
        Node2Vec(n_components=4, n_walks=1, **params).fit(MATRIX)
    assert len(fits) == 2


def test_reuse_is_bounded_and_drops_the_oldest(monkeypatch):
    monkeypatch.setattr(reuse, "MAX_BYTES", 20_000)
    made = []
    for name in "abacab":
        reuse.reuse(name, lambda name=name: made.append(name) or np.zeros(1000))
    assert made == list("abcb")
    for name in "xxyx":  # too large to keep, except while it is the newest
        reuse.reuse(name, lambda name=name: made.append(name) or np.zeros(5000))
    assert made[4:] == list("xyx")


class Stalls:
    def __init__(self, flag):
        self.flag = flag

    def __call__(self):
        self.flag.touch()
        time.sleep(60)

    def __reduce__(self):
        self()


def stall(folder, while_writing):
    stalls = Stalls(folder / "stalled")
    reuse.reuse(
        "key", (lambda: [np.ones(10**5), stalls]) if while_writing else stalls, folder
    )


@pytest.mark.parametrize("while_writing", [False, True])
def test_a_killed_worker_neither_blocks_nor_corrupts(tmp_path, while_writing):
    context = multiprocessing.get_context("spawn")
    worker = context.Process(target=stall, args=(tmp_path, while_writing))
    worker.start()
    while worker.is_alive() and not (tmp_path / "stalled").exists():
        time.sleep(0.02)
    worker.kill()
    worker.join()
    assert (tmp_path / "stalled").exists()
    assert reuse.reuse("key", lambda: "fresh", tmp_path) == "fresh"
    reuse.forget()
    assert reuse.reuse("key", lambda: "again", joblib.Memory(tmp_path)) == "fresh"


def test_a_truncated_entry_is_made_again(tmp_path):
    reuse.reuse("key", lambda: np.ones(100), tmp_path)
    [entry] = [
        path for path in (tmp_path / "skgraphembed").iterdir() if not path.suffix
    ]
    os.truncate(entry, 200)
    reuse.forget()
    assert reuse.reuse("key", lambda: "fresh", tmp_path) == "fresh"


def threads_for_all_cores():
    with running(-1):
        return thread_count()


def test_workers_do_not_oversubscribe():
    counts = joblib.Parallel(2)(joblib.delayed(threads_for_all_cores)() for _ in "ab")
    assert sum(counts) <= max(2, joblib.cpu_count())
    assert threads_for_all_cores() == joblib.cpu_count()


def test_a_pickle_from_a_later_format_is_refused(monkeypatch):
    monkeypatch.setattr("skgraphembed.estimator.FORMAT_VERSION", 99)
    stored = pickle.dumps(ProNE())
    monkeypatch.undo()
    with pytest.raises(ValueError, match="format 99"):
        pickle.loads(stored)
