import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.model_selection import cross_val_score

from skgraphembed import Graph, NodeClassifier
from tests.helpers import planted_blocks
from tests.labels.planted import authors, pairs, related

MATRIX, BLOCKS = planted_blocks(400)
TRAIN, TEST = np.split(np.arange(400), [250])
NOISE = Graph.from_edges(pairs(BLOCKS, 1600, 0, alike=False), nodes=range(400))


def fitted(graph, y, train=TRAIN):
    return NodeClassifier(graph=graph).fit(train, y[train])


def accuracy(graph, y, train=TRAIN):
    return fitted(graph, y, train).score(TEST, y[TEST])


def test_two_labels_for_each_class_are_enough():
    train = np.concatenate([np.flatnonzero(block == BLOCKS)[:2] for block in range(4)])
    assert accuracy(MATRIX, BLOCKS, train) > 0.9


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_classes_of_one_node_each_are_learned_if_they_are_text():
    cliques = nx.ring_of_cliques(25, 6)
    names = np.arange(25).astype(str)
    model = NodeClassifier(graph=cliques).fit(np.arange(2, 150, 6), names)
    assert model.score(np.arange(3, 150, 6), names) > 0.9


@pytest.mark.parametrize("cause", ["Node2Vec", "AttributeEmbedding", "RoleEmbedding"])
def test_it_relies_on_what_causes_the_labels(cause):
    values = np.random.default_rng(0).normal(size=(400, 3))
    graph = Graph(MATRIX).with_attributes(values)
    degrees = MATRIX.sum(axis=1)
    y = {
        "Node2Vec": BLOCKS,
        "AttributeEmbedding": values[:, 0] > 0,
        "RoleEmbedding": degrees > np.median(degrees),
    }[cause]
    model = fitted(graph, y, TRAIN[:150])
    assert model.score(TEST, y[TEST]) > 0.85
    assert model.weights_[cause] > (0.25 if cause == "Node2Vec" else 0.5)  # ProNE too
    assert sum(model.weights_.values()) == pytest.approx(1)


def test_it_combines_what_tells_nothing_alone():
    flag = np.random.default_rng(0).integers(2, size=400)
    graph = Graph(MATRIX).with_attributes(flag)
    assert accuracy(graph, (BLOCKS % 2) ^ flag) > 0.8


@pytest.mark.parametrize("graph", [MATRIX, nx.caveman_graph(40, 10)])
def test_random_labels_score_at_chance_and_are_known_to(graph):
    """In cliques, rows are equal but for the label that each leaves out."""
    y = np.random.default_rng(5).integers(2, size=400)
    train, test = np.split(np.random.default_rng(6).permutation(400), [250])
    model = fitted(graph, y, train)
    for score in (model.score(test, y[test]), model.cv_score_):
        assert score == pytest.approx(0.5, abs=0.1)
    assert np.abs(model.predict_proba(test) - 0.5).mean() < 0.1


@pytest.mark.parametrize("n_labelled", [150, 250])
def test_a_labelled_node_is_predicted_from_the_other_labels(n_labelled):
    train, y = TRAIN[:n_labelled], BLOCKS.copy()
    y[:10] = (y[:10] + 1) % 4
    model = fitted(MATRIX, y, train)
    before = model.predict_proba(train)
    assert np.mean(model.predict(train[:10]) == BLOCKS[:10]) >= 0.8
    assert model.score(train, y[train]) == pytest.approx(model.cv_score_)
    assert np.array_equal(model.extend([(400, 0)]).predict_proba(train), before)


def test_among_few_labels_a_nodes_own_sways_neither_weights_nor_frequencies():
    """Otherwise `cv_score_` would be far above chance for a dozen random labels."""
    graph = sparse.block_diag([MATRIX, [[0, 1], [1, 0]]])
    train, others = [400, *range(11)], np.arange(11) % 3
    first, second = (
        NodeClassifier(graph=graph).fit(train, [own, *others]).predict_proba([400])
        for own in (0, 1)
    )
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_every_label_of_a_repeated_id_counts():
    train = np.concatenate([np.flatnonzero(block == BLOCKS)[:2] for block in range(4)])
    wrong_first = np.append((BLOCKS[train] + 1) % 4, np.tile(BLOCKS[train], 3))
    model = NodeClassifier(graph=MATRIX).fit(np.tile(train, 4), wrong_first)
    assert model.score(TEST, BLOCKS[TEST]) > 0.8


