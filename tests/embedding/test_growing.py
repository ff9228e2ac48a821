"""Rows add up, and a graph states its weights as they now are."""

import numpy as np
import pytest

from skgraphembed import Graph, ProNE
from skgraphembed.embedding.growing import GrowingGraph
from tests.helpers import planted_blocks


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("dated", [False, True])
def test_any_order_of_additions_and_replacements_gives_the_dense_result(
    directed, dated
):
    rng, n_nodes = np.random.default_rng(0), 30

    def drawn(n_edges):
        pairs, weights = rng.integers(n_nodes, size=(n_edges, 2)), rng.random(n_edges)
        time = rng.random(n_edges) if dated else None
        graph = Graph.from_edges(pairs, weights, directed, time=time)
        dense = np.zeros((n_nodes, n_nodes))
        dense[np.ix_(graph.nodes, graph.nodes)] = graph.adjacency.toarray()
        return graph, dense

    first, expected = drawn(150)
    growing = GrowingGraph.of(first)
    for _ in range(40):
        (graph, dense), add_up = drawn(rng.integers(1, 12)), rng.random() < 0.5
        growing, _ = growing.added(graph, add_up)
        expected = expected + dense if add_up else np.where(dense, dense, expected)
        wanted = expected[np.ix_(growing.nodes, growing.nodes)]
        rows = np.arange(growing.n_nodes)
        assert np.allclose(growing.whole.adjacency.toarray(), wanted)
        assert np.allclose(growing.leaving(rows).toarray(), wanted)
        assert np.allclose(growing.arriving(rows).toarray(), wanted.T)


def test_rows_weigh_the_same_in_one_call_and_in_nine():
    at_once, in_turn = (ProNE(n_components=4).fit(planted_blocks(40)[0]) for _ in "ab")
    rows = [("new", 1)] + [("new", 0)] * 9
    at_once.extend(rows)
    for row in rows:
        in_turn.extend([row])
    assert in_turn.graph_.adjacency[40, 0] == 9
    assert np.allclose(in_turn.embedding_, at_once.embedding_, atol=1e-6)


def test_a_graph_can_lower_a_weight_and_be_given_twice():
    model = ProNE(n_components=4).fit(planted_blocks(40)[0]).extend([("new", 0)] * 9)
    for _ in range(2):
        model.extend(Graph.from_edges([("new", 0), ("new", 1)], [2, 2]))
    assert model.graph_.adjacency[[40]].data.tolist() == [2, 2]
