import re
import shutil

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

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
        ("1,2\n2,3\nThe end\n", "line 3.*text_ids"),
        ("", "file.txt"),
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
    with pytest.raises(ValueError, match="'y'.*target="):
        read_mat(path, adjacency="A", target="y")


@pytest.mark.parametrize("length", [0, 10, 150, 200])
def test_a_cut_mat_file_is_refused(tmp_path, saved, length):
    savemat(path := tmp_path / "g.mat", {"network": CHAIN})
    with pytest.raises(ValueError, match="file.txt.*-v7"):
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
    with pytest.raises(ValueError, match="graph_labels"):
        read_tu(collection)
    saved("0.5\n1\n2\n", "raw/T_graph_attributes.txt")
    graphs, target = read_tu(collection)
    assert graphs[0].labels is None
    assert target.tolist() == [0.5, 1, 2]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("T_A", "1, 2\n\n2\n2, 1\n", "T_A.*row 2"),
        ("T_A", "1, 2\n\n0, 1\n", "{folder}"),
        ("T_node_labels", "1\n1\n1\n1\n1\n1.5\n", "T_node_labels"),
        ("T_A", "1, 3\n", "{folder}"),
        ("T_graph_labels", "1\n1\n", r"{folder}.*\b2\b"),
        ("T_graph_labels", "1\n1\n1\n1\n", r"{folder}.*\b4\b"),
        ("T_node_labels", "1\n", "T_node_labels"),
        ("Other_A", "1, 2\n", r"{folder}.*\b2\b"),
    ],
)
def test_bad_tu_collections(collection, saved, name, text, message):
    saved(text, f"raw/{name}.txt")
    with pytest.raises(ValueError, match=message.format(folder=collection.name)):
        read_tu(collection)


def test_tu_keeps_edge_labels_and_node_attributes(collection, saved):
    saved("7\n7\n8\n8\n9\n", "raw/T_edge_labels.txt")
    saved("".join(f"{i}.5, -{i}\n" for i in range(6)), "raw/T_node_attributes.txt")
    graphs, _ = read_tu(collection)
    assert [g.edge_labels.tolist() for g in graphs] == [[7, 7, 8, 8], [9, 9], []]
    assert graphs[1].attributes[0].values.tolist() == [[2.5, -2], [4.5, -4]]
    saved("7\n", "raw/T_edge_labels.txt")
    with pytest.raises(ValueError, match="T_edge_labels"):
        read_tu(collection)


def test_a_suitesparse_struct_is_named(tmp_path):
    problem = {"name": "chain", "A": sparse.csc_array(CHAIN)}
    savemat(path := tmp_path / "g.mat", {"Problem": problem})
    with pytest.raises(ValueError, match="Problem.A.*adjacency="):
        read_graph(path)
    assert read_graph(path, adjacency="Problem.A").adjacency.toarray().tolist() == CHAIN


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
        with pytest.raises(ValueError, match=f"(?i){format}.*read_graph"):
            read(path)


def test_an_option_of_another_format_is_refused(saved):
    with pytest.raises(ValueError, match="adjlist.*weight="):
        read_graph(saved("1 2\n", "g.adjlist"), weight=2)


@pytest.mark.parametrize("read", [read_adjlist, read_edgelist, read_graph])
@pytest.mark.parametrize("graph", [nx.path_graph(4), nx.les_miserables_graph()])
def test_a_multiline_adjacency_list_is_refused_by_its_name(read, graph, tmp_path):
    lone_first = nx.union(nx.empty_graph(["lone"]), graph)
    nx.write_multiline_adjlist(lone_first, tmp_path / "graph.txt")
    with pytest.raises(ValueError, match="graph.txt.*NetworkX"):
        read(tmp_path / "graph.txt")


@pytest.mark.parametrize("directed", [False, True])
def test_a_line_for_each_user_and_its_items(saved, directed):
    path = saved("0 0 1\n1 1 x2\n2\n", "train.adjlist")
    graph = read_graph(path, types=("user", "item"), directed=directed)
    users, items = [("user", u) for u in (0, 1, 2)], ["0", "1", "x2"]
    assert graph.nodes.tolist() == users + [("item", item) for item in items]
    bought = np.array([[1, 1, 0], [0, 1, 1], [0, 0, 0]])
    assert np.array_equal(graph.adjacency[:3, 3:].toarray(), bought)
    assert graph.adjacency.sum() == (4 if directed else 8)
    named = read_adjlist(saved("Shop,Products\nann,tea\n"), types=("shop", "product"))
    assert named.nodes.tolist() == [("shop", "ann"), ("product", "tea")]
    papers = read_adjlist(saved("0 1\n1 2\n"), types=("paper", "paper"))
    assert papers.nodes.tolist() == [("paper", 0), ("paper", 1), ("paper", 2)]


GML = """Creator "graph [ 1e5" # 2,5
graph [ node [ id 0 label "3e-07" ] node [ id 1 label "b" ]
edge [ source 0 target 1 weight {} ] ]"""


@pytest.mark.parametrize("weight", ["3e-07", "1E+20", "+2e3", "2.5e-3", ".5", "7"])
def test_gml_numbers_need_no_dot(saved, weight):
    graph = read_graph(saved(GML.format(weight)))
    assert graph.adjacency[0, 1] == float(weight)
    assert graph.nodes.tolist() == ["3e-07", "b"]


@pytest.mark.parametrize("weight", ["1.5D+02", "2,5", "3x 4"])
def test_a_gml_number_is_not_cut_short(saved, weight):
    with pytest.raises(ValueError, match=re.escape(weight.split()[0])):
        read_graph(saved(GML.format(weight)))


GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" {} attr.name="weight" attr.type="double"><default>2.5</default></key>
<graph edgedefault="directed"><node id="a"/><node id="b">{}</node>
<edge source="a" target="b"/><edge source="b" target="a"><data key="w">4</data></edge>
</graph>{}</graphml>"""


@pytest.mark.parametrize("whose", ['for="edge"', 'for="all"', ""])
def test_graphml_has_default_weights(saved, whose):
    graph = read_graph(saved(GRAPHML.format(whose, "", "")))
    assert graph.adjacency.toarray().tolist() == [[0, 2.5], [4, 0]]


def test_graphml_with_a_nested_or_a_second_graph_is_refused(saved):
    other = '<graph edgedefault="directed"><node id="c"/></graph>'
    for places in [(other, ""), ("", other)]:
        with pytest.raises(ValueError, match="file.txt.*graphml"):
            read_graph(saved(GRAPHML.format("", *places)))
    group = GRAPHML.replace('id="b"', 'id="b" yfiles.foldertype="group"')
    assert len(read_graph(saved(group.format("", other, "")))) == 3


@pytest.mark.parametrize("format", ["gml", "graphml", "gexf"])
def test_options_name_the_attributes_in_a_file(tmp_path, format):
    network = nx.DiGraph()
    network.add_edge("a", "b", count=2, day="2024-05-01", kind="asks")
    network.add_edge("b", "a", count=3, day="2024-06-01", kind="answers")
    nx.set_node_attributes(network, {"a": "C", "b": "O"}, "atom")
    getattr(nx, f"write_{format}")(network, path := tmp_path / "g")
    graph = read_graph(path, weight="count", node_label="atom", directed=False)
    assert (graph.adjacency[0, 1], graph.labels.tolist()) == (5, ["C", "O"])
    assert read_graph(path, directed=False).adjacency[0, 1] == 1  # listed both ways
    dated = read_graph(path, time="day", relation="kind")
    assert dated.until("2024-05-15").relations == ("asks",)


VERTICES = '% a note\n*Vertices 3\n1 "Ann Lee" 0.1 0.2\n3 O\'Neil\n2 "Bo"\n'


@pytest.mark.parametrize(
    ("text", "matrix"),
    [
        ("*Arcs\n*Edges\n1 2\n2 3 c Blue", CHAIN),
        ("*Edgeslist\n2 1 3\n", CHAIN),
        ("*Arcslist\n1 2 3\n", [[0, 1, 1], [0, 0, 0], [0, 0, 0]]),
        ("*Edges\n1 2 2e-1\n*Arcs\n2 3 4 [1-5]\n", [[0, 0.2, 0], [0.2, 0, 4], [0] * 3]),
    ],
)
def test_the_sections_of_pajek(saved, text, matrix):
    graph = read_graph(saved(VERTICES + text))
    assert graph.nodes.tolist() == ["Ann Lee", "Bo", "O'Neil"]
    assert graph.adjacency.toarray().tolist() == matrix
    assert graph.directed == (matrix is not CHAIN)


@pytest.mark.parametrize(
    "edge", ["1 2 2,5", "1 2 1.5D+02", "1 4", "0 1", "1", "Bo 1", "*Matrix"]
)
def test_a_bad_line_of_pajek_is_named(saved, edge):
    with pytest.raises(ValueError, match="line 7"):
        read_graph(saved(f"{VERTICES}*Edges\n{edge}\n"))


@pytest.mark.parametrize("labels", ["", '1 "x"\n2 "y"\n3 "x"\n'])
def test_two_mode_pajek_has_types_and_needs_no_labels(saved, labels):
    graph = read_graph(saved(f"*Vertices 3 2\n{labels}*Edges\n1 3\n2 3\n"))
    assert (graph.nodes.tolist(), graph.types.tolist()) == ([1, 2, 3], [0, 0, 1])
    assert graph.adjacency.sum(axis=1).tolist() == [1, 1, 2]


def test_pajek_keeps_its_relations(saved):
    text = '*Arcs :1 "likes"\n1 2\n*Arcs :2 "hates"\n1 2\n*Arcs :1\n2 3\n'
    edges = read_graph(saved(VERTICES + text)).edges
    assert edges["relation"].tolist() == ["likes", "hates", "likes"]


def test_gml_whose_ids_only_count_its_named_nodes_asks(saved):
    nodes = 'node [ id 0 name "17" ] node [ id 1 name "0" ]'
    path = saved(f"graph [ {nodes} edge [ source 0 target 1 ] ]")
    with pytest.raises(ValueError, match="node_id="):
        read_graph(path)
    assert read_graph(path, node_id="name").nodes.tolist() == [17, 0]
    assert read_graph(path, node_id="id").nodes.tolist() == [0, 1]


@pytest.mark.parametrize(
    "namespace", ["", ' xmlns="http://graphml.graphdrawing.org/xmlns"']
)
def test_parallel_graphml_edges_add_up_whatever_their_attributes(saved, namespace):
    edge = '<edge source="a" target="b"><data key="k">1</data></edge>'
    text = f"""<graphml{namespace}><key id="k" attr.name="key" attr.type="int"/>
    <graph><node id="a"/><node id="b"/>{edge}{edge}</graph></graphml>"""
    assert read_graph(saved(text)).adjacency[0, 1] == 2


def test_gexf_that_networkx_cannot_read_is_refused(saved):
    text = """<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">
    <graph mode="dynamic"><nodes><node id="a"/><node id="b"/></nodes>
    <edges><edge id="0" source="a" target="b" start="1"/></edges></graph></gexf>"""
    with pytest.raises(ValueError, match="NetworkX"):
        read_graph(saved(text))
