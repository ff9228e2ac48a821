import signal
import threading
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone

from skgraphembed import LINE, DeepWalk, Graph, Node2Vec, random_walks
from skgraphembed.nodes import walk_embedder
from skgraphembed.walks.corpus import Corpus
from skgraphembed.walks.skipgram import SkipGram
from tests.helpers import accuracy, planted_blocks

MATRIX, BLOCKS = planted_blocks(120)
SHARED = {
    "negative": 2,
    "ns_exponent": 0,
    "learning_rate": 0.1,
    "init": "random",
    "normalize": False,
    "random_state": 1,
}
WALKS = {**SHARED, "n_walks": 2, "walk_length": 9, "window": 2}


@pytest.mark.parametrize(
    "model, changes",
    [
        (Node2Vec(n_walks=1), {**WALKS, "p": 0.5, "q": 2}),
        (DeepWalk(n_walks=1), {**WALKS, "negative": 0}),
        (LINE(n_samples=10), {**SHARED, "order": 2, "n_samples": 20}),
    ],
)
def test_each_parameter_changes_the_result(model, changes):
    before = model.set_params(n_components=8).fit_transform(MATRIX)
    for name, value in changes.items():
        after = clone(model).set_params(**{name: value}).fit_transform(MATRIX)
        assert abs(after - before).max() > 1e-3, name


@pytest.mark.parametrize("init", ["random", "spectral"])
@pytest.mark.parametrize(
    "model",
    [Node2Vec(q=2), DeepWalk(negative=0), LINE(order=1), LINE(order=2)],
    ids=repr,
)
def test_every_variant_learns_the_blocks(model, init):
    model = clone(model).set_params(init=init, n_components=16, n_jobs=-1)
    assert accuracy(model.fit_transform(MATRIX), BLOCKS) > 0.93


def pair_loss(model, sources, targets, noise):
    positive = model.decode(np.column_stack([sources, targets]))
    negative = model.decode(np.column_stack([sources, noise]))
    return -np.log(positive).mean() - 5 * np.log1p(-negative).mean()


def draw_noise(counts, size):
    odds = counts**0.75
    return np.random.default_rng(0).choice(len(odds), size, p=odds / odds.sum())


def walk_loss(model, matrix, p, q):
    walks = random_walks(matrix, n_walks=1, p=p, q=q, random_state=9)
    walks = walks[walks[:, -1] >= 0]
    gaps = np.repeat(np.arange(1, 11), np.arange(10, 0, -1))
    centres = np.arange(10, 65)
    sources, targets = walks[:, centres].ravel(), walks[:, centres + gaps].ravel()
    noise = draw_noise(np.bincount(walks.ravel()), len(sources))
    return pair_loss(model, sources, targets, noise)


@pytest.mark.parametrize("in_stages, n_jobs", [(False, 1), (True, 1), (True, 2)])
def test_training_improves_on_the_start(in_stages, n_jobs, monkeypatch):
    if in_stages:  # as on a large graph
        monkeypatch.setattr(walk_embedder, "_MAX_NODES_IN_CACHE", 500)
        monkeypatch.setattr(walk_embedder, "_NODES_PER_STAGE", 100)
    # A narrow start sees the ring, and training then tells its 200 cliques apart.
    ring = nx.to_scipy_sparse_array(nx.connected_caveman_graph(200, 5))
    trained, start = (
        Node2Vec(n_components=16, learning_rate=rate, n_jobs=n_jobs).fit(ring)
        for rate in (None, 1e-12)
    )
    # Training more than halves the loss, whatever the seed.
    assert walk_loss(trained, ring, 1, 1) < 0.7 * walk_loss(start, ring, 1, 1)


def test_the_default_is_still_node2vec():
    matrix = planted_blocks(300, 10, inside=4, across=0.5)[0]
    near, far = {"p": 0.25, "q": 4}, {"p": 4, "q": 0.25}

    def losses(init):
        fits = [
            Node2Vec(n_components=32, init=init, **b).fit(matrix) for b in (near, far)
        ]
        return np.array(
            [[walk_loss(f, matrix, **b) for b in (near, far)] for f in fits]
        )

    ours, paper = losses("spectral"), losses("random")
    assert (ours.diagonal() / paper.diagonal()).max() < 1.2
    effects = [each.sum() - 2 * each.trace() for each in (ours, paper)]
    assert effects[1] > 0.5
    assert effects[0] > effects[1] / 3


@pytest.mark.parametrize("init", ["random", "spectral"])
@pytest.mark.parametrize("order", [1, 2])
def test_line_lowers_its_objective(order, init):
    edges = MATRIX.tocoo()
    noise = draw_noise(MATRIX.sum(axis=0), edges.nnz)
    untrained, trained = (
        pair_loss(
            LINE(n_components=16, order=order, init=init, learning_rate=rate).fit(
                MATRIX
            ),
            *edges.coords,
            noise,
        )
        for rate in (1e-9, None)
    )
    assert trained < untrained - 0.1


def record_sentences(monkeypatch):
    seen = []

    def train(model, sentences, **options):
        seen.extend(sentences)
        return sum(map(len, seen)), None

    monkeypatch.setattr("gensim.models.Word2Vec.train", train)
    return seen


