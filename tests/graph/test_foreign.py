from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from skgraphembed import Graph

ROWS = [("a", "b", 2, 10, "likes"), ("b", "a", 3, 20, "hates"), ("c", "c", 4, 30, "is")]
NAMES = ["count", "when", "kind"]


def dense(graph):
    return graph.adjacency.toarray().tolist()


def in_networkx(directed):
    kind = nx.MultiDiGraph if directed else nx.MultiGraph
    return kind((u, v, dict(zip(NAMES, rest, strict=True))) for u, v, *rest in ROWS)


def in_igraph(directed):
    igraph = pytest.importorskip("igraph")
    return igraph.Graph.TupleList(ROWS, directed=directed, edge_attrs=NAMES)


@pytest.mark.parametrize("build", [in_networkx, in_igraph])
def test_any_attribute_can_be_the_weight(build):
    arcs = Graph.from_foreign(build(True), weight="count")
    assert arcs.nodes.tolist() == ["a", "b", "c"]
    assert dense(arcs) == [[0, 2, 0], [3, 0, 0], [0, 0, 4]]
    assert dense(Graph.from_foreign(build(False), weight="count"))[0] == [0, 5, 0]
    assert dense(Graph.from_foreign(build(False), weight=False))[2] == [0, 0, 1]
    with pytest.raises(ValueError, match="'Count'.*'count'"):
        Graph.from_foreign(build(False), weight="Count")


@pytest.mark.parametrize("build", [in_networkx, in_igraph])
@pytest.mark.parametrize("directed", [False, True])
def test_attributes_give_times_and_relations(build, directed):
    graph = Graph.from_foreign(
        build(directed), weight="count", time="when", relation="kind"
    )
    rows = graph.edges[["weight", "time", "relation"]].to_numpy().tolist()
    assert rows == [list(row[2:]) for row in ROWS]
    assert dense(graph.until(15)) == dense(graph.select("likes"))


def test_igraph_has_two_sides_by_its_type():
    igraph = pytest.importorskip("igraph")
    assert Graph.from_foreign(igraph.Graph.Full_Bipartite(1, 2)).types.tolist() == [
        0,
        1,
        1,
    ]


@pytest.mark.parametrize("kinds", ["xy", "yx", "xyx"])
def test_the_labels_of_parallel_edges_have_no_order(kinds):
    graph = nx.MultiGraph([(0, 1, {"kind": kind}) for kind in kinds])
    labels = Graph.from_foreign(graph, edge_label="kind").edge_labels
    assert labels.tolist() == [("x", "y")] * 2


def data(**attributes):
    """Stand in for PyTorch Geometric's Data."""
    arrays = {
        k: v if sparse.issparse(v) else np.array(v) for k, v in attributes.items()
    }
    return SimpleNamespace(**{"edge_index": None, **arrays}, num_nodes=3)


class HeteroData(dict):
    edge_stores = ()
    node_types = property(lambda self: [k for k in self if isinstance(k, str)])
    edge_types = property(lambda self: [k for k in self if isinstance(k, tuple)])


@pytest.mark.parametrize("name", ["weight", "edge_weight"])
def test_pytorch_geometric(name):
    both_ways = {"edge_index": [[0, 1], [1, 0]], name: [[2.5], [2.5]]}
    graph = Graph.from_foreign(data(**both_ways, x=np.eye(3), node_type=[0, 1, 1]))
    assert (graph.directed, dense(graph)[0]) == (False, [0, 2.5, 0])
    assert graph.types.tolist() == [0, 1, 1]
    assert (graph.attributes[0].values == np.eye(3)).all()
    with pytest.raises(ValueError, match=r"\b1\b.*\b2\b"):
        Graph.from_foreign(data(edge_index=[[0, 1], [1, 0]], edge_weight=[1]))


def test_a_reply_is_not_the_mirror_image_of_a_message():
    for times, n_rows in [([5, 5], 1), ([5, 6], 2)]:
        graph = Graph.from_foreign(data(edge_index=[[0, 1], [1, 0]], t=times), time="t")
        assert (len(graph.edges), graph.directed) == (n_rows, n_rows == 2)


def test_adj_t_is_transposed():
    matrix = sparse.csr_array([[0, 2, 0], [0, 0, 3], [0, 0, 0]])
    for source in (data(adj_t=matrix.T), data(adj=matrix)):
        assert dense(Graph.from_foreign(source)) == matrix.toarray().tolist()


def shop(reverse):
    source = HeteroData(user=data(x=np.eye(3)), item=data())
    source["user", "buys", "item"] = data(edge_index=[[0, 2], [0, 1]], weight=[2, 3])
    if reverse:
        back = data(edge_index=[[0, 1], [0, 2]], weight=[2, 3])
        source["item", "rev_buys", "user"] = back
    return Graph.from_foreign(source)


@pytest.mark.parametrize("reverse", [False, True])
def test_hetero_data(reverse):
    graph = shop(reverse)
    assert graph.nodes.tolist()[2:4] == [("user", 2), ("item", 0)]
    assert (graph.directed, graph.n_edges) == (not reverse, 2)
    assert graph.adjacency[[0, 2], [3, 4]].tolist() == [2, 3]
    assert graph.relations == ("buys",)
    assert [block.node_type for block in graph.attributes] == ["user"]


@pytest.mark.parametrize("user", [3, -1])
def test_an_index_beyond_its_type_is_refused(user):
    source = HeteroData(user=data(), item=data())
    source["user", "buys", "item"] = data(edge_index=[[user], [0]])
    with pytest.raises(ValueError, match="num_nodes"):
        Graph.from_pyg(source)
