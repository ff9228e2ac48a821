"""scikit-learn's checks. Those that pass a table of numbers are redone on graphs."""

import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks

import skgraphembed as sk

pytestmark = pytest.mark.parametrize(
    "model",
    [
        sk.WeisfeilerLehman(),
        sk.PooledEmbedding(embedder=sk.ProNE(n_components=3)),
        sk.VirtualNodeEmbedding(embedder=sk.ProNE(n_components=3)),
        sk.AnonymousWalkDistribution(walk_length=4),
        sk.AnonymousWalkEmbedding(n_components=2, walk_length=4),
    ],
    ids=lambda model: type(model).__name__,
)


def test_the_checks_that_need_no_table(model):
    for check in [
        "do_not_raise_errors_in_init_or_set_params",
        "estimator_cloneable",
        "estimator_repr",
        "estimator_tags_renamed",
        "get_feature_names_out_error",
        "get_params_invariance",
        "mixin_order",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "set_params",
        "valid_tag_types",
    ]:
        getattr(estimator_checks, f"check_{check}")(type(model).__name__, clone(model))


def dense(rows):
    return rows.toarray() if sparse.issparse(rows) else rows


def test_a_fit_changes_no_parameter_and_forgets_the_last_fit(model):
    X, model = [nx.cycle_graph(3), nx.star_graph(4)], clone(model)
    with pytest.raises(NotFittedError):
        model.transform(X)
    before, parameters = dict(vars(model)), pickle.dumps(model.get_params())
    rows = dense(model.fit_transform(X))
    assert pickle.dumps(model.get_params()) == parameters
    assert all(n[0] == "_" or n[-1] == "_" for n in vars(model).keys() - before.keys())
    assert model.fit([nx.wheel_graph(6)]).fit(X, [0, 1]) is model
    np.testing.assert_array_equal(dense(model.transform(X)), rows)
