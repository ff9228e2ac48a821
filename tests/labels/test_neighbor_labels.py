import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline, make_union

from skgraphembed import Graph, NeighborLabels, ProNE
from tests.helpers import planted_blocks
from tests.labels.planted import authors, pairs, related

MATRIX, BLOCKS = planted_blocks()
IDS = np.arange(120)
TARGETS = {
    "classes": BLOCKS,
    "text": np.array(list("abcd"))[BLOCKS],
    "indicators": np.column_stack([BLOCKS == 0, BLOCKS < 2, BLOCKS > 1]),
    "numbers": BLOCKS - 1.5,
}


def frame(graph, ids, y, **options):
    model = NeighborLabels(graph=graph, **options).set_output(transform="pandas")
    return model.fit(ids, y).transform(model.graph_)


def test_one_step_is_the_weighted_share_of_each_class():
    edges = [("x", "a"), ("x", "b"), ("x", "c"), ("x", "d"), ("x", "x")]
    graph = Graph.from_edges(edges, [3, 1, 2, 2, 9])
    row = frame(graph, list("abc"), ["cat", "dog", "dog"]).loc["x"]
    assert row["known_step1"] == pytest.approx(6 / 8)
    # Half of an average edge's weight belongs to no class.
    assert row[["step1_cat", "step1_dog"]].tolist() == pytest.approx(
        [(3 / 7) ** 0.5] * 2
    )


def test_labels_arrive_at_their_distance_and_from_their_direction():
    rows = frame(nx.path_graph(7, nx.DiGraph), [3, 0], ["cat", "dog"])
    expected = {"out": [2], "in": [4], "out_out": [1], "in_in": [5], "out_in": []}
    for name, nodes in (expected | {"far": [0, 1, 2, 4, 5, 6]}).items():
        assert np.flatnonzero(rows[f"{name}_cat"]).tolist() == nodes


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("graph", [MATRIX + sparse.eye_array(200), sparse.triu(MATRIX)])
def test_no_row_depends_on_its_own_label(kind, graph):
    ids = np.append(IDS, [7, 7])  # a repeated id must not land in two folds
    y = TARGETS[kind][ids]
    model = NeighborLabels(graph=graph)
    before = model.fit_transform(ids, y)
    assert np.array_equal(before, clone(model).fit(ids, y).transform(ids))
    y[ids == 7] = y[BLOCKS[ids] != BLOCKS[7]][0]
    after = model.fit_transform(ids, y)
    assert np.array_equal(before[7], after[7])
    assert not np.array_equal(before, after)
    assert np.array_equal(model.extend([(7, 300)]).transform([7])[0], before[7])


