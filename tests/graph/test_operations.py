"""Every operation of a Graph against pandas, and at large row numbers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skgraphembed import Graph
from skgraphembed.graph.union import union, without_pairs

ENDS = ["source", "target"]
NODES = list("abcde")
ROW = st.tuples(
    st.sampled_from(NODES),
    st.sampled_from(NODES),
    st.integers(0, 3),
    st.integers(0, 2),
    st.sampled_from(["saw", "bought"]),
)
EXTRAS = st.sampled_from([[], ["time"], ["relation"], ["time", "relation"]])
TABLES = st.lists(ROW, max_size=10).map(
    lambda rows: pd.DataFrame(rows, columns=[*ENDS, "weight", "time", "relation"])
)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)


def build(rows, extras, directed, nodes=None):
    columns = {name: rows[name].tolist() for name in extras}
    pairs = rows[ENDS].to_numpy().tolist()
    return Graph.from_edges(pairs, rows.weight.tolist(), directed, nodes, **columns)


def as_arcs(rows, directed):
    if directed:
        return rows
    back = rows[rows.source != rows.target]
    back = back.rename(columns={"source": "target", "target": "source"})
    return pd.concat([rows, back])


def totals(arcs, extras):
    sums = arcs.groupby([*ENDS, *extras], observed=True).weight.sum()
    return sums[sums > 0].to_dict()


def assert_holds(graph, arcs, extras):
    """The graph's table and its matrix both add up to these arcs."""
    assert totals(as_arcs(graph.edges, graph.directed), extras) == totals(arcs, extras)
    entries = graph.adjacency.todok().items()
    in_matrix = {tuple(graph.nodes[[u, v]]): weight for (u, v), weight in entries}
    assert in_matrix == totals(arcs, [])


@seeded
@given(TABLES, EXTRAS, st.booleans())
def test_a_graph_is_the_sum_of_its_rows(rows, extras, directed):
    graph, arcs = build(rows, extras, directed), as_arcs(rows, directed)
    assert graph.nodes.tolist() == pd.unique(rows[ENDS].to_numpy().ravel()).tolist()
    assert_holds(graph, arcs, extras)
    assert_holds(pickle.loads(pickle.dumps(graph)), arcs, extras)
    assert_holds(graph.to_undirected(), as_arcs(rows, False), extras)
    assert_holds(graph.with_direction(True), arcs, extras)
    if not directed:
        assert_holds(graph.with_direction(True).with_direction(False), arcs, extras)
    doubled = graph.with_adjacency(2 * graph.adjacency, True)
    assert_holds(doubled, arcs.assign(weight=2 * arcs.weight), extras)
    links = arcs[(arcs.source != arcs.target) & (arcs.weight > 0)]
    assert set(graph.nodes[graph.linked()]) == {*links.source, *links.target}


@seeded
@given(TABLES, st.booleans(), st.integers(0, 3), st.permutations(range(5)))
def test_a_part_of_a_graph_has_the_rows_that_pandas_keeps(rows, directed, time, order):
    extras = ["time", "relation"]
    graph, arcs = build(rows, extras, directed, NODES), as_arcs(rows, directed)
    assert_holds(graph.until(time), arcs[arcs.time < time], extras)
    assert set(graph.relations) == set(rows.relation[rows.weight > 0])
    for name in graph.relations:
        matrix = graph.select([name]).adjacency
        assert_holds(graph.select(name), arcs[arcs.relation == name], extras)
        assert (matrix != graph.select(name).adjacency).nnz == 0
    part = graph.take(order[:3])
    assert part.nodes.tolist() == [NODES[row] for row in order[:3]]
    assert_holds(part, arcs[arcs[ENDS].isin(part.nodes).all(axis=1)], extras)
    others = rows[(rows.source != "a") & ((rows.target != "a") | directed)]
    fewer = without_pairs(graph, np.zeros(5, int), np.arange(5))
    assert_holds(fewer, as_arcs(others, directed), extras)


