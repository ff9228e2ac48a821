import pytest
from sklearn.utils.estimator_checks import check_estimator

from skgraphembed import Graph, NeighborLabels, NodeClassifier, NodeRegressor
from tests.helpers import planted_blocks

GRAPH = Graph(planted_blocks(24)[0])
EXPECTED = {
    # X is one column of ids. These checks make it flat, then ask for its columns.
    "check_dict_unchanged",
    "check_dont_overwrite_parameters",
    "check_dtype_object",
    "check_estimator_sparse_array",
    "check_estimators_empty_data_messages",
    "check_f_contiguous_array_estimator",
    "check_fit2d_1feature",
    "check_fit2d_1sample",
    "check_fit2d_predict1d",
    "check_methods_sample_order_invariance",
    "check_methods_subset_invariance",
    "check_n_features_in",
    "check_n_features_in_after_fitting",
    "check_regressors_no_decision_function",
    "check_transformer_data_not_an_array",
    "check_transformer_general",
    # These pass ids that the graph lacks, or one id with several labels.
    "check_classifiers_train",
    "check_positive_only_tag_during_fit",
    "check_regressors_train",
    # A table with one column of classes is taken without a warning.
    "check_supervised_y_2d",
}


@pytest.mark.parametrize(
    "model",
    [
        NeighborLabels(graph=GRAPH, handle_unknown="zeros"),
        NodeClassifier(graph=GRAPH),
        NodeRegressor(graph=GRAPH),
    ],
    ids=["NeighborLabels", "NodeClassifier", "NodeRegressor"],
)
def test_check_estimator(model):
    expected = dict.fromkeys(EXPECTED, "X holds ids")
    results = check_estimator(model, expected_failed_checks=expected, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30
