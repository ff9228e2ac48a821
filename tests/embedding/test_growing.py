"""Rows add up, and a graph states its weights as they now are."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skgraphembed import Graph, NodeEmbedder, ProNE
from skgraphembed.embedding.growing import GrowingGraph
from tests.helpers import planted_blocks

COLUMNS = ["source", "target", "weight"]
N_FITTED, N_IDS = 30, 42
RING = pd.DataFrame(
    [(u, (u + step) % N_FITTED, 1.0) for step in (1, 2, 3) for u in range(N_FITTED)],
    columns=COLUMNS,
)
ids = st.integers(N_FITTED - 6, N_IDS - 1)
tables = st.lists(st.tuples(ids, ids, st.integers(1, 3)), min_size=1, max_size=4)
#: Each call has some rows, and says whether they come as rows or as a graph.
calls = st.lists(st.tuples(tables, st.booleans()), min_size=1, max_size=12)


class Random(NodeEmbedder):
    n_components = 4

    def _embed(self, graph, seed):
        return np.random.default_rng(seed).normal(size=(len(graph), 4))


def weights_of(table, directed):
    pairs = table[["source", "target"]].to_numpy()
    pairs = pairs if directed else np.sort(pairs)
    return table["weight"].astype(float).groupby(list(pairs.T)).sum()


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(calls, st.booleans())
def test_extend_in_any_number_of_calls(calls, directed):
    fitted = Graph.from_dataframe(RING, directed=directed)
    model, expected = Random().fit(fitted), weights_of(RING, directed)
    for rows, as_rows in calls:
        table = pd.DataFrame(rows, columns=COLUMNS)
        weights = weights_of(table, directed)
        if as_rows:
            model.extend(table)
            expected = expected.add(weights, fill_value=0)
        else:
            model.extend(Graph.from_dataframe(table, directed=directed))
            expected = weights.combine_first(expected)
    assert weights_of(model.graph_.edges, directed).to_dict() == expected.to_dict()

    # The model answers as after one call, and as after it is stored.
    nodes, pairs = model.nodes_, expected.index.tolist()
    at_once = Random().fit(fitted).extend(model.graph_)
    for other in (pickle.loads(pickle.dumps(model)), at_once):
        assert np.allclose(model.transform(nodes), other.transform(nodes), atol=1e-5)
        assert np.allclose(model.decode(pairs), other.decode(pairs), atol=1e-4)
        for ask in ("top_k", "most_similar"):
            ours, theirs = (
                getattr(each, ask)(nodes, k=N_IDS, as_frame=True)
                .set_index(["source", "target"])["score"]
                .to_dict()
                for each in (model, other)
            )
            assert ours == pytest.approx(theirs, abs=1e-4)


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


def test_an_extended_copy_leaves_the_model_and_other_copies_alone():
    model = ProNE(n_components=4).fit(planted_blocks(40)[0]).extend([("new", 0)])
    before = pickle.dumps(model)
    one, other = (
        model.extended(*model.read_additions([("new", node), ("later", node)]))
        for node in (1, 2)
    )
    assert pickle.dumps(model) == before
    assert np.allclose(*one.transform(["later", 1]), atol=1e-6)
    assert np.allclose(*other.transform(["later", 2]), atol=1e-6)


def test_a_long_chain_of_later_nodes_follows_an_edge_at_its_end():
    model = Random().fit(Graph.from_dataframe(RING))
    chain = [(node, node + 1) for node in range(100, 130)]
    model.extend([*chain, ("other", 5)])
    assert not model.transform([100]).any()
    model.extend([(130, 0)])
    assert np.allclose(model.transform([100, "other"]), model.transform([0, 5]))
