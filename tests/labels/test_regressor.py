import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from skgraphembed import Graph, NodeClassifier, NodeRegressor
from tests.estimators.test_storage import foreign_classes
from tests.helpers import planted_blocks
from tests.labels.planted import authors

MATRIX, BLOCKS = planted_blocks(400)
VALUES = np.random.default_rng(0).normal(size=(400, 3))
GRAPH = Graph(MATRIX).with_attributes(VALUES)
TRAIN, TEST = np.split(np.arange(400), [250])
#: Without and with the second level.
both_levels = pytest.mark.parametrize("train", [TRAIN[:80], TRAIN], ids=len)


def fitted(graph, y, train=TRAIN):
    return NodeRegressor(graph=graph).fit(train, y[train])


@pytest.mark.parametrize(
    ("y", "causes"),
    [
        (BLOCKS, ["Node2Vec", "ProNE", "NeighborLabels"]),
        (VALUES[:, 0], ["AttributeEmbedding"]),
        (MATRIX.sum(axis=1), ["RoleEmbedding"]),
    ],
)
def test_it_relies_on_what_causes_the_numbers(y, causes):
    model = fitted(GRAPH, y)
    assert model.score(TEST, y[TEST]) > 0.8
    assert sum(model.weights_[cause] for cause in causes) > 0.6
    assert sum(model.weights_.values()) == pytest.approx(1)


def test_it_combines_what_tells_nothing_alone():
    y = VALUES[:, 0] * (-1) ** BLOCKS
    assert fitted(GRAPH, y).score(TEST, y[TEST]) > 0.5


@both_levels
@pytest.mark.parametrize(
    "graph", [GRAPH, nx.caveman_graph(40, 10), nx.empty_graph(400)]
)
def test_random_numbers_score_about_zero_on_the_training_nodes_too(graph, train):
    y, ids = VALUES[::-1, 0], np.random.default_rng(1).permutation(400)
    model = fitted(graph, y, ids[train])
    for asked in (ids[train], ids[TEST]):
        assert model.score(asked, y[asked]) == pytest.approx(0, abs=0.2)


@both_levels
def test_a_labelled_node_is_predicted_from_the_other_numbers(train):
    y = BLOCKS.copy()
    y[0] += 5
    model = fitted(MATRIX, y, train)
    before = model.predict(train)
    assert before[0] == pytest.approx(BLOCKS[0], abs=1)
    assert model.score(train, y[train]) == pytest.approx(model.cv_score_)
    assert np.array_equal(model.extend([(400, 0)]).predict(train), before)


@both_levels
@pytest.mark.parametrize(("unit", "offset"), [(1, 1.7e9), (1e-12, 0), (1e12, 0)])
def test_neither_unit_nor_offset_matters(train, unit, offset):
    y = BLOCKS + VALUES[:, 0]
    plain, moved = (
        fitted(GRAPH, each, train).predict(TEST) for each in (y, unit * y + offset)
    )
    np.testing.assert_allclose((moved - offset) / unit, plain, atol=0.1)


@both_levels
def test_several_targets_have_their_own_scales_and_causes(train):
    y = pd.DataFrame({"time": 1.7e9 + BLOCKS, "dose": 1e-6 * VALUES[:, 0], "same": 7})
    model = NodeRegressor(graph=GRAPH).fit(train, y.loc[train])
    predicted = model.predict(TEST)
    assert r2_score(y.loc[TEST], predicted, multioutput="raw_values").min() > 0.8
    assert (predicted[:, 2] == 7).all()
    assert model.score(train, y.loc[train]) == pytest.approx(model.cv_score_)


def test_the_numbers_of_a_repeated_id_are_averaged():
    train = TRAIN[:80]
    y = np.append(BLOCKS[train] - 10, BLOCKS[train] + 10)
    twice = NodeRegressor(graph=MATRIX).fit(np.tile(train, 2), y)
    once = fitted(MATRIX, BLOCKS, train)
    np.testing.assert_allclose(twice.predict(TEST), once.predict(TEST))


def test_it_reaches_numbers_through_other_types():
    graph, ids, y = authors()
    assert NodeRegressor(graph=graph).fit(ids[:30], y[:30]).score(ids, y) > 0.8


def test_a_stored_model_holds_plain_arrays_and_predicts_for_new_nodes():
    model = fitted(GRAPH.take(TRAIN), BLOCKS)
    stored = pickle.dumps(model)
    assert foreign_classes(stored) == set()
    with pytest.raises(ValueError, match="extend"):
        model.predict(TEST)
    loaded = pickle.loads(stored).extend(GRAPH)
    assert np.array_equal(loaded.predict(TEST), model.extend(GRAPH).predict(TEST))
    assert loaded.score(TEST, BLOCKS[TEST]) > 0.7


@pytest.mark.parametrize(
    ("estimator", "ids", "y", "message"),
    [
        (NodeRegressor, [0, 1], [0.5, np.nan], "missing"),
        (NodeRegressor, [0, 1], [0.5, None], "missing"),
        (NodeRegressor, [0, 1], [0.5, np.inf], "infinity"),
        (NodeRegressor, [0, 0], [0.5, 1.5], "one node"),
        (NodeRegressor, [0, 1], ["cat", "dog"], "NodeClassifier"),
        (NodeClassifier, [0, 1], [0.5, 1.5], "NodeRegressor"),
        (NodeClassifier, range(40), range(600, 1000, 10), "NodeRegressor"),
    ],
)
def test_what_cannot_be_learned_is_refused(estimator, ids, y, message):
    with pytest.raises(ValueError, match=message):
        estimator(graph=MATRIX).fit(ids, y)
