"""Every public estimator keeps scikit-learn's conventions."""

import inspect
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpydoc.docscrape import NumpyDocString
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import estimator_checks

from skgraphembed import AttributeEmbedding, Node2Vec, ProNE
from tests.helpers import (
    NODE_EMBEDDERS,
    PUBLIC,
    every_method,
    planted_blocks,
    with_noise,
)

ONE_DIMENSIONAL = dict.fromkeys(
    ["check_fit1d", "check_fit2d_predict1d"], "a one-dimensional array is a list of ids"
)
PATH = nx.relabel_nodes(nx.path_graph(4), dict(enumerate("dcba")))


def checkable(method):
    return method(
        graph=with_noise(planted_blocks(24)[0]), n_components=3, handle_unknown="zeros"
    )


@every_method
def test_check_estimator(method):
    results = estimator_checks.check_estimator(
        checkable(method), expected_failed_checks=ONE_DIMENSIONAL, on_skip=None
    )
    assert sum(result["status"] == "passed" for result in results) > 35


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_checks_that_check_estimator_leaves_out(check):
    check("Node2Vec", checkable(Node2Vec))


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_docstrings_match_signatures(public):
    doc = NumpyDocString(inspect.getdoc(public))
    documented = [
        n.strip(" *") for entry in doc["Parameters"] for n in entry.name.split(",")
    ]
    assert sorted(documented) == sorted(inspect.signature(public).parameters)
    assert doc["Examples"]


def test_the_node_methods_are_discovered():
    assert {Node2Vec, AttributeEmbedding} <= set(NODE_EMBEDDERS)


def test_a_search_over_the_method_itself():
    matrix, blocks = planted_blocks()
    methods = [method(graph=matrix, n_components=8) for method in (Node2Vec, ProNE)]
    model = Pipeline([("embed", methods[0]), ("classify", LogisticRegression())])
    search = GridSearchCV(model, {"embed": methods}).fit(np.arange(150), blocks[:150])
    assert search.score(np.arange(150, 200), blocks[150:]) > 0.9


def test_clones_share_the_graph_and_keep_set_output():
    twin = clone(ProNE(graph=PATH).set_output(transform="pandas"))
    assert twin.graph is PATH
    assert isinstance(twin.fit_transform(["a"]), pd.DataFrame)


@pytest.mark.parametrize(
    "graph", [PATH, nx.to_pandas_edgelist(PATH), nx.grid_2d_graph(2, 2)]
)
def test_pandas_output_of_a_graph_is_indexed_by_id(graph):
    model = ProNE(n_components=2).set_output(transform="pandas")
    for frame in [model.fit_transform(graph), model.transform(graph)]:
        assert frame.index.tolist() == model.nodes_.tolist()
        assert frame.columns.tolist() == ["prone0", "prone1"]
        assert np.array_equal(frame, model.embedding_)


def test_id_columns_beside_other_columns():
    table = pd.DataFrame(
        {"buyer": ["a", "b"], "seller": ["c", "d"], "sum": [1, 2]}, [7, 5]
    )
    columns = make_column_transformer(
        (ProNE(graph=PATH, n_components=1), ["buyer", "seller"]),
        (ProNE(graph=PATH, n_components=1), "buyer"),
        remainder="passthrough",
        verbose_feature_names_out=False,
    ).set_output(transform="pandas")
    frame = columns.fit_transform(table)
    assert frame.columns.tolist() == ["buyer_prone0", "seller_prone0", "prone0", "sum"]
    assert frame.index.tolist() == [7, 5]


def test_importing_loads_no_optional_or_slow_package():
    code = "import sys, skgraphembed; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"gensim", "networkx", "matplotlib", "pooch", "distributed"} & set(
        loaded
    )
