"""Labels that nothing could predict score as chance, on the training rows too."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import skgraphembed as sk
from tests.estimators.cases import LOCAL_ESTIMATORS, case, same
from tests.helpers import planted_blocks

#: The estimators that learn from y, or from hidden edges. Each has a test below,
#: but for the predictor of triples, whose test is in tests/triples.
SUPERVISED = [
    sk.NodeClassifier,
    sk.NodeRegressor,
    sk.NeighborLabels,
    sk.LinkRecommender,
    sk.TriplePredictor,
]
N_ROWS = 1500
# Chance is 0.5, give or take 0.013. A model of some dozens of columns adds about 0.06
# by overfitting, and one that sees its rows' own labels has over 0.9.
NEAR_CHANCE = 0.65


def coin_flips(count, seed=0):
    return np.random.default_rng(seed).integers(2, size=count)


def training_score(features, X):
    y = coin_flips(len(X))
    model = make_pipeline(features, StandardScaler(), LogisticRegression())
    return model.fit(X, y).score(X, y)


@pytest.mark.parametrize(
    "estimator", [each for each in LOCAL_ESTIMATORS if each not in SUPERVISED]
)
def test_features_do_not_depend_on_the_labels(estimator):
    model, [X], ask, _ = case(estimator)
    y = coin_flips(len(X))
    answers = ask(model.fit(X, y))
    sk.clear_cache()
    assert same(ask(model.fit(X, 1 - y)), answers)


@pytest.mark.parametrize("n_nodes", [180, 600])  # below and above the second level
def test_a_classifier_does_not_know_a_nodes_own_label(n_nodes):
    graph, ids = sk.Graph(planted_blocks(n_nodes)[0]), np.arange(n_nodes)
    y = coin_flips(n_nodes)
    model = sk.NodeClassifier(graph=graph).fit(ids, y)
    assert model.score(ids, y) < NEAR_CHANCE
    assert model.extend([(n_nodes, 0)]).score(ids, y) < NEAR_CHANCE


@pytest.mark.parametrize("n_nodes", [90, 600])  # below and above the second level
def test_a_regressor_does_not_know_a_nodes_own_number(n_nodes):
    graph, ids = sk.Graph(planted_blocks(n_nodes)[0]), np.arange(n_nodes)
    y = np.random.default_rng(0).normal(size=n_nodes)
    model = sk.NodeRegressor(graph=graph).fit(ids, y)
    assert model.score(ids, y) < 0.1
    assert model.extend([(n_nodes, 0)]).score(ids, y) < 0.1


def test_neighbor_labels_do_not_show_a_nodes_own_label():
    features = sk.NeighborLabels(graph=planted_blocks(N_ROWS)[0])
    assert training_score(features, np.arange(N_ROWS)) < NEAR_CHANCE


def test_a_history_does_not_show_a_rows_own_label():
    ends = np.random.default_rng(1).integers(300, size=(N_ROWS, 2))
    log = pd.DataFrame(ends, columns=["source", "target"]).assign(day=range(N_ROWS))
    features = sk.EdgeHistory(time="day", label_delay=1)
    assert training_score(features, log) < NEAR_CHANCE


def test_a_recommender_finds_nothing_in_a_random_graph():
    graph = sk.Graph(planted_blocks(600, n_blocks=1, inside=12)[0])
    train, pairs, y = sk.make_link_dataset(graph, test_size=0.2)
    model = sk.LinkRecommender(sk.ProNE(n_components=8)).fit(train)
    assert roc_auc_score(y, model.decision_function(pairs)) < NEAR_CHANCE