@pytest.mark.parametrize("target_type", ["classes", "numbers"])
def test_no_column_predicts_random_labels(target_type):
    """Lone nodes get only the prior, which would betray the labels of their fold."""
    rng, n_nodes = np.random.default_rng(0), 600
    edges = rng.integers(n_nodes // 2, size=(300, 2))
    graph = Graph.from_edges(edges, nodes=range(n_nodes))
    model, correlations = NeighborLabels(graph=graph, target_type=target_type), []
    for y in rng.integers(2, size=(30, n_nodes)):
        correlations.append(np.corrcoef(y, model.fit_transform(graph, y).T)[0, 1:])
    assert np.abs(np.mean(correlations, axis=0)).max() < 0.04


def test_numbers_are_averaged_and_their_mean_fills_the_gaps():
    graph = Graph.from_edges([(0, i) for i in range(1, 101)], nodes=range(202))
    ids, y = [*range(1, 101), *range(102, 202)], np.repeat([1000, 3000], 100)
    rows = frame(graph, ids, y, target_type="numbers")
    assert rows.loc[[0, 101], "step1_0"].tolist() == pytest.approx([1000, 2000], 0.01)


def test_an_offset_moves_the_means_and_nothing_else():
    y = TARGETS["numbers"][IDS]
    plain, moved = (frame(MATRIX, IDS, y + offset) for offset in (0, 1.7e9))
    means = ["step1_0", "step2_0", "far_0"]
    np.testing.assert_allclose(moved[means] - 1.7e9, plain[means], atol=1e-4)


def test_classes_and_their_indicators_give_the_same_rows():
    expected = frame(MATRIX, IDS, TARGETS["text"][IDS])
    dummies = pd.get_dummies(TARGETS["text"][IDS])
    pd.testing.assert_frame_equal(frame(MATRIX, IDS, dummies), expected)
    assert np.array_equal(frame(MATRIX, IDS, sparse.csr_array(dummies)), expected)


def test_many_classes_and_threads_change_no_column():
    y = np.arange(120) % 100
    wide = frame(MATRIX, IDS, y, n_jobs=2)
    narrow = frame(MATRIX, IDS, y == 99)
    np.testing.assert_allclose(wide["far_99"], narrow["far_True"], atol=1e-6)


def test_too_many_classes_are_refused_at_once():
    n_nodes = 400_000
    model = NeighborLabels(graph=sparse.eye_array(n_nodes, k=1))
    with pytest.raises(ValueError, match=r"GB of memory.*Merge rare classes"):
        model.fit(np.arange(n_nodes), np.arange(n_nodes) // 3)


def test_y_is_read_by_position_and_a_dict_by_id():
    graph = Graph(MATRIX, [f"n{i}" for i in range(200)])
    ids, y = graph.nodes[IDS], pd.Series(BLOCKS, graph.nodes)
    expected = frame(graph, ids, BLOCKS[IDS])
    assert frame(graph, ids, y[:120]).equals(expected)
    assert frame(graph, ids[::-1], y[:120].to_dict()).equals(expected)
    table = pd.DataFrame({"id": ids, "class": BLOCKS[IDS]}).sample(frac=1)
    assert frame(graph, table["id"], table["class"]).equals(expected)
    assert frame(graph, table["id"].tolist(), table["class"]).equals(expected)
    with pytest.raises(ValueError, match=r"y\.loc"):
        frame(graph, ids, y[:120][::-1])


@pytest.mark.parametrize(
    ("ids", "y", "message"),
    [
        ([2, 0, 1], pd.Series(list("abb")), "to_numpy"),
        ([0, 1, 2], [23.0, 61.0, 58.0], "target_type"),
        ([0, 1], ["a", None], "missing values"),
        ([0, 1], ["a", np.nan], "missing values"),
        ([0, 1], [0.5, np.nan], "missing values"),
        ([0, 1], ["a", 1], "text and numbers"),
        ([0, 1], ["a"], "a label for each"),
        ([], [], "one or more ids"),
        ([0, 1], [["a", "b"], ["c", "d"]], "matrix of 0 and 1"),
        ([0, 1], [["a", "b"], ["c"]], "MultiLabelBinarizer"),
        ([0, 999], [0, 1], "Unknown node id 999"),
        (["0", "1"], [0, 1], "'0'"),
        ([[0, 1], [2, 3]], [0, 1], "flat list"),
    ],
)
def test_bad_labels_and_ids_are_refused(ids, y, message):
    with pytest.raises(ValueError, match=message):
        NeighborLabels(graph=MATRIX).fit(ids, y)


def test_unknown_ids_may_get_zeros():
    model = NeighborLabels(graph=MATRIX, handle_unknown="zeros")
    rows = model.fit_transform([999, *IDS], BLOCKS[[0, *IDS]])
    assert not rows[0].any()
    assert np.array_equal(rows[1:], model.fit_transform(IDS, BLOCKS[IDS]))


def test_extend_gives_new_nodes_the_rows_of_a_fit_on_the_grown_graph():
    graph, y = related(2, 400)
    model = NeighborLabels(graph=graph.take(np.arange(300))).fit(IDS, y[IDS])
    model = pickle.loads(pickle.dumps(model)).extend(graph)
    expected = NeighborLabels(graph=graph).fit(IDS, y[IDS])
    others = np.arange(120, 400)
    np.testing.assert_allclose(
        model.transform(others), expected.transform(others), 1e-4
    )


def accuracy(graph, ids, y):
    model = make_pipeline(NeighborLabels(graph=graph), LogisticRegression())
    return cross_val_score(model, ids, y, cv=2).mean()


def test_a_relation_is_not_drowned_by_one_ten_times_as_large():
    graph, y = related(1, 8000)
    assert accuracy(graph, graph.nodes, y) > 0.95
    assert accuracy(graph.adjacency, graph.nodes, y) < 0.85


def test_among_hundreds_of_relations_the_telling_one_gets_columns():
    graph, y = related(200, 1000)
    columns = frame(graph, graph.nodes, y).columns
    assert len(columns) == (1 + 8) * 3 * (4 + 1)
    assert "tells_far_0" in columns
    shuffled = np.random.default_rng(0).permutation(y)
    assert "tells_far_0" not in frame(graph, graph.nodes, shuffled).columns


def test_labels_travel_through_nodes_of_other_types():
    graph, ids, y = authors()
    assert accuracy(graph, ids, y) == 1
    by_type = pd.Series(y, pd.RangeIndex(len(y), name="author"))
    assert frame(graph, by_type.index, by_type).equals(frame(graph, ids, y))


def test_a_linear_model_learns_that_neighbours_differ():
    y = np.arange(300) % 3
    edges = (pairs(y, 900, 0) + np.array([0, 1])) % 300
    assert (
        accuracy(
            Graph.from_edges(edges, directed=True),
            np.unique(edges),
            np.unique(edges) % 3,
        )
        > 0.9
    )


def test_a_search_over_a_union_with_an_embedder():
    union = make_union(
        NeighborLabels(graph=MATRIX), ProNE(graph=MATRIX, n_components=8)
    )
    grid = {"featureunion__neighborlabels__cv": [2, 10]}
    search = GridSearchCV(make_pipeline(union, LogisticRegression()), grid, cv=2)
    search.fit(IDS, BLOCKS[IDS])
    assert search.score(np.arange(120, 200), BLOCKS[120:]) > 0.95
