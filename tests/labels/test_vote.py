import numpy as np
import pytest
from scipy.special import expit, softmax

from skgraphembed.labels.sources import Features
from skgraphembed.labels.vote import fit_vote
from skgraphembed.labels.weights import best_weights


@pytest.mark.parametrize("exclusive", [True, False])
def test_the_weights_that_made_the_labels_are_recovered(exclusive):
    rng = np.random.default_rng(0)
    scores = list(rng.normal(size=(3, 5000, 4)))
    logits = 2 * scores[0] + 0.5 * scores[1] - 0.1 * scores[2]
    if exclusive:
        Y = rng.multinomial(1, softmax(logits, axis=1))
    else:
        Y = rng.binomial(1, expit(logits))
    weights = best_weights(scores, [(0, 1)] * 3, Y, exclusive)
    assert weights == pytest.approx([2, 0.5, 0, 0], abs=0.1)
    assert weights[2] == 0


def test_unlabelled_nodes_help_where_labels_are_few():
    y, n_labelled = np.arange(2000) % 2, 40
    X = np.random.default_rng(0).normal(size=(2000, 100)) + 0.3 * y[:, None]

    def first(n):
        return Features({"AttributeEmbedding": X[:n]}, np.zeros((n, 1, 3)), X[:n, :0])

    Y = np.eye(2)[y[:n_labelled]]
    vote, *_ = fit_vote(first(n_labelled), Y, "classes")
    before = np.mean(vote.logits(first(2000)).argmax(axis=1) == y)
    vote = vote.self_trained(first(2000), Y)
    assert np.mean(vote.logits(first(2000)).argmax(axis=1) == y) > before + 0.01