def test_y_is_read_by_position():
    ids = np.random.default_rng(0).permutation(400)
    table = pd.DataFrame({"node": ids, "label": BLOCKS[ids]}).sort_values("label")
    model = NodeClassifier(graph=MATRIX)
    with pytest.raises(ValueError, match="to_numpy"):
        model.fit(table.node.to_numpy(), table.label)
    table = table[::4]
    assert (
        model.fit(table.node, table.label.astype(float)).score(ids, BLOCKS[ids]) > 0.9
    )


def test_a_rare_class_is_found_and_a_lone_label_does_no_harm():
    graph = nx.disjoint_union(nx.from_scipy_sparse_array(MATRIX), nx.complete_graph(6))
    y = np.append(BLOCKS.astype(str), ["rare"] * 6)
    y[0] = "once"
    model = fitted(graph, y, np.append(TRAIN, [400, 401]))
    assert model.predict([402, 405]).tolist() == ["rare", "rare"]
    assert model.score(TEST, y[TEST]) > 0.95
    np.testing.assert_allclose(model.predict_proba(TEST).sum(axis=1), 1)


def test_hundreds_of_classes():
    y = np.arange(1200) // 4
    train, test = np.arange(0, 1200, 2), np.arange(1, 1200, 2)
    assert fitted(nx.caveman_graph(300, 4), y, train).score(test, y[test]) > 0.99


@pytest.mark.parametrize("n_labelled", [40, 250])
def test_several_labels_for_a_node(n_labelled):
    columns = {"first": BLOCKS == 0, "low": BLOCKS < 2, "high": BLOCKS > 1, "no": False}
    y = pd.DataFrame(columns)
    model = NodeClassifier(graph=MATRIX).fit(TRAIN[:n_labelled], y[:n_labelled])
    assert model.classes_.tolist() == list(columns)
    assert model.score(TEST, y.loc[TEST]) > 0.9


@pytest.mark.parametrize(("n_relations", "n_edges"), [(1, 8000), (100, 900)])
def test_it_finds_the_relation_that_tells(n_relations, n_edges):
    assert accuracy(*related(n_relations, n_edges)) > 0.95


def test_it_reaches_labels_through_other_types():
    graph, ids, y = authors()
    model = NodeClassifier(graph=graph).fit(ids[:12], y[:12])
    assert model.score(ids, y) > 0.95
    model.extend([(("paper", 900), ("author", 900)), (("paper", 900), ("venue", 2))])
    assert model.predict(pd.Series([900], name="author")) == 2


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(400),
        nx.cycle_graph(400, nx.DiGraph),
        nx.star_graph(399),
        Graph(1e150 * NOISE.adjacency).with_attributes(np.ones(400)),
    ],
)
def test_where_nothing_tells_it_predicts_the_frequencies(graph):
    y = np.random.default_rng(0).random(400) < 0.2
    chances = fitted(graph, y).predict_proba(TEST)[:, 1]
    assert chances.mean() == pytest.approx(y[TRAIN].mean(), abs=0.07)


def test_a_stored_model_predicts_for_new_nodes():
    table = pd.DataFrame({"town": BLOCKS.astype(str), "age": np.arange(400) % 50})
    graph = Graph(MATRIX).with_attributes(table)
    with config_context(transform_output="pandas"):
        model = fitted(graph.take(TRAIN), BLOCKS)
    loaded = pickle.loads(pickle.dumps(model))
    assert np.array_equal(loaded.predict_proba(TRAIN), model.predict_proba(TRAIN))
    with pytest.raises(ValueError, match="extend"):
        loaded.predict(TEST)
    assert loaded.extend(graph).score(TEST, BLOCKS[TEST]) > 0.95
    loaded.extend([("linked", node) for node in np.flatnonzero(BLOCKS == 1)[:5]])
    loaded.extend(pd.DataFrame({"town": ["2"], "age": [30]}, ["lone"]))
    assert loaded.predict(["linked", "lone"]).tolist() == [1, 2]


def test_folds_share_the_embeddings(tmp_path):
    model = NodeClassifier(graph=sparse.triu(MATRIX), memory=tmp_path)
    model.fit(TRAIN[:40], BLOCKS[:40])
    files = set(tmp_path.rglob("*"))
    assert cross_val_score(model, TRAIN, BLOCKS[TRAIN], cv=3).min() > 0.9
    assert files
    assert set(tmp_path.rglob("*")) == files


@pytest.mark.parametrize(
    ("graph", "y", "message"),
    [
        (None, [0, 1], r"NodeClassifier\(graph="),
        (MATRIX, [1, 1], "one class"),
        (MATRIX, [0.5, 1.5], "continuous"),
    ],
)
def test_what_cannot_be_classified_is_refused(graph, y, message):
    with pytest.raises(ValueError, match=message):
        NodeClassifier(graph=graph).fit([0, 1], y)
