"""What the transformers with dense rows promise about lists of graphs."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from skgraphembed import (
    AnonymousWalkDistribution,
    AnonymousWalkEmbedding,
    Graph,
    PooledEmbedding,
    VirtualNodeEmbedding,
)

METHODS = [
    PooledEmbedding,
    VirtualNodeEmbedding,
    AnonymousWalkDistribution,
    AnonymousWalkEmbedding,
]
every_method = pytest.mark.parametrize("kind", METHODS)


def relabelled(graph, seed):
    order = np.random.default_rng(seed).permutation(len(graph))
    return Graph(nx.to_numpy_array(graph)[order][:, order], [f"n{i}" for i in order])


SHAPES = [nx.cycle_graph(8), nx.star_graph(7)]
MIXED = [
    *SHAPES,
    nx.karate_club_graph(),  # weighted
    nx.gnp_random_graph(12, 0.3, seed=0, directed=True),
    nx.barabasi_albert_graph(40, 2, seed=0),
    nx.disjoint_union(nx.path_graph(4), nx.complete_graph(4)),
]
AWKWARD = [nx.Graph(), nx.empty_graph(1), nx.empty_graph(3), nx.Graph([(0, 0)])]


@pytest.fixture(scope="module", params=METHODS)
def fitted(request):
    return request.param().fit(MIXED)


def test_a_vector_is_the_same_alone_and_in_any_batch(fitted):
    graphs = [*MIXED, *AWKWARD, nx.les_miserables_graph(), nx.petersen_graph()]
    stored = pickle.dumps(fitted)
    alone = np.vstack([fitted.transform([graph]) for graph in graphs])
    assert np.isfinite(alone).all() and alone[: len(MIXED)].any(axis=1).all()
    assert pickle.dumps(fitted) == stored
    threaded = pickle.loads(stored).set_params(n_jobs=2)
    order = np.random.default_rng(0).integers(len(graphs), size=70)
    batch = threaded.transform(graphs[i] for i in order)
    np.testing.assert_array_equal(batch, alone[order])


def test_a_threaded_clone_repeats_the_fit(fitted):
    again = clone(fitted).set_params(n_jobs=2).fit_transform(MIXED)
    np.testing.assert_array_equal(again, fitted.transform(MIXED))


def test_relabelling_adds_no_more_than_sampling_noise(fitted):
    graph, other = (nx.barabasi_albert_graph(40, m, seed=0) for m in (2, 3))
    plain, shuffled, apart = fitted.transform([graph, relabelled(graph, 0), other])
    assert np.linalg.norm(plain - shuffled) < np.linalg.norm(plain - apart) / 2


def test_the_form_of_a_graph_does_not_matter(fitted):
    graph = nx.karate_club_graph()
    forms = [graph, Graph.from_networkx(graph), nx.to_scipy_sparse_array(graph)]
    rows = fitted.transform([*forms, nx.to_numpy_array(graph)])
    assert (rows == rows[0]).all()


def test_weights_and_direction_matter(fitted):
    weighted, arcs = MIXED[2:4]
    plain = nx.to_numpy_array(weighted, weight=None)
    rows = fitted.transform([weighted, plain, arcs, arcs.to_undirected()])
    assert not np.allclose(rows[0], rows[1]) and not np.allclose(rows[2], rows[3])


def test_the_unit_of_weights_does_not(fitted):
    scaled = [nx.to_numpy_array(graph) * 1e-6 for graph in MIXED]
    rows = clone(fitted).fit_transform(scaled)
    np.testing.assert_allclose(rows, fitted.transform(MIXED), atol=1e-4)


@pytest.mark.parametrize(
    "X, error, message",
    [
        ([*SHAPES, "CCO"], FileNotFoundError, "CCO"),
        ([SHAPES[0], None], TypeError, "position 1"),
        ([SHAPES[0], np.ones((2, 3))], ValueError, "position 1.*square"),
        ([nx.Graph([(0, 1, {"weight": -2})])], ValueError, "position 0.*-2"),
        (SHAPES[0], TypeError, r"\[X\]"),
        (np.ones((3, 3)), TypeError, r"\[X\]"),
        (pd.DataFrame({"source": [0], "target": [1]}), TypeError, r"\[X\]"),
        ({"ring": SHAPES[0]}, TypeError, "got dict"),
    ],
)
def test_bad_input_is_named(X, error, message):
    fitted = PooledEmbedding(n_components=2).fit(SHAPES)
    for call in (clone(fitted).fit, fitted.transform):
        with pytest.raises(error, match=message):
            call(X)


def test_a_fit_that_is_interrupted_changes_nothing(fitted, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    model = pickle.loads(pickle.dumps(fitted))
    monkeypatch.setattr("skgraphembed.whole_graphs.base.in_threads", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit_transform(SHAPES)
    monkeypatch.undo()
    np.testing.assert_array_equal(model.transform(MIXED), fitted.transform(MIXED))


def test_no_graphs(fitted):
    assert fitted.transform([]).shape == (0, len(fitted.get_feature_names_out()))
    with pytest.raises(ValueError, match="empty"):
        clone(fitted).fit([])


@every_method
@pytest.mark.parametrize("graph", AWKWARD)
def test_fitting_on_nothing_much_gives_finite_rows(kind, graph):
    assert np.isfinite(kind().fit([graph]).transform([graph, *SHAPES])).all()


@every_method
def test_grid_search_then_graphs_never_seen(kind):
    X = [relabelled(shape, seed) for seed in range(6) for shape in SHAPES]
    y = ["ring", "star"] * 6
    pipe = Pipeline([("embed", kind()), ("knn", KNeighborsClassifier(1))])
    name = "walk_length" if kind is AnonymousWalkDistribution else "n_components"
    values = [4, 5] if kind is AnonymousWalkDistribution else [2, 16]
    search = GridSearchCV(pipe, {f"embed__{name}": values}, cv=2).fit(X[:8], y[:8])
    assert search.cv_results_["mean_test_score"].tolist() == [1, 1]
    assert search.predict(X[8:]).tolist() == y[8:]


@every_method
def test_a_column_of_graphs_in_a_frame(kind):
    frame = pd.DataFrame({"shape": pd.Series(SHAPES, ["a", "b"]), "mass": 1.0})
    model = kind().set_output(transform="pandas")
    table = model.fit_transform(frame["shape"])
    assert table.index.tolist() == ["a", "b"]
    assert table.columns.tolist() == model.get_feature_names_out().tolist()
    columns = make_column_transformer((kind(), ["shape"]))
    np.testing.assert_array_equal(columns.fit_transform(frame), table)


@pytest.mark.parametrize(
    "kind, changes",
    [
        (PooledEmbedding, {"pooling": "mean", "depth": 2, "n_components": 5}),
        (VirtualNodeEmbedding, {"normalize": False, "depth": 0}),
        (AnonymousWalkDistribution, {"epsilon": 0.2, "delta": 0.5, "walk_length": 5}),
        (AnonymousWalkEmbedding, {"window": 1, "n_walks": 50, "walk_length": 5}),
    ],
)
def test_each_parameter_is_checked_and_arrives(kind, changes):
    default = kind().fit_transform(MIXED[3:])
    for name, value in {**changes, "random_state": 1}.items():
        assert not np.array_equal(
            kind(**{name: value}).fit_transform(MIXED[3:]), default
        )
        with pytest.raises(ValueError, match=name):
            kind(**{name: -1}).fit(SHAPES)


@pytest.mark.parametrize(
    "model, twin",
    [
        (PooledEmbedding(), nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(4))),
        (
            VirtualNodeEmbedding(),
            nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(4)),
        ),
        (PooledEmbedding(pooling="mean"), nx.cycle_graph(20)),
        (AnonymousWalkDistribution(), nx.cycle_graph(20)),
    ],
)
def test_the_blind_spots_that_the_manual_lists(model, twin):
    ring, same, star = model.fit_transform([nx.cycle_graph(7), twin, SHAPES[1]])
    assert abs(ring - same).max() < 1e-4 * abs(ring - star).max()
