import datetime
import pickle
import pickletools
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skgraphembed import Graph
from skgraphembed.graph.attributes import stacked
from skgraphembed.inputs import as_graph

from .helpers import later_edges

PATH = as_graph(nx.path_graph(3))
SHOP = Graph.from_edges(
    [(1, 1), (2, 1), (2, 5)], types=("user", "item"), directed=True, edge_labels="abc"
)
USERS = pd.DataFrame(
    {
        "age": pd.array([40, None], "Int64"),
        "town": ["Oslo", None],
        "band": pd.cut([1, 9], [0, 5, 10]),
    },
    index=pd.Index([9, 2], name="user"),
)
FULL = SHOP.with_attributes(USERS).with_attributes(
    sparse.csr_array(np.float32([[1, 0], [0, 2]])), node_type="item"
)


def described(graph):
    """Each node's attributes by id."""
    result = {}
    for block in graph.attributes:
        values = (
            block.values.toarray() if sparse.issparse(block.values) else block.values
        )
        rows = np.where(pd.isna(values), "-", np.asarray(values, object)).tolist()
        assert (np.diff(block.rows) > 0).all()
        result |= dict(zip(graph.nodes[block.rows], rows, strict=True))
    return result


def labelled(graph):
    sources, targets = graph.nodes[np.array(graph.adjacency.tocoo().coords)]
    triples = zip(sources, targets, graph.edge_labels, strict=True)
    return {(frozenset(ends), label) for *ends, label in triples}


def test_a_frame_is_matched_by_id_and_adds_lone_nodes():
    assert described(FULL) == {
        ("user", 2): ["-", "-", "(5, 10]"],
        ("user", 9): [40, "Oslo", "(0, 5]"],
        ("item", 1): [1, 0],
        ("item", 5): [0, 2],
    }
    assert FULL.linked().tolist() == [True] * 4 + [False]
    assert not SHOP.attributes


@pytest.mark.parametrize(
    "change",
    [
        lambda graph: graph.take([4, 3, 0, 2, 1]),
        lambda graph: graph.to_undirected(),
        lambda graph: graph.with_adjacency(2 * graph.adjacency),
        lambda graph: Graph.join([graph.take([3, 1]), SHOP, graph]),
        lambda graph: later_edges(graph, SHOP.to_undirected()),
        lambda graph: pickle.loads(pickle.dumps(graph)),
    ],
)
def test_everything_survives(change):
    graph = change(FULL)
    assert described(graph) == described(FULL)
    assert labelled(graph) == labelled(SHOP)
    assert graph.types.tolist() == [kind for kind, _ in graph.nodes]
    [items] = [block.values for block in graph.attributes if block.node_type == "item"]
    assert sparse.issparse(items) and items.dtype == np.float32


def test_a_pickle_names_neither_pandas_nor_scipy_nor_our_private_classes():
    words = {str(word) for _, word, _ in pickletools.genops(pickle.dumps(FULL))}
    assert not [
        w for w in words if w.startswith(("pandas", "scipy", "skgraphembed.graph"))
    ]
    assert pickle.loads(pickle.dumps(FULL)).digest == FULL.digest


def test_the_digest_tells_types_and_attributes_apart():
    tables = [np.eye(3), 2 * np.eye(3), sparse.eye_array(3)]
    tables += [pd.DataFrame({"kind": list(kinds)}) for kinds in ("aab", "abb", "aac")]
    graphs = [PATH, *map(PATH.with_attributes, tables)]
    graphs += [Graph(PATH.adjacency, types=types) for types in ("aba", "aab")]
    assert len({graph.digest for graph in graphs}) == len(graphs)


def test_attributes_are_copies_that_cannot_be_changed():
    matrix, frame = np.ones((3, 1)), pd.DataFrame({"x": np.ones(3)})
    graphs = PATH.with_attributes(matrix), PATH.with_attributes(frame)
    matrix[0] = frame.loc[0, "x"] = 5
    with pytest.raises(ValueError):
        graphs[0].attributes[0].values[0] = 5
    shown = graphs[1].attributes[0].values
    shown["x"] = 5
    assert described(graphs[0]) == described(graphs[1]) == {0: [1], 1: [1], 2: [1]}


def test_joined_frames_complete_each_other():
    ages = PATH.with_attributes(pd.DataFrame({"age": [30, 40]}))
    towns = PATH.with_attributes(pd.DataFrame({"age": 9, "town": "Rome"}, index=[1, 7]))
    assert described(Graph.join([ages, towns])) == {
        0: [30, "-"],
        1: [40, "Rome"],
        7: [9, "Rome"],
    }


def test_joined_categories_stay_categories_even_if_they_are_numbers():
    frames = (
        pd.DataFrame({"zip": [code]}, [code], dtype="category") for code in (1, 2)
    )
    [block] = Graph.join(map(PATH.with_attributes, frames)).attributes
    assert block.values["zip"].cat.categories.tolist() == [1, 2]


def test_a_sparse_frame_stays_sparse():
    frame = pd.get_dummies(pd.Series(["a", "b"], [2, 0]), sparse=True)
    [block] = PATH.with_attributes(frame).attributes
    assert block.values.toarray().tolist() == [[0, 1], [1, 0]]


