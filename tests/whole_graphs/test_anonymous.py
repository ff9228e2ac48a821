"""Anonymous walks, against brute force and the model's own mathematics."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_softmax

from skgraphembed import AnonymousWalkDistribution, AnonymousWalkEmbedding
from skgraphembed.whole_graphs.anonymous import model as walk_model
from skgraphembed.whole_graphs.anonymous import walks as anonymous
from skgraphembed.whole_graphs.anonymous.walks import AnonymousWalker, Kinds

RING = nx.cycle_graph(6)
TRIANGLES = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))


def spelled(walk):
    names = list(dict.fromkeys(walk))
    return "-".join(str(names.index(node)) for node in walk)


def brute_force(matrix, length):
    matrix = matrix * (1 - np.eye(len(matrix)))
    steps = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)
    chances = Counter()
    for walk in itertools.product(range(len(matrix)), repeat=length):
        chance = math.prod(steps[step] for step in itertools.pairwise(walk))
        chances[spelled(walk)] += chance / len(matrix)
    return chances


def random_matrix(n_nodes, directed, seed):
    """Weighted, with self-loops, a lone node and, if directed, a dead end."""
    rng = np.random.default_rng(seed)
    matrix = rng.lognormal(size=(n_nodes,) * 2) * (rng.random((n_nodes,) * 2) < 0.8)
    matrix[:2] = matrix[:, 0] = 0
    return matrix if directed else matrix + matrix.T


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("length", [3, 4, 5])
def test_small_graphs_equal_brute_force(length, directed):
    matrix = random_matrix(6, directed, seed=length)
    model = AnonymousWalkDistribution(walk_length=length)
    [row] = model.fit_transform([matrix])
    truth = brute_force(matrix, length)
    expected = [truth[name] for name in model.get_feature_names_out()]
    np.testing.assert_allclose(row, expected, atol=1e-12)
    assert row.sum() == pytest.approx(sum(truth.values()))


def test_listing_in_chunks_changes_nothing(monkeypatch):
    model = AnonymousWalkDistribution(walk_length=6, epsilon=1e-9)
    whole = model.fit_transform([random_matrix(6, True, 0)])
    monkeypatch.setattr(anonymous, "WALKS_PER_CHUNK", 3)
    np.testing.assert_allclose(model.transform([random_matrix(6, True, 0)]), whole)


@pytest.mark.parametrize("length, n_kinds", [(3, 2), (4, 5), (5, 15), (6, 52)])
def test_names_and_sample_size(length, n_kinds):
    model = AnonymousWalkDistribution(walk_length=length, epsilon=0.07, delta=0.01)
    walks = itertools.product(range(length), repeat=length)
    moving = (w for w in walks if all(a != b for a, b in itertools.pairwise(w)))
    names = model.fit([RING]).get_feature_names_out().tolist()
    assert names == sorted(set(map(spelled, moving))) and len(names) == n_kinds
    bound = 2 / 0.07**2 * (math.log(2**n_kinds - 2) - math.log(0.01))
    assert model.n_samples_ == math.ceil(bound)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("epsilon", [0.1, 0.02])  # one chunk of walks, and several
def test_samples_keep_the_promised_error(epsilon, directed):
    matrix = random_matrix(18, directed, seed=1)
    exact = AnonymousWalkDistribution(walk_length=5, epsilon=1e-9).fit_transform(
        [matrix]
    )
    for seed in range(10):
        model = AnonymousWalkDistribution(
            walk_length=5, epsilon=epsilon, random_state=seed
        )
        assert 1e-9 < abs(model.fit_transform([matrix]) - exact).sum() < epsilon


@pytest.mark.parametrize("method", [AnonymousWalkDistribution, AnonymousWalkEmbedding])
def test_a_ring_is_not_two_triangles(method):
    shuffled = nx.Graph([(0, 3), (1, 5), (3, 1), (5, 2), (4, 0), (2, 4)])
    ring, triangles, other_ring = method().fit_transform([RING, TRIANGLES, shuffled])
    assert np.linalg.norm(ring - triangles) > 10 * np.linalg.norm(ring - other_ring)


@pytest.mark.parametrize("method", [AnonymousWalkDistribution, AnonymousWalkEmbedding])
def test_self_loops_are_dropped(method):
    looped = nx.Graph([*RING.edges, (0, 0), (3, 3)])
    model = method().fit([RING, TRIANGLES])
    plain, with_loops = model.transform([nx.Graph(list(RING.edges)), looped])
    np.testing.assert_array_equal(plain, with_loops)


@pytest.mark.parametrize("method", [AnonymousWalkDistribution, AnonymousWalkEmbedding])
@pytest.mark.parametrize("length", [16, 17, 10**9])
def test_too_many_kinds_are_refused(method, length, monkeypatch):
    monkeypatch.setattr("skgraphembed._utils.memory.available_memory", lambda: 2**34)
    with pytest.raises(ValueError, match="walk_length"):
        method(walk_length=length).fit([RING])


def test_endless_work_is_refused():
    with pytest.raises(ValueError, match="position 1.*Raise epsilon"):
        AnonymousWalkDistribution(epsilon=1e-9).fit_transform(
            [RING, nx.complete_graph(50)]
        )
    clique = sparse.csr_array(np.ones((1000, 1000)))
    with pytest.raises(ValueError, match="Lower n_walks"):
        AnonymousWalkEmbedding(n_walks=10**6).fit_transform([clique])


def windows_of(graph, seed, length=5):
    walker = AnonymousWalker(
        nx.to_scipy_sparse_array(graph, dtype=float), Kinds(length)
    )
    return walk_model.sample_windows(
        walker, walk_model.draw_windows(2000, 3, length, seed)
    )


def loss(model, vector, windows):
    """The model's mean loss, written out in float64."""
    words, total = model.words[windows], 0
    for place, targets in enumerate(words):
        context = model.walk_vectors[np.delete(words, place, axis=0)].mean(axis=0)
        logits = context @ model.by_context.T + model.by_graph @ vector + model.bias
        chances = log_softmax(logits.astype(float), axis=1)
        total -= chances[np.arange(len(targets)), targets].mean()
    return total / len(words)


