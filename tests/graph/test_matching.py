"""Each row of attributes reaches its node, or an error asks."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skgraphembed import Graph

SHUFFLED = Graph.from_edges([(2, 0), (0, 1)])
NAMED = Graph.from_edges([("Cy Young", "Ann"), ("Ann", "Bo")])


def by_node(graph):
    [block] = graph.attributes
    values = block.values.toarray() if sparse.issparse(block.values) else block.values
    values = np.asarray(values).ravel().tolist()
    return dict(zip(graph.nodes[block.rows].tolist(), values, strict=True))


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
@pytest.mark.parametrize("ids", [[0, 1, 2], [1, 2, 3], [35, 40, 114], ["0", "1", "2"]])
def test_a_matrix_needs_ids_if_the_nodes_are_numbers_out_of_order(kind, ids):
    graph = Graph.from_edges([(ids[2], ids[0]), (ids[0], ids[1])])
    matrix = kind([[10], [11], [12]])
    with pytest.raises(ValueError, match="ids="):
        graph.with_attributes(matrix)
    expected = dict(zip(ids, [10, 11, 12], strict=True))
    assert by_node(graph.with_attributes(matrix, ids=ids)) == expected


@pytest.mark.parametrize(
    "graph",
    [NAMED, Graph.from_edges([(3, 5), (5, 9)]), Graph.from_edges([], nodes=[2, 0, 1])],
)
def test_a_matrix_follows_the_nodes_where_that_is_clear(graph):
    assert list(by_node(graph.with_attributes([7, 8, 9])).values()) == [7, 8, 9]


def test_ids_may_leave_out_nodes_and_add_some():
    assert by_node(SHUFFLED.with_attributes([5, 6], ids=[9, 1])) == {1: 6, 9: 5}


@pytest.mark.parametrize("name", ["userid", "paper", 0])
@pytest.mark.parametrize("dtype", [int, float, str])
def test_a_column_that_could_hold_the_ids_is_asked_about(name, dtype):
    frame = pd.DataFrame({name: [1, 2, 0], "x": [11, 12, 10]})
    for rows in (frame, frame.sort_values("x")):
        with pytest.raises(ValueError, match=f"ids={name!r}"):
            SHUFFLED.with_attributes(rows.astype({name: dtype}))
    assert by_node(SHUFFLED.with_attributes(frame, ids=name)) == {0: 10, 1: 11, 2: 12}


def test_a_filtered_frame_is_asked_about_but_a_few_newcomers_are_not():
    ring = Graph.from_edges([(i, (i + 1) % 60) for i in range(60)])
    frame = pd.DataFrame({"paper": np.arange(60)[::-1], "x": 0.5})
    with pytest.raises(ValueError, match="ids='paper'"):
        ring.with_attributes(frame[10:])
    assert by_node(ring.with_attributes(pd.DataFrame({"age": [30]}, [5]))) == {5: 30}


def test_a_default_index_holds_ids_only_if_the_nodes_are_numbered_so():
    frame = pd.DataFrame({"x": [10, 11, 12]})
    assert by_node(SHUFFLED.with_attributes(frame)) == {0: 10, 1: 11, 2: 12}
    for graph in (NAMED, Graph.from_edges([(1, 2), (2, 3)])):
        with pytest.raises(ValueError, match="ids=.*graph.nodes"):
            graph.with_attributes(frame)


@pytest.mark.parametrize(
    "module, kind", [("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_a_frame_without_an_index_needs_ids(module, kind):
    pytest.importorskip("pyarrow")  # which Polars needs to hand over its columns
    make = getattr(pytest.importorskip(module), kind)
    frame = make({"paper": [1, 2, 0], "x": [[11], [12], [10]]})
    with pytest.raises(ValueError, match="ids="):
        SHUFFLED.with_attributes(frame)
    assert by_node(SHUFFLED.with_attributes(frame, ids="paper")) == {
        0: 10,
        1: 11,
        2: 12,
    }


def test_the_column_of_ids_may_name_the_type():
    shop = Graph.from_edges([(1, 1), (2, 1)], types=("user", "item"))
    frame = pd.DataFrame({"item_id": [1], "price": [9]})
    assert by_node(shop.with_attributes(frame, ids="item_id")) == {("item", 1): 9}


@pytest.mark.parametrize("name", ["cy young", "Cy\xa0Young", "Cy Young "])
def test_an_id_that_looks_like_a_node_without_a_row_is_asked_about(name):
    with pytest.raises(ValueError, match="'Cy Young'"):
        NAMED.with_attributes([1, 2], ids=["Ann", name])
    assert len(NAMED.with_attributes([1, 2], ids=["Cy Young", name])) == 4


@pytest.mark.parametrize(
    "table, ids, cause",
    [
        ([1, 2], [7, 8], "ids="),
        ([1, 2], ["0", "1"], r"'0'.*\b0\b"),
        ([1, 2], {0, 1}, r"ids=.*\bset\b"),
        ([1, 2], [0], r"\b2\b.*\b1\b.*ids="),
        ([1, 2], "paper", "paper"),
        (pd.DataFrame({"x": [1]}), "paper", "paper"),
    ],
)
def test_bad_ids_name_the_cause(table, ids, cause):
    with pytest.raises((ValueError, TypeError, KeyError), match=cause):
        SHUFFLED.with_attributes(table, ids=ids)


def test_ids_in_another_order_than_the_table_ask():
    frame = pd.DataFrame({"paper": [1, 2, 0], "x": [11, 12, 10]})
    shuffled = frame.sort_values("x")
    with pytest.raises(ValueError, match=r"ids\.loc\["):
        SHUFFLED.with_attributes(shuffled[["x"]], ids=frame.paper)
    graph = SHUFFLED.with_attributes(shuffled[["x"]], ids=shuffled.paper)
    assert by_node(graph) == {0: 10, 1: 11, 2: 12}
