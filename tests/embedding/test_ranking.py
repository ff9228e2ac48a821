"""Rankings as frames, for one id and for many, and among the right nodes."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from skgraphembed import Graph, PrecomputedEmbedding, ProNE, RoleEmbedding
from tests.helpers import planted_blocks, tables_only

MATRIX, _ = planted_blocks(120)
SHOP = Graph.from_biadjacency(MATRIX[:100, 100:], types=("user", "item"))


@tables_only
def test_one_request_gets_what_it_would_among_many(method):
    model, ids = method(n_components=8).fit(SHOP), SHOP.nodes[SHOP.linked()].tolist()
    for ask in (model.top_k, model.most_similar):
        at_once = ask(ids, 3, as_frame=True)
        in_turn = pd.concat(ask([node], 3, as_frame=True) for node in ids)
        assert np.allclose(in_turn["score"], at_once["score"], atol=1e-4)


def test_a_frame_holds_the_lists_with_ranks_and_cosines():
    vectors = {"a": [1, 0], "b": [3, 4], "c": [0, 2], "none": [0, 0]}
    model = PrecomputedEmbedding(vectors=vectors).fit()
    frame = model.most_similar(["c", "none", "a"], k=5, as_frame=True)
    assert frame.to_dict("list") == {
        "source": list("ccaa"),
        "target": list("babc"),
        "rank": [1, 2, 1, 2],
        "score": pytest.approx([0.8, 0, 0.6, 0]),
    }


def test_a_frame_has_plain_ids_and_names_the_types_where_they_are_mixed():
    model = ProNE(n_components=4).fit(SHOP)
    user, item = SHOP.nodes[SHOP.linked()][[0, -1]]
    [items] = model.top_k([user], k=3)
    frame = model.top_k([user], k=3, as_frame=True)
    assert frame.columns.tolist() == ["source", "target", "rank", "score"]
    assert [("item", target) for target in frame["target"]] == items
    assert frame["score"].is_monotonic_decreasing
    mixed = model.top_k([user, item], k=1, as_frame=True)
    assert mixed["target_type"].tolist() == ["item", "user"]
    assert model.top_k([], as_frame=True).empty


def test_a_corner_of_a_grid_has_the_role_of_the_other_corners():
    model = RoleEmbedding().fit(nx.grid_2d_graph(8, 8))
    assert set(model.most_similar([(0, 0)], k=3)[0]) == {(0, 7), (7, 0), (7, 7)}