@pytest.fixture(scope="module")
def trained():
    """Each graph joins two shapes, so both it and the start node tell something."""
    shapes = [nx.star_graph(9), nx.complete_graph(10), nx.cycle_graph(10)]
    graphs = [nx.disjoint_union(*pair) for pair in itertools.combinations(shapes, 2)]
    corpus = np.array([windows_of(graph, 0) for graph in graphs])
    return walk_model.train(corpus, 16, 8, seed=0), windows_of(graphs[0], 1)


def test_a_window_shares_its_start():
    edge_and_cycle = nx.DiGraph([(0, 1), (1, 0), (2, 3), (3, 4), (4, 2)])
    windows = windows_of(edge_and_cycle, 0, 3)
    assert (windows == windows[0]).all() and windows.mean() == pytest.approx(0.6)


def test_walks_from_the_same_start_help_to_predict(trained):
    model, windows = trained
    vector = model.infer(windows)
    mixed = np.random.default_rng(0).permuted(windows, axis=1)
    assert loss(model, vector, windows) < loss(model, vector, mixed) - 0.3


def test_training_follows_the_gradient_of_the_loss(trained):
    model, windows = trained
    rng = np.random.default_rng(0)
    vector = rng.normal(size=8)
    words = model.words[windows][:, None]
    *gradients, _ = walk_model._gradients(model, vector[None], words)
    names = ["walk_vectors", "by_context", "by_graph", "bias"]
    for name, gradient in zip(names, gradients, strict=True):
        nudge = 1e-4 * rng.normal(size=gradient.shape)
        up, down = (
            loss(replace(model, **{name: getattr(model, name) + by}), vector, windows)
            for by in (nudge, -nudge)
        )
        assert (up - down) / 2 == pytest.approx((gradient * nudge).sum(), rel=0.02)


def test_the_effect_of_relabelling_fades_with_more_walks():
    matrix = nx.to_numpy_array(nx.karate_club_graph())
    pair = [matrix, matrix[::-1, ::-1]]
    few, many = (
        np.linalg.norm(
            np.subtract(*AnonymousWalkEmbedding(n_walks=n).fit_transform(pair))
        )
        for n in (25, 2500)
    )
    assert many < few / 6  # a hundred times the walks leave a tenth of the noise


def test_inference_finds_the_minimum(trained):
    model, windows = trained

    def penalized(vector):
        return loss(model, vector, windows) + walk_model._PENALTY / 2 * vector @ vector

    vector = model.infer(windows)
    for nudge in 0.1 * np.vstack([np.eye(8), -np.eye(8)]):
        assert penalized(vector) < penalized(vector + nudge)


def test_rare_kinds_share_a_word():
    model = AnonymousWalkEmbedding(walk_length=9, n_components=8, n_walks=200)
    ring, triangles, longer = model.fit([RING, TRIANGLES]).transform(
        [RING, TRIANGLES, nx.cycle_graph(7)]
    )
    assert np.linalg.norm(ring - longer) < np.linalg.norm(triangles - longer) / 2
