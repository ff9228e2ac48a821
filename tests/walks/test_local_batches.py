from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.base import clone

from skgraphembed import LINE, Graph, Node2Vec, clear_cache
from skgraphembed.walks import training
from skgraphembed.walks.local_batches import local_batch, noise_table
from tests.helpers import accuracy, planted_blocks
from tests.walks.test_skipgram_methods import draw_noise, pair_loss


def tables(weights):
    source, context = np.zeros((2, len(weights), 1), np.float32)
    source[:, 0] = np.arange(len(weights))
    words = SimpleNamespace(vectors=source, vectors_lockf=np.ones(1, np.float32))
    return SimpleNamespace(wv=words, syn1neg=context, cum_table=noise_table(weights))


def test_over_many_batches_each_node_keeps_its_chance_as_noise():
    weights = np.random.default_rng(0).choice([0, 1, 2, 50], 30_000)
    model, drawn = tables(weights), np.zeros(len(weights))
    for number in range(400):
        with local_batch(model, np.array([[0, 1]]), number) as (small, _):
            chances = np.diff(small.cum_table, prepend=0) / small.cum_table[-1]
            drawn[small.wv.vectors[: len(chances), 0].astype(int)] += chances / 400
    # Independent samples would be off by half for many light nodes.
    np.testing.assert_allclose(drawn, weights / weights.sum(), rtol=0.01, atol=1.6e-6)
    assert not drawn[weights == 0].any()


def test_overlapping_batches_add_up_in_rare_rows_but_do_not_overshoot_in_a_hub():
    model, hub, rare = tables(np.eye(10)[0]), 7, 9
    sentences = np.array([[hub] * 1000, [rare] + [-1] * 999])
    with (
        local_batch(model, sentences, 0) as first,
        local_batch(model, sentences, 1) as second,
    ):
        for small, tokens in (first, second):
            assert (tokens[1, 1:] == -1).all()
            small.syn1neg[tokens[:, 0]] += 1
    assert model.syn1neg[[hub, rare], 0] == pytest.approx([1, 2], abs=0.01)


@pytest.mark.parametrize(
    "model, directed",
    [
        (Node2Vec(n_walks=3, walk_length=30), False),
        (LINE(order=1, n_samples=200), False),
        (LINE(order=2), True),
    ],
)
def test_they_learn_as_much_as_training_on_the_whole_tables(
    model, directed, monkeypatch
):
    matrix, blocks = planted_blocks(300)
    graph, edges = Graph(matrix, directed=directed), matrix.tocoo()
    noise = draw_noise(matrix.sum(axis=0), edges.nnz)
    whole = clone(model).set_params(init="random", n_components=16).fit(graph)
    clear_cache()
    monkeypatch.setattr(training, "_MAX_CACHED_ROWS", 0)
    local = clone(whole).fit(graph)
    assert not np.array_equal(local.embedding_, whole.embedding_)
    assert accuracy(local.embedding_, blocks) > 0.93
    losses = [pair_loss(fit, *edges.coords, noise) for fit in (local, whole)]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)
