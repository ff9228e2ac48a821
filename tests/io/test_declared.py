import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite

from skgraphembed import read_edgelist, read_graph

CHAIN = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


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


def test_matrix_market_numbers_are_read_whole_or_refused(saved):
    text = "%%MatrixMarket matrix coordinate {} general\n2 2 1\n1 2 {}\n"
    assert read_graph(saved(text.format("real", "+1.5"))).adjacency[0, 1] == 1.5
    for entry in [("real", "0,5"), ("real", "1.5D+02"), ("integer", "2.5")]:
        with pytest.raises(ValueError, match="line 3"):
            read_graph(saved(text.format(*entry)))


@pytest.mark.parametrize("kind", ["Directed", "Undirected"])
def test_snap_says_whether_it_is_directed(saved, kind):
    path = saved(f"# {kind} graph: votes.txt\n# FromNodeId\tToNodeId\n1\t2\n")
    assert read_graph(path).directed == (kind == "Directed")
    assert not read_graph(path, directed=False).directed


def test_n_triples_follow_the_standard_and_literals_are_no_edges(saved):
    pytest.importorskip("pyoxigraph")
    text = """# A comment.
<a> <knows> <b>. # Another.
<b> <name> "Bo" .
<b> <knows> <caf\\u00E9> .
_:x <likes> <café> .
"""
    graph = read_graph(saved(text), directed=True)
    assert graph.nodes.tolist() == ["<a>", "<b>", "<café>", "_:x"]
    assert graph.edges["relation"].tolist() == ["<knows>", "<knows>", "<likes>"]
    with pytest.raises(ValueError, match="line 6"):
        read_graph(saved(text + "<a> <b> c .\n"))


def test_neo4j_has_types_and_relations_and_ignores_what_it_is_told_to(saved):
    text = ":START_ID(Person),:END_ID(Tag),:TYPE,weight:IGNORE\n1,1,LIKES,5\n"
    edges = read_graph(saved(text)).edges
    assert edges.to_numpy().tolist() == [[("Person", 1), ("Tag", 1), 1, "LIKES"]]