@seeded
@given(st.lists(st.tuples(TABLES, st.booleans()), min_size=1, max_size=3), EXTRAS)
def test_join_keeps_the_largest_weight_and_union_adds(tables, extras):
    graphs = [build(rows, extras, directed) for rows, directed in tables]
    arcs = [as_arcs(rows, directed) for rows, directed in tables]
    sums = [
        each.groupby([*ENDS, *extras], as_index=False).weight.sum() for each in arcs
    ]
    largest = pd.concat(sums).groupby([*ENDS, *extras], as_index=False).weight.max()
    joined = Graph.join(graphs)
    assert joined.directed == any(directed for _, directed in tables)
    assert_holds(joined, largest, extras)
    assert_holds(union(graphs, add=True), pd.concat(arcs), extras)


def shop(n_lone, directed, dated):
    """Return the same few edges, in rows that follow so many lone nodes."""
    rng = np.random.default_rng(0)
    ids = np.r_[100 : 100 + n_lone, :12]
    pairs = np.c_[rng.integers(6, size=40), rng.integers(6, 12, size=40)]
    columns = (
        {"time": np.arange(40) % 5, "relation": np.arange(40) % 2} if dated else {}
    )
    return Graph.from_edges(
        pairs,
        1 + np.arange(40),
        directed,
        ids,
        edge_labels=np.arange(40) % 3,
        **columns,
    )


def other(graph):
    columns = {"time": [1, 7], "relation": [0, 1]} if graph.has_times else {}
    return Graph.from_edges([(11, 3), (5, 12)], [99, 2], edge_labels="xy", **columns)


OPERATIONS = {
    "from_edges": lambda g: g,
    "matrix": lambda g: Graph(g.adjacency, g.nodes, edge_labels=g.edge_labels),
    "from_biadjacency": lambda g: Graph(
        Graph.from_biadjacency(g.adjacency, directed=True).adjacency[
            : len(g), len(g) :
        ],
        g.nodes,
    ),
    "join": lambda g: Graph.join([g, other(g), g]),
    "join by name": lambda g: Graph.join({"one": g, "two": other(g)}),
    "union": lambda g: union([g, other(g), g], add=True),
    "without_pairs": lambda g: without_pairs(
        g, *g.index.find([0, 1, 6, 7]).astype(np.int32).reshape(2, 2)
    ),
    "until": lambda g: g.until(3) if g.has_times else g,
    "select": lambda g: g.select(g.relations[0]),
    "take": lambda g: g.take(np.arange(len(g) - 2)),
    "to_undirected": lambda g: g.to_undirected(),
    "with_direction": lambda g: g.with_direction(True).with_direction(False),
    "with_adjacency": lambda g: g.with_adjacency(g.adjacency + g.adjacency.T),
    "with_attributes": lambda g: g.with_attributes(np.eye(2), ids=[3, 12]),
    "pickle": lambda g: pickle.loads(pickle.dumps(g)),
}


def summary(graph):
    """Return what a graph says of its linked nodes, by id."""
    entries, linked = graph.adjacency.tocoo(), graph.linked()
    sides, possible = graph.pairing
    return [
        graph.edges.to_numpy().tolist(),
        graph.nodes[np.array(entries.coords)].tolist(),
        entries.data.tolist(),
        None if graph.edge_labels is None else graph.edge_labels.tolist(),
        [graph.nodes[block.rows].tolist() for block in graph.attributes],
        possible.toarray()[sides[linked]][:, sides[linked]].tolist(),
        (graph.n_edges, graph.directed, graph.relations),
    ]


@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_large_row_numbers_change_nothing(directed, dated):
    small, large = shop(1, directed, dated), shop(70_000, directed, dated)
    for name, operation in OPERATIONS.items():
        assert summary(operation(large)) == summary(operation(small)), name
