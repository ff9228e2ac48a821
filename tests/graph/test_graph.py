import copy
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skgraphembed import Graph
from skgraphembed.inputs import as_graph


def dense(graph):
    return graph.adjacency.toarray().tolist()


@pytest.mark.parametrize(
    "ids",
    [
        [2, 0, 1],
        [2**53, 2**53 + 1, -5],
        [2**70, 2**70 + 1, 0],
        ["007", "7", 7],
        ["a\0b", "a\0c", "a"],
        [(0, 1), (1, 0), (1, 1)],
        [1.5, "a", frozenset([1])],
    ],
)
def test_ids_come_back_as_given(ids):
    a, b, c = ids
    edges = [(a, b), (b, c)]
    column = lambda *values: pd.Series(values, dtype=object)  # noqa: E731
    frame = pd.DataFrame({"source": column(a, b), "target": column(b, c)})
    for graph in [Graph.from_edges(edges), as_graph(nx.Graph(edges)), as_graph(frame)]:
        assert [(type(n), n) for n in graph.nodes.tolist()] == [
            (type(n), n) for n in ids
        ]
        assert dense(graph) == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


def test_the_order_of_categories_does_not_matter():
    source, target = (
        pd.Categorical([*x], [*y]) for x, y in [("ab", "abc"), ("bc", "cba")]
    )
    graph = as_graph(pd.DataFrame({"source": source, "target": target}))
    assert graph.digest == Graph.from_edges([("a", "b"), ("b", "c")]).digest
    assert graph.nodes.tolist() == ["a", "b", "c"]


def test_a_weight_column_does_not_merge_large_ids():
    frame = pd.DataFrame({"source": [2**53], "target": [2**53 + 1], "Weight": [0.5]})
    graph = as_graph(frame)
    assert graph.nodes.tolist() == [2**53, 2**53 + 1]
    assert dense(graph) == [[0, 0.5], [0.5, 0]]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_agrees_with_its_own_matrix(kind):
    source = kind()
    source.add_nodes_from("zyxw")
    source.add_weighted_edges_from(
        [("x", "y", 2), ("y", "x", 3), ("y", "y", 5), ("z", "w", 0)]
    )
    source.add_edge("z", "x")
    graph = as_graph(source)
    assert dense(graph) == nx.to_numpy_array(source).tolist()
    assert graph.directed == source.is_directed()
    assert (graph.adjacency.data > 0).all()


def test_parallel_edges_add_up_and_loops_count_once():
    graph = Graph.from_edges([(0, 1), (1, 0), (1, 1)], weights=[1, 2, 4])
    assert dense(graph) == [[0, 3], [3, 4]]
    assert graph.n_edges == 2


def test_narrow_weights_do_not_overflow_when_summed():
    entries = (np.array([100, 100], np.int8), ([0, 0], [1, 1]))
    assert dense(Graph(sparse.coo_array(entries, shape=(2, 2)))) == [[0, 200], [0, 0]]


def test_asymmetric_means_directed_unless_it_is_rounding():
    assert Graph(np.array([[0, 1], [1.001, 0]])).directed
    assert not Graph(np.array([[0, 0.3], [0.1 + 0.2, 0]])).directed


def test_other_names_for_weights_columns_and_labels():
    source = nx.Graph([(0, 1, {"km": 3})])
    nx.set_node_attributes(source, {0: "C", 1: "O"}, "atom")
    graph = Graph.from_networkx(source, weight="km", node_label="atom")
    assert (dense(graph), graph.labels.tolist()) == ([[0, 3], [3, 0]], ["C", "O"])
    frame = pd.DataFrame({"payer": ["a"], "payee": ["b"], "sum": [4]})
    graph = Graph.from_dataframe(frame, "payer", "payee", "sum", directed=True)
    assert dense(graph) == [[0, 4], [0, 0]]


def test_labels_by_id():
    graph = Graph.from_edges([("a", "b")], labels={"b": "O", "a": "C"})
    assert graph.labels.tolist() == ["C", "O"]


def test_a_graph_cannot_be_changed():
    matrix = sparse.csr_array(np.array([[0.0, 1], [1, 0]]))
    for graph in [Graph(matrix), pickle.loads(pickle.dumps(Graph(matrix)))]:
        graph.adjacency.data = np.zeros(2)
        with pytest.raises(ValueError):
            graph.adjacency.data[0] = 5
        with pytest.raises(ValueError):
            graph.nodes[0] = 5
        assert copy.deepcopy(graph) is graph
        assert dense(graph) == [[0, 1], [1, 0]]
    graph = Graph(matrix)
    matrix.data[:] = 9
    assert dense(graph) == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    "build, cause",
    [
        (lambda: Graph.from_edges([(0, 1)], weights=[-0.5]), "-0.5"),
        (lambda: Graph.from_edges([(0, 1)], weights=[np.nan]), r"\bnan\b"),
        (lambda: Graph.from_edges([(0, 1)], weights=["heavy"]), "'heavy'"),
        (lambda: Graph.from_edges([(0, 1)], weights=[1, 2]), r"\b2\b.*\b1\b"),
        (lambda: Graph.from_edges([(0, 1, 0.5)]), r"\b3\b.*from_dataframe"),
        (lambda: Graph.from_edges([(0, None)]), "None"),
        (lambda: Graph.from_edges([("a", pd.NA)]), "<NA>"),
        (lambda: Graph.from_edges(np.array([[0, np.nan]])), r"\bnan\b"),
        (lambda: Graph.from_edges([(0, 1)], nodes=[0]), r"\b1\b.*nodes"),
        (lambda: Graph(np.eye(2), nodes=["a", "a"]), "'a'"),
        (lambda: Graph(np.eye(2), labels=[1]), r"\b1\b.*\b2\b"),
        (lambda: Graph(np.tri(2), directed=False), "directed=False"),
        (lambda: Graph(-sparse.eye_array(2)), "-1"),
        (lambda: Graph.from_networkx(nx.path_graph(2), weight="km"), "'km'"),
        (lambda: Graph.from_networkx(nx.path_graph(2), node_label="atom"), "'atom'"),
        (lambda: as_graph(np.ones((3, 2))), r"\(3, 2\)"),
        (lambda: as_graph(np.eye(2) * 1j), "complex"),
        (lambda: as_graph([(0, 1), (1, 2)]), "from_edges"),
        (lambda: as_graph(pd.DataFrame({"a": [0]})), "source=.*target="),
    ],
)
def test_bad_graphs_name_the_cause(build, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        build()


@pytest.mark.parametrize("rows", [[0, 2, 3], [0, 2], [0, 1, 2, 3], [3, 2, 0], [1], []])
def test_take_equals_indexing_whether_or_not_edges_are_lost(rows):
    arcs = np.zeros((5, 5))
    arcs[[0, 0, 2], [2, 3, 0]] = 1, 2, 3  # nodes 1 and 4 are lone, and 3 a dead end
    part = Graph(arcs).take(np.array(rows, int))
    assert np.array_equal(part.adjacency.toarray(), arcs[rows][:, rows])
    assert part.digest == Graph(arcs[rows][:, rows], directed=True).digest


def test_join_of_a_large_graph_adds_the_edge_that_it_was_given():
    path = Graph.from_edges(np.c_[np.arange(69_999), np.arange(1, 70_000)])
    joined = Graph.join([path, Graph.from_edges([(69_999, 69_995)])])
    added = (joined.adjacency - path.adjacency).tocoo()
    assert sorted(added.row) == sorted(added.col) == [69_995, 69_999]
