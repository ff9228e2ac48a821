"""What X means, and what a wrong X or parameter is told."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skgraphembed import Graph, Node2Vec, PrecomputedEmbedding, ProNE
from tests.helpers import every_method

GRAPH = nx.Graph([(2, 0), (0, 1), (1, "a"), ("a", (3, 4)), ((3, 4), 2**53 + 1)])


@pytest.fixture
def model():
    return ProNE(n_components=4).fit(GRAPH)


@pytest.mark.parametrize(
    "ids, rows",
    [
        ([0, 1, 2], [1, 2, 0]),
        (np.array([2, 2]), [0, 0]),
        (pd.Series([1, "a"], index=[5, 0]), [2, 3]),
        ([(3, 4), (3, 4)], [4, 4]),
        ([2**53 + 1], [5]),
        (nx.Graph([("a", 2)]), [3, 0]),
        ([], []),
    ],
)
def test_rows_are_found_by_id(model, ids, rows):
    assert model.nodes_.tolist() == list(GRAPH)
    assert np.array_equal(model.transform(ids), model.embedding_[rows])


def test_unknown_ids_are_named_or_zero(model):
    with pytest.raises(ValueError, match=f"Unknown node id 3, 'b', {2**53}"):
        model.transform([0, 3, "b", 2**53])
    vectors = model.set_params(handle_unknown="zeros").transform([3, 0])
    assert vectors.any(axis=1).tolist() == [False, True]
    assert model.decode([(3, 0)]).tolist() == [0]
    assert model.top_k([3]) == [[]]


def test_decode_reads_the_ends_by_name():
    model = ProNE(n_components=2).fit(nx.path_graph(3, nx.DiGraph))
    pairs = pd.DataFrame({"weight": [5], "target": [1], "source": [0]})
    assert model.decode(pairs) == model.decode([(0, 1)]) != model.decode([(1, 0)])


def test_columns_of_ids_lie_side_by_side(model):
    pairs = ProNE(graph=GRAPH, n_components=4).fit([[0, "a"]])
    assert np.array_equal(
        pairs.transform([["a", 2]])[0], model.transform(["a", 2]).ravel()
    )
    with pytest.raises(ValueError, match="expecting 2"):
        pairs.transform([0, 1])


def test_a_matrix_must_be_the_fitted_one():
    matrix = nx.to_scipy_sparse_array(nx.path_graph(4))
    model = ProNE(n_components=2).fit(matrix)
    assert np.array_equal(model.transform(matrix.toarray()), model.embedding_)
    for other in [matrix[[1, 0, 2, 3]][:, [1, 0, 2, 3]], np.array([[0], [1]])]:
        with pytest.raises(ValueError, match="no ids of its own"):
            model.transform(other)
    with pytest.raises(TypeError, match="booleans"):
        model.transform(np.array([True, False, True, True]))


@pytest.mark.parametrize(
    "params, X, cause",
    [
        ({}, np.arange(4), "graph="),
        ({}, None, "graph="),
        ({}, nx.Graph(), "no nodes"),
        ({"graph": GRAPH}, [0, 9], "Unknown node id 9"),
        ({"graph": GRAPH}, iter([0, 1]), "list"),
        ({"graph": GRAPH}, "a", "in a list"),
        ({"graph": GRAPH}, sparse.eye_array(2), "sparse"),
        ({"graph": GRAPH, "handle_unknown": "zeros"}, [0, None], "missing"),
        ({"n_components": 0}, GRAPH, "n_components"),
        ({"n_components": 2.0}, GRAPH, "n_components"),
        ({"n_components": 10_000}, sparse.eye_array(10**6), "memory"),
        ({"p": 0}, GRAPH, "p must"),
        ({"q": np.nan}, GRAPH, "q must"),
        ({"window": 0}, GRAPH, "window"),
        ({"negative": 0}, GRAPH, "negative"),
        ({"walk_length": 10_001}, GRAPH, "walk_length"),
        ({"n_jobs": 0}, GRAPH, "n_jobs"),
        ({"init": "pca"}, GRAPH, "'spectral', 'random'"),
        ({"normalize": "no"}, GRAPH, "normalize"),
        ({"random_state": -1}, GRAPH, "random_state"),
    ],
)
def test_bad_input_is_refused_before_any_work(params, X, cause, monkeypatch):
    monkeypatch.setattr(Node2Vec, "_embed", lambda *_: pytest.fail("work began"))
    with pytest.raises((ValueError, TypeError), match=cause):
        Node2Vec(**params).fit(X)


@every_method
def test_every_parameter_is_checked(method):
    for name in method().get_params().keys() - {"graph"}:
        with pytest.raises((ValueError, TypeError), match=name):
            method(**{name: object()}).fit(GRAPH)


def test_later_tables_are_matched_by_the_fitted_names():
    follows = pd.DataFrame({"follower": list("abca"), "followee": list("bcdc")})
    graph = Graph.from_dataframe(follows, "follower", "followee", directed=True)
    model = ProNE(n_components=2).fit(graph)
    swapped = follows[["followee", "follower"]]
    assert np.array_equal(model.decode(swapped), model.decode(follows.to_numpy()))
    model.extend(pd.DataFrame({"followee": ["a"], "follower": ["new"]}))
    assert model.graph_.adjacency[4, 0] == 1


@pytest.mark.parametrize("call", ["transform", "top_k", "most_similar", "extend"])
def test_a_number_as_text_is_no_unknown_node(call):
    model = ProNE(n_components=2, handle_unknown="zeros").fit(nx.path_graph(8))
    with pytest.raises(ValueError, match="'5'"):
        getattr(model, call)([("5", "new")] if call == "extend" else ["5"])
    assert len(model.nodes_) == 8


def test_a_file_is_a_graph(tmp_path):
    (path := tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\n")
    assert ProNE(n_components=2).fit(str(path)).nodes_.tolist() == list("abc")


def test_similar_nodes_are_chosen_among_the_candidates():
    vectors = {"a": [1, 0], "b": [9, 1], "c": [1, 1], "d": [0, 1], "none": [0, 0]}
    model = PrecomputedEmbedding(vectors=vectors).fit()
    candidates = ["d", "a", "c", "d", "none"]
    assert model.most_similar(["a", "b"], 3, candidates) == [[*"cd"], [*"acd"]]
    assert model.most_similar(["a"], candidates=[]) == [[]]
    with pytest.raises(ValueError, match="stranger"):
        model.most_similar(["a"], candidates=["stranger"])
    model.set_params(handle_unknown="zeros")
    assert model.most_similar(["a"], candidates=["stranger", "d"]) == [["d"]]
