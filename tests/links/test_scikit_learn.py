"""scikit-learn's own checks, as far as their random tables fit rows of edges."""

import re

import pytest
from sklearn.utils.estimator_checks import check_estimator

from skgraphembed import (
    EdgeFeatures,
    EdgeHistory,
    Graph,
    LinkFeatures,
    NeighborhoodOverlap,
    ProNE,
)

GRAPH = Graph.from_edges([(100, 101), (101, 102)], nodes=[*range(20), 100, 101, 102])
COLUMNS = {"source": 0, "target": 1, "weight": None, "types": False}
#: Rows have two ends, and later rows may be just those.
WIDTHS = "2 ids in each row|no column 2|number of features in transform"
INAPPLICABLE = {
    "check_complex_data": "it passes one column",
    "check_fit2d_1feature": "it passes one column",
    "check_estimators_empty_data_messages": "it passes no column",
    "check_fit2d_predict1d": "the error speaks of ids, not of reshaping",
    "check_n_features_in_after_fitting": "the error speaks of ids, not of features",
}


@pytest.mark.filterwarnings("ignore:No id in X")
@pytest.mark.parametrize(
    ("model", "n_passed"),
    [
        (LinkFeatures(ProNE(graph=GRAPH, n_components=2, handle_unknown="zeros")), 20),
        (NeighborhoodOverlap(graph=GRAPH, handle_unknown="zeros"), 20),
        (EdgeFeatures(ProNE(n_components=2), **COLUMNS, cv=None), 35),
        (EdgeHistory(**COLUMNS, time=2), 30),
    ],
)
def test_checks_fail_only_by_their_number_of_columns(model, n_passed):
    results = check_estimator(
        model, expected_failed_checks=INAPPLICABLE, on_skip=None, on_fail=None
    )
    errors = [each["exception"] for each in results if each["status"] == "failed"]
    for error in errors:
        assert re.search(WIDTHS, f"{error} {error.__cause__}")
    assert sum(each["status"] == "passed" for each in results) >= n_passed
