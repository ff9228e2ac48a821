"""Values reach their nodes by id, and y reaches its rows by position."""

import numpy as np
import pandas as pd
import pytest

from skgraphembed import Graph
from skgraphembed.graph import align, by_position, near_match

IDS = np.array([2, 0, 1])


def test_a_dict_series_or_frame_is_read_by_id():
    values = pd.Series({"b": 2, "z": 9, "a": 1})
    for each in values, values.to_dict():
        assert align(each, ["a", "c", "b"]).tolist() == [1, None, 2]
    assert align(values.to_frame(), ["a", "b"]).to_numpy().tolist() == [[1], [2]]
    with pytest.raises(ValueError, match="'c'"):
        align(values, ["a", "c"], required=True)


def test_a_default_index_holds_ids_only_if_the_nodes_are_numbered_so():
    labels = pd.Series(["C", "O", "N"])
    assert Graph.from_edges([(2, 0), (0, 1)], labels=labels).labels.tolist() == [*"NCO"]
    with pytest.raises(ValueError, match=r"\[0\]"):
        Graph.from_edges([(1, 2), (2, 3)], labels=labels)


def test_an_index_that_is_named_as_a_type_holds_its_ids():
    shop = Graph.from_edges([(1, 1)], types=("user", "item"))
    prices = pd.Series({1: 9}).rename_axis("item")
    assert align(prices, shop.index).tolist() == [None, 9]


def test_y_is_read_by_position_or_as_a_dict_by_id():
    frame = pd.DataFrame({"node": IDS, "label": [*"cab"]}, index=[7, 9, 8])
    for X, y in [
        (IDS, ["c", "a", "b"]),
        (IDS, {0: "a", 1: "b", 2: "c"}),
        (IDS, frame.label),
        (IDS, frame.set_index("node").label),
        (frame.node, frame.label),
        (frame.node.reset_index(drop=True), frame.label),
    ]:
        assert list(by_position(y, X, IDS)) == ["c", "a", "b"]
    with pytest.raises(ValueError, match=r"\by\b.*\b2\b"):
        by_position({0: "a"}, IDS, IDS)


def test_an_index_that_shows_position_to_be_wrong_is_an_error():
    frame = pd.DataFrame({"node": IDS, "label": [*"cab"]})
    in_order, names = frame.sort_values("label"), np.array([*"xyz"], object)
    for X, y, ids in [
        (in_order.node.to_numpy(), in_order.label, in_order.node.to_numpy()),
        (names, pd.Series({"z": 1, "x": 2, "w": 3}), names),
        (frame, in_order.label, None),
    ]:
        with pytest.raises(ValueError, match=r"y\.loc\["):
            by_position(y, X, ids)


def test_near_matches():
    assert near_match([6, "5"], [5.0]) == ("5", 5.0)
    assert near_match([("user", "5")], [("user", 5)])
    assert not near_match(["Ann", "007", "5.0", 5], ["ann", 7, 5.5])
    assert near_match(["Ann "], ["ann"], by_look=True) == ("Ann ", "ann")


def test_text_for_a_number_is_refused_wherever_ids_meet():
    numbers, texts = Graph.from_edges([(5, 6)]), Graph.from_edges([("5", "x")])
    typed = Graph.from_edges([(5, 6)], types=("user", "item"))
    for call in (
        lambda: numbers.index.find(["5"]),
        lambda: texts.index.find([5.0]),
        lambda: typed.index.find([("item", "6")]),
        lambda: Graph.join([numbers, texts]),
        lambda: Graph.from_edges([(5, 6)], labels={"5": "C"}),
        lambda: Graph.from_dataframe(pd.DataFrame({"from": ["5"], "to": [5]})),
    ):
        with pytest.raises(ValueError, match=r"'[56]'.*astype\(str\)"):
            call()
    assert typed.index.find([("item", "5")]).tolist() == [-1]
