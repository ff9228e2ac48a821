"""scikit-learn's checks pass tables of numbers, so each row stands for a graph."""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import check_is_fitted, validate_data

import skgraphembed as sk


def paths(table):
    """Return a path for each row, with its numbers as weights and as labels."""
    graphs = []
    for row in table[:, :4]:
        weights = np.diag(1 + abs(row), 1)
        graphs.append(sk.Graph(weights + weights.T, labels=[0, *(row > 1) + 1]))
    return graphs


class OnRows:
    def fit(self, X, y=None):
        return super().fit(paths(validate_data(self, X)), y)

    def fit_transform(self, X, y=None):
        return super().fit_transform(paths(validate_data(self, X)), y)

    def transform(self, X):
        check_is_fitted(self)
        return super().transform(paths(validate_data(self, X, reset=False)))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array, tags.input_tags.two_d_array = False, True
        return tags


class Subtrees(OnRows, sk.WeisfeilerLehman): ...


class Pooled(OnRows, sk.PooledEmbedding): ...


class Virtual(OnRows, sk.VirtualNodeEmbedding): ...


class Distribution(OnRows, sk.AnonymousWalkDistribution): ...


class Walks(OnRows, sk.AnonymousWalkEmbedding): ...


@pytest.mark.parametrize(
    "model",
    [
        Subtrees(),
        Pooled(embedder=sk.ProNE(n_components=3)),
        Virtual(embedder=sk.ProNE(n_components=3)),
        Distribution(walk_length=4),
        Walks(n_components=2, walk_length=3, n_walks=4),
    ],
    ids=lambda model: type(model).__name__,
)
def test_check_estimator(model, monkeypatch):
    monkeypatch.setattr(
        "skgraphembed.whole_graphs.anonymous.embedding._WALKS_PER_GRAPH", 16
    )
    results = check_estimator(model, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40