def test_later_attributes_of_another_width_are_refused_at_once():
    with pytest.raises(ValueError, match=r"\b3\b.*\b1\b"):
        later_edges(PATH.with_attributes([1, 2, 3]), PATH.with_attributes(np.eye(3)))


def test_edge_labels_from_networkx_and_from_a_matrix():
    source = nx.Graph([(2, 0, {"bond": "double"}), (0, 1, {"bond": "single"})])
    expected = {(frozenset([0, 2]), "double"), (frozenset([0, 1]), "single")}
    assert labelled(Graph.from_networkx(source, edge_label="bond")) == expected
    matrix = sparse.coo_array(([1, 1], ([2, 0], [0, 1])), shape=(3, 3))
    assert labelled(Graph(matrix, edge_labels=["double", "single"])) == expected


@pytest.mark.parametrize(
    "graph, table, node_type, cause",
    [
        (PATH, np.ones((2, 4)), None, r"\b2\b.*\b3\b.*ids="),
        (SHOP, np.ones((4, 4)), "item", r"\b4\b.*\b2\b.*ids="),
        (SHOP, np.ones((2, 4)), "shop", "node_type='shop'"),
        (SHOP, USERS.rename_axis(None), None, "node_type="),
        (SHOP, USERS.reset_index(), "user", "ids='user'"),
        (PATH, pd.DataFrame({"node_id": [2, 0, 1], "x": 1}), None, "ids='node_id'"),
        (PATH, pd.DataFrame({"x": [1]}, index=["0"]), None, r"'0'.*\b0\b"),
        (SHOP, pd.DataFrame({"x": [7, 8]}), "user", "ids=.*graph.nodes"),
        (PATH, pd.DataFrame({"x": [1, 2]}, index=[1, 1]), None, r"\b1\b"),
        (PATH, pd.DataFrame({"x": [np.inf]}), None, "'x'"),
        (PATH, pd.DataFrame({"x": [[1, 2], [3]]}), None, "'x'"),
        (PATH, pd.DataFrame({"x": [["a", "b"]]}), None, "'x'"),
        (PATH, pd.DataFrame({"x": [1j]}), None, "'x'"),
        (PATH, pd.DataFrame([[1, 2]], columns=["x", "x"]), None, None),
        (PATH, sparse.eye_array(3) * np.inf, None, None),
        (PATH, ["a", "b", "c"], None, "DataFrame"),
    ],
)
def test_bad_attributes_name_the_cause(graph, table, node_type, cause):
    with pytest.raises(ValueError, match=cause):
        graph.with_attributes(table, node_type=node_type)


@pytest.mark.parametrize("name", ["User", "User No", "users"])
def test_a_column_named_as_a_type_is_not_matched_by_row_number(name):
    with pytest.raises(ValueError, match=f"ids={name!r}"):
        SHOP.with_attributes(pd.DataFrame({name: [2, 9, 1]}), node_type="user")


def test_joining_keeps_numbers_as_numbers_and_categories_as_categories():
    def described(ids, age, town):
        table = pd.DataFrame({"age": age, "town": pd.Categorical(town)}, index=ids)
        return Graph.from_edges([ids]).with_attributes(table)

    parts = described([0, 1], [30, 41], [1, 2]), described([2, 3], None, [3, 4])
    [block] = Graph.join(parts).attributes
    assert list(map(str, block.values.dtypes)) == ["float64", "category"]
    assert block.values.iloc[1].tolist() == [41, 2]


@pytest.mark.parametrize(
    "column, numbers",
    [
        ([Decimal("1.5"), None, 2], [1.5, np.nan, 2]),
        (pd.Series([1, None, 2], dtype=object), [1, np.nan, 2]),
        (pd.to_datetime(["1970-01-02", None, "1970-01-11"]), [1, np.nan, 10]),
        (pd.to_datetime(["1970-01-02 12:00+12:00"] * 3), [1, 1, 1]),
        ([datetime.date(1970, 1, 2), None, datetime.date(1970, 1, 1)], [1, np.nan, 0]),
        (pd.to_timedelta(["12h", None, "48h"]), [0.5, np.nan, 2]),
        ([[1, 2], None, np.array([3, 4])], [[1, 2], [np.nan] * 2, [3, 4]]),
    ],
)
def test_dates_decimals_and_vectors_become_numbers(column, numbers):
    [block] = PATH.with_attributes(pd.DataFrame({"x": column})).attributes
    assert set(block.values.dtypes) == {np.dtype(float)}
    assert np.array_equal(block.values.squeeze(), numbers, equal_nan=True)


@pytest.mark.parametrize("kind", [pd.DataFrame, np.array, sparse.csr_array])
def test_the_latest_row_wins_whole_when_asked(kind):
    early = PATH.with_attributes(kind(np.ones((3, 2)))).attributes[0]
    late = PATH.take([0]).with_attributes(kind([[5, np.nan]])).attributes[0]
    graph = PATH.with_parts(attributes=(stacked([early, late], latest=True),))
    assert described(graph) == {0: [5, "-"], 1: [1, 1], 2: [1, 1]}
