import shutil

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from skgraphembed import read_adjlist, read_mat, read_tu

CHAIN = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n4\n",
        "1 2\n2 1 3\n3 2\n4",
        "\ufeff1;2;\r\n;;\r\n2;1;3\r\n4;;\r\n",
        "1: 2\n2: 1, 3\n4:\n",
        "1: 2\n2: 1 3\n4:\n",
        "#a comment\nMy graph\n1\t2\n2\t3\n4\n",
        "Node,Neighbours\n1,2\n2,3\n4\n",
    ],
)
def test_adjacency_lists(saved, text):
    graph = read_adjlist(saved(text))
    assert graph.nodes.tolist() == [1, 2, 3, 4]
    assert np.array_equal(graph.adjacency.toarray(), np.pad(CHAIN, (0, 1)))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_adjacency_lists_from_networkx(tmp_path, kind):
    original = kind(nx.les_miserables_graph().edges)
    nx.write_adjlist(original, tmp_path / "g.gz")
    graph = read_adjlist(tmp_path / "g.gz", directed=original.is_directed())
    expected = nx.to_numpy_array(original, graph.nodes.tolist())
    assert np.array_equal(graph.adjacency.toarray(), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n,3\n", "line 2"),
        ("1\t2\n2\t1,3\n3\t2\n4\t1\n", "line 2"),
        ("a b\n#c a\n", "comments="),
        ("", "no nodes"),
    ],
)
def test_bad_adjacency_lists(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_adjlist(saved(text))


def test_mat_with_several_labels_for_a_node(tmp_path):
    group = [[1.0, 0, 0], [1, 1, 0], [0, 0, 1]]
    variables = {"Network": sparse.csc_array(CHAIN), "group": sparse.csc_array(group)}
    savemat(tmp_path / "g.mat", variables)
    graph, target = read_mat(tmp_path / "g.mat")
    assert graph.adjacency.toarray().tolist() == CHAIN
    assert target.tolist() == group
    assert target.dtype == np.int64


def test_mat_asks_which_of_two_matrices(tmp_path):
    savemat(path := tmp_path / "g.mat", {"A": CHAIN, "B": np.triu(CHAIN), "y": [1, 2]})
    with pytest.raises(ValueError, match="adjacency="):
        read_mat(path)
    graph, target = read_mat(path, adjacency="B")
    assert graph.directed
    assert target is None
    with pytest.raises(ValueError, match="1 rows for 3 nodes"):
        read_mat(path, adjacency="A", target="y")


@pytest.mark.parametrize("length", [0, 10, 150, 200])
def test_a_cut_mat_file_is_refused(tmp_path, saved, length):
    savemat(path := tmp_path / "g.mat", {"network": CHAIN})
    with pytest.raises(ValueError, match="not a whole MATLAB file"):
        read_mat(saved(path.read_bytes()[:length]))


@pytest.fixture
def collection(tmp_path, saved):
    """A chain, an edge listed one way and a lone node, their nodes interleaved."""
    (tmp_path / "raw").mkdir()
    saved("1, 2\r\n2, 1\r\n2, 4\r\n4, 2\r\n\r\n3, 5\r\n", "raw/T_A.txt")
    saved("1\n1\n2\n1\n2\n3\n", "raw/T_graph_indicator.txt")
    saved("1\n-1\n1\n", "raw/T_graph_labels.txt")
    saved("10\n11\n12\n13\n14\n15\n", "raw/T_node_labels.txt")
    return tmp_path


@pytest.mark.parametrize("zipped", [False, True])
def test_tu_collection(collection, tmp_path_factory, zipped):
    if zipped:
        base = tmp_path_factory.mktemp("zip") / "T"
        collection = shutil.make_archive(base, "zip", collection)
    graphs, target = read_tu(collection)
    matrices = [graph.adjacency.toarray().tolist() for graph in graphs]
    assert matrices == [CHAIN, [[0, 1], [1, 0]], [[0]]]
    assert [graph.labels.tolist() for graph in graphs] == [[10, 11, 13], [12, 14], [15]]
    assert target.tolist() == [1, -1, 1]


def test_tu_with_values_to_regress_and_no_node_labels(collection, saved):
    (collection / "raw/T_graph_labels.txt").unlink()
    (collection / "raw/T_node_labels.txt").unlink()
    with pytest.raises(ValueError, match="lacks the file T_graph_labels"):
        read_tu(collection)
    saved("0.5\n1\n2\n", "raw/T_graph_attributes.txt")
    graphs, target = read_tu(collection)
    assert graphs[0].labels is None
    assert target.tolist() == [0.5, 1, 2]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("T_A", "1, 2\n\n2\n2, 1\n", "line 3"),
        ("T_A", "1, 2\n\n0, 1\n", "line 3.*from 1 to 6"),
        ("T_A", "1, 3\n", "two graphs"),
        ("T_graph_labels", "1\n1\n", "from 1 to 2"),
        ("T_graph_labels", "1\n1\n1\n1\n", "graph 4 of 4 no node"),
        ("T_node_labels", "1\n", "1 labels for 6"),
        ("Other_A", "1, 2\n", "has 2"),
    ],
)
def test_bad_tu_collections(collection, saved, name, text, message):
    saved(text, f"raw/{name}.txt")
    with pytest.raises(ValueError, match=message):
        read_tu(collection)


def test_tu_keeps_edge_labels_and_node_attributes(collection, saved):
    saved("7\n7\n8\n8\n9\n", "raw/T_edge_labels.txt")
    saved("".join(f"{i}.5, -{i}\n" for i in range(6)), "raw/T_node_attributes.txt")
    graphs, _ = read_tu(collection)
    assert [g.edge_labels.tolist() for g in graphs] == [[7, 7, 8, 8], [9, 9], []]
    assert graphs[1].attributes[0].values.tolist() == [[2.5, -2], [4.5, -4]]
    saved("7\n", "raw/T_edge_labels.txt")
    with pytest.raises(ValueError, match="1 labels for 5 edges"):
        read_tu(collection)
