import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import silhouette_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skgraphembed import (
    Graph,
    Node2Vec,
    PrecomputedEmbedding,
    ProNE,
    plot_embedding,
    plot_search,
)
from tests.helpers import planted_blocks

POINTS = {"a": [0, 0], "$b^$": [1, 0], "c": [0, 2]}


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture
def three():
    return PrecomputedEmbedding(vectors=POINTS).fit()


def legend_entry_of_each_point(ax):
    legend, dots = ax.get_legend(), ax.collections[-1]
    entries = zip(legend.legend_handles, legend.get_texts(), strict=True)
    names = {tuple(handle.get_color()): text.get_text() for handle, text in entries}
    drawn = zip(dots.get_offsets().tolist(), dots.get_facecolors(), strict=True)
    return {tuple(point): names[tuple(colour[:3])] for point, colour in drawn}


@pytest.mark.parametrize("projection", ["pca", "tsne"])
def test_planted_blocks_are_drawn_apart_with_their_edges(ax, projection):
    matrix, blocks = planted_blocks(90, 3)
    model = ProNE(n_components=4).fit(matrix)
    plot_embedding(model, blocks, edges=True, projection=projection, ax=ax)
    shown = legend_entry_of_each_point(ax)
    assert silhouette_score(list(shown), list(shown.values())) > 0.5
    assert len(ax.collections[0].get_segments()) == matrix.nnz // 2


@pytest.mark.parametrize(
    "labels",
    [
        ["_x", np.nan, r"$\bad{$"],
        {"c": r"$\bad{$", "a": "_x"},
        pd.Series([r"$\bad{$", pd.NA, "_x"], ["c", "$b^$", "a"], dtype="string"),
    ],
)
def test_labels_reach_their_nodes_and_stay_text(ax, three, labels):
    plot_embedding(three, labels, annotate=True, ax=ax)
    expected = {(0, 0): "_x", (1, 0): "no label", (0, 2): r"$\bad{$"}
    assert legend_entry_of_each_point(ax) == expected
    assert [text.get_text() for text in ax.texts] == list(POINTS)
    ax.figure.savefig(io.BytesIO())  # would fail on these if it read them as math


def test_edges_of_another_graph_join_points_by_id(ax, three):
    plot_embedding(three, edges=Graph.from_edges([("c", "$b^$")]), ax=ax)
    assert ax.collections[0].get_segments()[0].tolist() == [[0, 2], [1, 0]]


def test_many_nodes_are_placed_beside_a_sample_and_the_figure_says_so(ax, monkeypatch):
    monkeypatch.setattr("skgraphembed.plot.projection._LANDMARKS", 240)
    groups = np.arange(1200) % 12  # equally far apart, which no plane can show
    table = np.eye(12)[groups] + np.random.default_rng(0).normal(0, 0.1, (1200, 12))
    model = PrecomputedEmbedding(vectors=(range(1200), table)).fit()
    plot_embedding(model, ax=ax)
    assert silhouette_score(ax.collections[0].get_offsets(), groups) > 0.8
    assert ax.get_xlabel() == "t-SNE of 12 dimensions, fitted on 240 of 1,200 nodes"
    assert plot_embedding(model, projection="pca", ax=ax).get_xlabel().startswith("PCA")


def test_a_typed_graph_is_coloured_by_type_or_by_one_types_labels(ax):
    graph = Graph.from_edges([(1, 1), (1, 2), (2, 2), (3, 2)], types=("user", "item"))
    model = ProNE(n_components=2).fit(graph)
    model.embedding_ = np.arange(10.0).reshape(5, 2)
    plot_embedding(model, edges=True, annotate=True, ax=ax)
    assert list(legend_entry_of_each_point(ax).values()) == graph.types.tolist()
    assert ax.texts[3].get_text() == "item 1"
    genres = pd.Series({2: "jazz"})
    plot_embedding(model, genres.rename_axis("item"), ax=ax)
    shown = legend_entry_of_each_point(ax)
    assert [point for point, name in shown.items() if name == "jazz"] == [(8, 9)]
    with pytest.raises(ValueError, match="named as a type"):
        plot_embedding(model, genres)


def test_fractions_get_a_colour_scale(ax, three):
    plot_embedding(three, [0.5, None, 2.0], ax=ax)
    assert ax.collections[0].colorbar.mappable.get_clim() == (0.5, 2)


def test_rare_classes_share_one_colour(ax):
    model = PrecomputedEmbedding(vectors=(range(30), np.arange(30)[:, None])).fit()
    plot_embedding(model, [*range(25), *[24] * 5], ax=ax)
    shown = legend_entry_of_each_point(ax)
    assert (shown[29, 0], shown[20, 0]) == ("24", "7 more")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": [1, 2]}, "2 labels for 3"),
        ({"labels": pd.Series([1, 2, 3])}, "labels"),
        ({"labels": np.eye(3)}, "argmax"),
        ({"edges": True}, "edges="),
        ({"projection": "umap"}, "projection must be"),
    ],
)
def test_bad_options(three, options, message):
    with pytest.raises(ValueError, match=message):
        plot_embedding(three, **options)


def test_each_cell_of_a_search_shows_its_best_score(ax):
    tried = [(4, 1, 0.6), (4, 1, 0.8), (0.5, 1, 0.7), (0.5, 10, 0.9), (4, 10, np.nan)]
    results = {
        "params": [{"a__p": p, "a__q": q} for p, q, _ in tried] + [{"other": 1}],
        "mean_test_score": [score for *_, score in tried] + [1],
    }
    plot_search(results, ax=ax)
    assert ax.images[0].get_array().tolist() == [[0.7, 0.9], [0.8, None]]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["0.5", "4"]
    assert ax.patches[0].get_center().tolist() == [1, 0]
    with pytest.raises(ValueError, match="a__q"):
        plot_search(results, x="window")


def test_a_fitted_search_with_two_scores(ax):
    matrix, blocks = planted_blocks(40, 2)
    model = make_pipeline(Node2Vec(graph=matrix, n_components=4), LogisticRegression())
    grid = {"node2vec__p": [1], "node2vec__q": [0.5, 2]}
    search = GridSearchCV(
        model, grid, cv=2, scoring=["f1", "neg_log_loss"], refit=False
    )
    with pytest.raises(TypeError, match="fit"):
        plot_search(search)
    with pytest.raises(ValueError, match="metric="):
        plot_search(search.fit(np.arange(40), blocks))
    plot_search(search, metric="neg_log_loss", ax=ax)
    scores = search.cv_results_["mean_test_neg_log_loss"]
    assert ax.images[0].get_array().tolist() == [scores.tolist()]


def test_stored_vectors_with_types_are_coloured_and_labelled_by_them(ax):
    vectors = {("user", 1): [0, 0], ("item", 1): [1, 0]}
    stored = PrecomputedEmbedding(vectors=vectors).fit()
    ages = pd.Series(["old"], pd.Index([1], name="user"))
    for labels, key in [(None, ["item", "user"]), (ages, ["old", "no label"])]:
        legend = plot_embedding(stored, labels, ax=ax).get_legend()
        assert [text.get_text() for text in legend.get_texts()] == key


@pytest.mark.parametrize("projection", ["pca", "tsne"])
def test_pandas_output_gives_the_same_figure(projection):
    model = ProNE(n_components=4).fit(planted_blocks(24)[0])

    def points():
        ax = plot_embedding(model, projection=projection, ax=Figure().subplots())
        return ax.collections[-1].get_offsets()

    with config_context(transform_output="pandas"):
        found = points()
    assert np.array_equal(found, points())
