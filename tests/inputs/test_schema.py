"""Input after a fit is read as the fit read its own, or an error asks."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skgraphembed import Graph, ProNE
from skgraphembed.inputs import EdgeSchema, as_graph, read_edges, read_rows

SHOP = ("user", "item")
FOLLOWS = pd.DataFrame(
    {"follower": [1, 2, 3], "followee": [2, 3, 4], "n": [5, 6, 7], "note": [*"xyz"]}
)


def rows_of(graph):
    return sorted(map(tuple, graph.edges.astype(object).to_numpy().tolist()))


def listed(pairs):
    return list(zip(*(ids.tolist() for ids in pairs), strict=True))


@pytest.fixture(params=["from the rows", "from the graph"])
def follows(request):
    graph, schema = read_edges(FOLLOWS, weight="n", directed=True)
    return graph, schema if request.param == "from the rows" else EdgeSchema.of(graph)


def test_later_columns_are_found_by_name(follows):
    graph, schema = follows
    for later in FOLLOWS.iloc[:, ::-1], FOLLOWS.rename(columns=str.title), graph.edges:
        assert listed(schema.pairs(later)) == [(1, 2), (2, 3), (3, 4)]
        new, add_up = schema.edges(later, graph)
        assert add_up and rows_of(new) == rows_of(graph)


@pytest.mark.parametrize("name", ["followee", "n"])
def test_a_renamed_column_asks(follows, name):
    graph, schema = follows
    with pytest.raises(ValueError, match=repr(name)):
        schema.edges(FOLLOWS.rename(columns={name: "other"}), graph)


def test_later_rows_may_be_only_the_ends(follows):
    graph, schema = follows
    pairs = [(1, 2), (2, 3)]
    named = FOLLOWS[["followee", "follower"]][:2]
    for later in pairs, np.array(pairs), pd.DataFrame(pairs), named:
        assert rows_of(schema.edges(later, graph).graph) == [(1, 2, 1), (2, 3, 1)]
    assert schema.edges([], graph).graph.n_nodes == 0


def test_rows_and_files_add_up_and_graphs_do_not(follows, tmp_path):
    graph, schema = follows
    FOLLOWS.to_csv(tmp_path / "later.csv", index=False)
    new, add_up = schema.edges(tmp_path / "later.csv", graph)
    assert add_up and rows_of(new) == rows_of(graph)
    for whole in graph, nx.path_graph(5), np.ones((5, 5)), sparse.eye_array(5):
        new, add_up = schema.edges(whole, graph)
        assert new.directed and not add_up


def test_a_later_array_has_the_fitted_columns_or_the_two_ends():
    _, schema = read_rows([(0.5, 7, 8)], source=1, target=2, weight=0)
    for later in [(0.5, 7, 8)], [(7, 8)]:
        assert listed(schema.pairs(later)) == [(7, 8)]
    with pytest.raises(ValueError, match=r"\b4\b.*\b3\b"):
        schema.pairs([(1, 2, 3, 4)])


def test_three_weighted_rows_are_no_matrix():
    graph = Graph(np.ones((5, 5)))
    with pytest.raises(ValueError, match=r"\b3\b.*from_dataframe"):
        EdgeSchema.of(graph).edges(np.ones((3, 3)), graph)


def test_later_dates_are_read_as_at_the_fit(tmp_path):
    first = pd.DataFrame({"from": [1], "to": [2], "day": ["13/01/2024"]})
    later = first.assign(day="02/03/2024")
    later.to_csv(tmp_path / "later.csv", index=False)
    graph, schema = read_edges(first, time="day")
    for each in later, tmp_path / "later.csv":
        assert schema.edges(each, graph).graph.edges.time[0].month == 3


def test_the_edges_of_a_graph_keep_their_times_and_relations():
    graph = Graph.from_edges([(1, 2), (2, 3)], time=[5, 6], relation=["a", "b"])
    new = EdgeSchema.of(graph).edges(graph.edges, graph).graph
    assert rows_of(new) == rows_of(graph)


def test_later_rows_get_the_sides_of_the_fit():
    graph, schema = read_edges(pd.DataFrame({"user": [1, 2], "item": [7, 8]}))
    for later in pd.DataFrame({"item": [7], "user": [3]}), [(3, 7)]:
        new = schema.edges(later, graph).graph
        assert dict(zip(new.nodes, new.types, strict=True)) == {3: "user", 7: "item"}
    with pytest.raises(ValueError, match="types="):
        schema.edges(pd.DataFrame({"user": [7], "item": [8]}), graph)


def test_rows_whose_y_is_zero_leave_only_their_nodes():
    graph, _ = read_edges([(1, 2), (3, 4), (4, 5)], [1, 0, 1])
    assert graph.n_nodes == 5 and rows_of(graph) == [(1, 2, 1), (4, 5, 1)]


def test_a_relation_is_refused_where_it_cannot_be_used(follows):
    with pytest.raises(ValueError, match="relation"):
        follows[1].pairs(FOLLOWS.assign(relation="likes"), ignore_relation=False)


@pytest.mark.parametrize("asked", SHOP)
def test_the_table_from_top_k_means_its_pairs(asked):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(20, size=(100, 2)), columns=list(SHOP))
    graph, schema = read_edges(rows, types=SHOP)
    model = ProNE(n_components=4, random_state=0).fit(graph)
    [best] = model.top_k([(asked, 1)], k=3)
    table = model.top_k([(asked, 1)], k=3, as_frame=True)
    for each in schema, EdgeSchema.of(graph):
        assert listed(each.pairs(table)) == [((asked, 1), node) for node in best]
        assert set(each.edges(table, graph).graph.nodes) == {(asked, 1), *best}


def test_options_mean_the_same_for_every_kind_of_graph(tmp_path):
    frame = pd.DataFrame({"source": [1], "target": [2], "count": [3]})
    frame.to_csv(tmp_path / "edges.csv", index=False)
    for each in nx.Graph([(1, 2, {"count": 3})]), frame, tmp_path / "edges.csv":
        assert rows_of(as_graph(each, weight="count")) == [(1, 2, 3)]
        assert rows_of(as_graph(each, weight=None)) == [(1, 2, 1)]
