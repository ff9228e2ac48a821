import shutil

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite, savemat

from skgraphembed import read_adjlist, read_edgelist, read_graph, read_mat, read_tu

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


def test_a_suitesparse_struct_is_named(tmp_path):
    problem = {"name": "chain", "A": sparse.csc_array(CHAIN)}
    savemat(path := tmp_path / "g.mat", {"Problem": problem})
    with pytest.raises(ValueError, match="Problem.A.*struct.*adjacency="):
        read_graph(path)
    assert read_graph(path, adjacency="Problem.A").adjacency.toarray().tolist() == CHAIN


@pytest.mark.parametrize("read", [read_edgelist, read_graph])
@pytest.mark.parametrize("form", [np.array, sparse.coo_array])
@pytest.mark.parametrize("directed", [None, True])
def test_matrix_market_gives_the_matrix(tmp_path, read, form, directed):
    path, symmetric = tmp_path / "g.mtx", np.pad(CHAIN, (0, 2)) * 0.5
    for matrix in (symmetric, np.triu(symmetric)):
        mmwrite(path, form(matrix), comment="a note")
        graph = read(path, directed=directed)
        assert np.array_equal(graph.adjacency.toarray(), matrix)
        assert graph.nodes.tolist() == [1, 2, 3, 4, 5]
        assert graph.directed == bool(directed or matrix is not symmetric)


def test_a_rectangular_matrix_has_two_types(saved):
    path = saved("%%MatrixMarket matrix coordinate real general\n2 3 1\n1 1 4\n")
    assert read_graph(path).types.tolist() == ["row"] * 2 + ["column"] * 3
    graph = read_graph(path, types=("user", "item"))
    assert graph.adjacency[tuple(graph.index.find([("user", 1), ("item", 1)]))] == 4


@pytest.mark.parametrize("sizes", ["3 3 2", f"3 3 {10**12}", f"{10**13} {10**13} 1"])
def test_a_matrix_of_other_sizes_than_it_states_is_refused(saved, sizes):
    with pytest.raises(ValueError, match="line 2"):
        read_graph(
            saved(f"%%MatrixMarket matrix coordinate real general\n{sizes}\n1 2 1")
        )


@pytest.mark.parametrize(
    ("kind", "n_nodes", "n_edges", "directed"),
    [("bip", 5, 4, False), ("asym", 3, 4, True), ("sym", 3, 3, False)],
)
def test_konect(saved, kind, n_nodes, n_edges, directed):
    graph = read_graph(saved(f"% {kind} unweighted\n% 4 2 3\n1 1\n1 2\n2 1\n2 3\n"))
    assert (graph.n_nodes, graph.n_edges, graph.directed) == (
        n_nodes,
        n_edges,
        directed,
    )


def test_konect_has_weights_then_times(saved):
    graph = read_graph(saved("% asym positive\n1\t2 3 1700000000\n2\t1 4 1700000001\n"))
    assert graph.adjacency.toarray().tolist() == [[0, 3], [4, 0]]


@pytest.mark.parametrize(
    ("kinds", "directed", "matrix"),
    [
        (("Directed", "Directed"), None, [[0, 1, 0], [0, 0, 5], [0, 0, 0]]),
        (("Directed", "Directed"), False, [[0, 1, 0], [1, 0, 5], [0, 5, 0]]),
        (("Undirected", "undirected"), True, [[0, 1, 0], [1, 0, 5], [0, 5, 0]]),
        (("Directed", "Undirected"), None, [[0, 1, 0], [0, 0, 5], [0, 5, 0]]),
        (("friend", "foe"), None, [[0, 1, 0], [1, 0, 5], [0, 5, 0]]),
    ],
)
def test_gephi_says_which_edges_are_directed(saved, kinds, directed, matrix):
    text = "Source,Target,Type,Id,Label,Weight\na,b,{},0,,1\nb,c,{},1,,5\n"
    graph = read_edgelist(saved(text.format(*kinds)), directed=directed)
    assert graph.adjacency.toarray().tolist() == matrix


@pytest.mark.parametrize("format", ["gml", "graphml", "gexf", "pajek"])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("ids", [["Ann Lee", "Bo", "Cy"], [5, 3, 9]])
def test_formats_of_networkx_by_their_content(tmp_path, format, kind, ids):
    network = kind([(ids[0], ids[1], {"weight": 2.5})])
    network.add_node(ids[2])
    getattr(nx, f"write_{format}")(network, path := str(tmp_path / "g.txt.gz"))
    graph = read_graph(path)
    assert (graph.nodes.tolist(), graph.directed) == (ids, network.is_directed())
    assert np.array_equal(graph.adjacency.toarray(), nx.to_numpy_array(network))
    for read in (read_edgelist, read_adjlist):
        with pytest.raises(ValueError, match=f"(?i){format} file"):
            read(path)


def test_pajek_is_not_misread(saved):
    vertices = '% a note\n*Vertices 3\n1 "Ann"\n2 "Bo"\n3 "Cy"\n'
    assert not read_graph(saved(vertices + "*Arcs\n*Edges\n1 2\n")).directed
    for text in [
        vertices + "*Edges\n1 2\n*Arcs\n2 3\n",
        vertices + "*Arcslist\n1 2 3\n",
        vertices.replace("Bo", "Ann") + "*Arcs\n1 2\n",
    ]:
        with pytest.raises(ValueError, match="Pajek files need"):
            read_graph(saved(text))


def test_an_option_of_another_format_is_refused(saved):
    with pytest.raises(ValueError, match="adjlist, to which weight= does not apply"):
        read_graph(saved("1 2\n", "g.adjlist"), weight=2)


@pytest.mark.parametrize(
    "text",
    [
        "% bip\n1 1\n1 2\n",
        "% bip unweighted\n1 1\n1 2\n",
        "%%MatrixMarket matrix coordinate pattern general\n1 2 2\n1 1\n1 2\n",
    ],
)
def test_arcs_between_two_declared_sides_run_from_the_first(saved, text):
    assert not read_graph(saved(text)).directed
    graph = read_graph(saved(text), directed=True)
    assert graph.adjacency.sum(axis=1).tolist() == [2, 0, 0]


def test_a_mutual_edge_of_gephi_runs_both_ways(saved):
    graph = read_graph(saved("Source,Target,Type\na,b,Directed\nb,c,Mutual\n"))
    assert graph.adjacency.toarray().tolist() == [[0, 1, 0], [0, 0, 1], [0, 1, 0]]


def test_pajek_with_two_sides_is_read_and_without_labels_refused(saved):
    text = '*Vertices 3 2\n1 "Ann"\n2 "Bo"\n3 "Club"\n*Edges\n1 3\n2 3\n'
    assert read_graph(saved(text)).adjacency.sum(axis=1).tolist() == [1, 1, 2]
    with pytest.raises(ValueError, match="label for each vertex"):
        read_graph(saved("*Vertices 3\n*Edges\n1 2\n2 3\n"))


@pytest.mark.parametrize("read", [read_adjlist, read_edgelist, read_graph])
@pytest.mark.parametrize("graph", [nx.path_graph(4), nx.les_miserables_graph()])
def test_a_multiline_adjacency_list_is_refused_by_its_name(read, graph, tmp_path):
    lone_first = nx.union(nx.empty_graph(["lone"]), graph)
    nx.write_multiline_adjlist(lone_first, tmp_path / "graph.txt")
    with pytest.raises(ValueError, match=r"multiline adjacency.*NetworkX"):
        read(tmp_path / "graph.txt")