@pytest.mark.parametrize("directed", [False, True])
def test_line_draws_edges_by_weight(monkeypatch, directed):
    seen, arcs = record_sentences(monkeypatch), [(0, 1), (1, 2), (0, 2), (3, 4)]
    graph = Graph.from_edges(arcs, weights=[1, 4, 2, 3], directed=directed)
    LINE(order=2, n_samples=20_000).fit(graph)
    steps = np.sort([step for walk in seen for step in pairwise(walk)]) % 5
    shares = [(steps == arc).all(axis=1).mean() for arc in arcs]
    assert shares == pytest.approx([0.1, 0.4, 0.2, 0.3], abs=0.015)


def test_line_order_1_has_one_table():
    model = LINE(n_components=8, order=1, normalize=False).fit(MATRIX)
    product = model.embedding_[3] @ model.embedding_[7]
    assert model.decode([(3, 7), (7, 3)]) == pytest.approx(
        [1 / (1 + np.exp(-product))] * 2
    )


@pytest.mark.parametrize("init", ["random", "spectral"])
def test_line_order_2_honours_direction(init):
    arcs = np.array([(u, v) for u in range(30) for v in range(30) if (v - u) % 3 == 1])
    model = LINE(n_components=16, order=2, init=init).fit(
        Graph.from_edges(arcs, directed=True)
    )
    assert model.decode(arcs).mean() > 2 * model.decode(arcs[:, ::-1]).mean()


def test_the_hierarchical_softmax_is_the_law_of_the_walks():
    model = DeepWalk(n_components=8, negative=0, window=1, init="random")
    model.fit(Graph.from_edges([(0, 1), (0, 2), (1, 3), (2, 3)], weights=[3, 1, 1, 1]))
    law = model.decode([(0, v) for v in range(4)])
    assert law.sum() == pytest.approx(1)
    assert law == pytest.approx([0, 0.75, 0.25, 0], abs=0.1)


def test_a_dead_end_that_no_walk_reached_is_not_noise():
    star = Graph.from_edges([(0, leaf) for leaf in range(1, 50)], directed=True)
    vectors = DeepWalk(
        n_components=8, init="random", n_walks=1, normalize=False
    ).fit_transform(star)
    assert (vectors[1:] == vectors[0]).all(axis=1).sum() == 48


def test_padding_never_reaches_gensim(monkeypatch):
    seen = record_sentences(monkeypatch)
    Node2Vec(n_walks=1).fit(
        Graph.from_edges([(1, 2), (2, 3)], directed=True, nodes=range(4))
    )
    assert sorted(seen) == [[0, 1, 2], [1, 2], [2]]


def test_the_longest_walks_lose_no_word():
    model = DeepWalk(n_components=2, n_walks=1, walk_length=10_000, window=1)
    assert model.fit_transform(Graph.from_edges([(0, 1), (1, 2)])).all()


@pytest.mark.parametrize(
    "model, culprit",
    [
        (LINE(n_samples=10**15), "n_samples"),
        (LINE(n_samples=10**400), "n_samples"),
        (LINE(n_samples=np.int64(2**62)), "n_samples"),
        (Node2Vec(n_walks=10**6, walk_length=10**4), "n_walks"),
        (Node2Vec(walk_length=10**4, window=10**4), "window"),
        (DeepWalk(n_walks=np.int32(10**6), negative=1000), "negative"),
    ],
)
def test_absurd_work_is_refused(model, culprit):
    with pytest.raises(ValueError, match=f"limit for 120 nodes.*{culprit}"):
        model.fit(MATRIX)


def test_an_error_in_the_stream_is_raised_and_does_not_hang():
    def chunks():
        yield np.array([[0, 1]])
        raise MemoryError("from the stream")

    tables = np.ones((2, 2, 4), np.float32)
    with pytest.raises(MemoryError, match="from the stream"):
        SkipGram(1, 1, 0.01, 0).train(chunks(), (2, 2), np.full(2, 0.5), *tables)


@pytest.fixture
def ctrl_c_is_heard():
    """A shell's background job starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c_is_heard")
@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("stage", ["walks", "training"])
def test_ctrl_c_leaves_no_thread_and_keeps_nothing(monkeypatch, stage, n_jobs):
    made, make = [], Corpus.make
    n_chunks = 27
    once = threading.Lock()

    def interrupting(self, chunk):
        made.append(chunk)
        if len(made) > n_chunks * (stage == "training") and once.acquire(
            blocking=False
        ):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return make(self, chunk)

    monkeypatch.setattr(Corpus, "make", interrupting)
    before = set(threading.enumerate())
    model = Node2Vec(init="random", n_walks=1800, n_jobs=n_jobs)
    with pytest.raises(KeyboardInterrupt):
        model.fit(MATRIX)
    for thread in set(threading.enumerate()) - before:
        thread.join(1)  # the signal may land while the pool is starting it
    assert set(threading.enumerate()) <= before
    assert len(made) <= n_chunks * (stage == "training") + 2
    assert not hasattr(model, "embedding_")


def test_the_two_orders_of_line_do_not_start_as_copies():
    matrix = planted_blocks(600)[0]  # too large to be factorized exactly
    vectors = LINE(n_components=64, learning_rate=1e-9).fit_transform(matrix)
    values = np.linalg.svdvals(vectors)
    assert values[40] > 0.2 * values[20]
