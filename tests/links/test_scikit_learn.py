"""scikit-learn's own checks, on the first two columns of whatever they pass."""

from functools import wraps

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.estimator_checks import check_estimator

from skgraphembed import (
    EdgeFeatures,
    Graph,
    LinkFeatures,
    LinkRecommender,
    NeighborhoodOverlap,
    ProNE,
)

GRAPH = Graph.from_edges([(100, 101), (101, 102)], nodes=[*range(20), 100, 101, 102])
MODELS = [
    LinkFeatures(ProNE(graph=GRAPH, n_components=2, handle_unknown="zeros")),
    EdgeFeatures(ProNE(n_components=2)),
    NeighborhoodOverlap(graph=GRAPH, handle_unknown="zeros"),
    LinkRecommender(ProNE(n_components=2)),
]


INAPPLICABLE = {
    "check_n_features_in_after_fitting": "the error speaks of ids, not of features",
    "check_complex_data": "it passes one column",
    "check_fit2d_1feature": "it passes one column",
    "check_estimators_empty_data_messages": "it passes no column",
    "check_fit2d_predict1d": "the error speaks of ids, not of reshaping",
}
GRAPHS_AS_X = dict.fromkeys(
    [f"check_estimator_sparse_{kind}" for kind in ("tag", "array", "matrix")]
    + ["check_n_features_in"],
    "X may be a graph, such as a square sparse matrix",
)


def on_two_columns(method, surplus):
    """Drop as many columns as the last fit had beyond two."""

    @wraps(method)
    def narrowed(self, X, *args, **options):
        if not sparse.issparse(X) and np.asarray(X).ndim == 2:
            width = np.asarray(X).shape[1]
            if method.__name__.startswith("fit"):
                surplus[0] = max(width - 2, 0)
            X = np.asarray(X)[:, : width - surplus[0]] if surplus[0] else X
        return method(self, X, *args, **options)

    return narrowed


@pytest.mark.filterwarnings("ignore:No id in X", "ignore:Recall is undefined")
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_check_estimator(model, monkeypatch):
    surplus = [0]
    for name in "fit", "transform", "decision_function", "score":
        if method := getattr(type(model), name, None):
            monkeypatch.setattr(type(model), name, on_two_columns(method, surplus))
    if hasattr(model, "transform"):  # its own would call the narrowed methods
        monkeypatch.setattr(
            type(model), "fit_transform", TransformerMixin.fit_transform
        )
    skipped = INAPPLICABLE | (GRAPHS_AS_X if hasattr(model, "top_k") else {})
    results = check_estimator(model, expected_failed_checks=skipped, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) >= 30
