"""One fit per candidate, and nothing stale or shared."""

import errno
import multiprocessing
import os
import pickle
import threading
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
from skgraphembed.walks import start as walk_base
from tests.helpers import planted_blocks

MATRIX, BLOCKS = planted_blocks(60)


def counted(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(
        owner, name, lambda *a, **k: calls.append(1) or original(*a, **k)
    )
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
    grid = {"p": [0.5, 2], "window": [2, 5], "q": [1, 2]}
    with joblib.parallel_config(backend="threading"):
        search(Node2Vec(graph=nx.Graph(MATRIX), n_walks=2), grid, n_jobs=n_jobs)
    assert (len(fits), len(starts)) == (8, 3)  # at q = 1, p does not alter the flows
    assert threadpool_info()[: len(blas)] == blas


def test_worker_processes_share_fits_through_a_folder(tmp_path):
    class Logged(Node2Vec):
        reusable = True

        def _embed(self, graph, seed):
            with (tmp_path / "fits").open("a") as log:
                print(self.q, file=log)
            return super()._embed(graph, seed)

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
    with pytest.raises(ValueError, match="read-only"):
        first.embedding_ *= 0
    second.embedding_ = 0 * second.embedding_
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


def stall(folder):
    reuse.reuse("key", lambda: (folder / "stalled").touch() or time.sleep(60), folder)


def test_a_killed_worker_does_not_block(tmp_path):
    worker = multiprocessing.get_context("spawn").Process(target=stall, args=[tmp_path])
    worker.start()
    while worker.is_alive() and not (tmp_path / "stalled").exists():
        time.sleep(0.02)
    worker.kill()
    worker.join()
    assert (tmp_path / "stalled").exists()
    assert reuse.reuse("key", lambda: "fresh", tmp_path) == "fresh"
    reuse.clear_cache()
    assert reuse.reuse("key", lambda: "again", joblib.Memory(tmp_path)) == "fresh"


def entries(folder):
    return [path.with_suffix("") for path in folder.rglob("*.sha1")]


def test_an_entry_damaged_anywhere_is_never_served(tmp_path):
    def fetch():
        return reuse.reuse("key", lambda: [np.arange(1.0, 30), np.ones(3)], tmp_path)

    expected = np.concatenate(fetch())
    [entry] = entries(tmp_path)
    whole = entry.read_bytes()
    for at in range(0, len(whole), 16):
        for rest in (bytes(8) + whole[at + 8 :], b"\xff" + whole[at + 1 :], b""):
            entry.write_bytes(whole[:at] + rest)
            assert np.array_equal(np.concatenate(fetch()), expected)


def test_a_folder_that_cannot_be_written_costs_no_fit(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    stored = ProNE(n_components=4, memory=tmp_path).fit_transform(MATRIX)
    fits = counted(monkeypatch, ProNE, "_embed")
    monkeypatch.setattr(reuse, "FileLock", refuse)
    monkeypatch.setattr(pickle, "dump", refuse)
    assert np.array_equal(
        ProNE(n_components=4, memory=tmp_path).fit_transform(MATRIX), stored
    )
    assert not fits
    (tmp_path / "file").touch()
    for folder in [tmp_path, tmp_path, tmp_path / "file"]:
        assert ProNE(n_components=3, memory=folder).fit_transform(MATRIX).any()
    assert len(fits) == 2  # the process keeps what the folder could not


@pytest.mark.parametrize("spelling", [str, Path])
def test_both_caches_can_be_cleared(tmp_path, monkeypatch, spelling):
    fits = counted(monkeypatch, ProNE, "_embed")
    memory = joblib.Memory(spelling(tmp_path), verbose=0)
    for place, clear in [(memory, memory.clear), (None, reuse.clear_cache)]:
        fits.clear()
        for _ in range(2):
            ProNE(n_components=4, memory=place).fit(MATRIX).fit(MATRIX)
            clear()
        assert len(fits) == 2
    assert not entries(tmp_path)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("hook", ["_embed", "_place"])
def test_a_child_forked_during_fit_or_extend_can_do_the_same(monkeypatch, hook):
    parent, begun, forked = os.getpid(), threading.Event(), threading.Event()
    work = getattr(ProNE, hook)

    def slow(*arguments):
        if os.getpid() == parent:
            begun.set()
            forked.wait()
        return work(*arguments)

    monkeypatch.setattr(ProNE, hook, slow)
    model = ProNE(n_components=4)
    call = {"target": model.fit, "args": [MATRIX]}
    if hook == "_place":
        call = {"target": model.fit(MATRIX).extend, "args": [[("new", 0)]]}
    thread = threading.Thread(**call)
    child = multiprocessing.get_context("fork").Process(**call)
    thread.start()
    begun.wait()
    child.start()
    forked.set()
    thread.join()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def threads_for_all_cores():
    with running(-1):
        return thread_count()


def test_workers_do_not_oversubscribe():
    counts = joblib.Parallel(2)(joblib.delayed(threads_for_all_cores)() for _ in "ab")
    assert sum(counts) <= max(2, joblib.cpu_count())
    assert threads_for_all_cores() == joblib.cpu_count()
