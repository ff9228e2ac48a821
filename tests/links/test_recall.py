import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from skgraphembed import Graph, ProNE, make_link_dataset, recall_at_k
from tests.helpers import planted_blocks

LOG = pd.DataFrame(
    [(1, 1, 0), (2, 2, 1), (2, 3, 2), (1, 1, 3), (1, 2, 3), (1, 9, 4), (2, 1, 4)],
    columns=["user", "item", "day"],
)


def as_graph(rows):
    return Graph.from_dataframe(rows, types=("user", "item"), time="day")


class FirstItems(BaseEstimator):
    """Suggests items 1, 2 and 3 to everyone."""

    def __init__(self, repeats=False):
        self.repeats = repeats

    def fit(self, rows):
        self.graph_ = as_graph(rows)
        return self

    def top_k(self, ids, k):
        return [[("item", 1), ("item", 2), ("item", 3)][:k]] * len(ids)


@pytest.mark.parametrize("X", [LOG[3:], LOG[3:].iloc[:, ::-1], LOG, as_graph(LOG)])
def test_later_rows_count_and_known_pairs_only_with_repeats(X):
    assert recall_at_k(FirstItems().fit(LOG[:3]), X) == (1 / 2 + 1) / 2
    assert recall_at_k(FirstItems().fit(LOG[:3]), X, k=1) == (0 + 1) / 2
    assert recall_at_k(FirstItems(True).fit(LOG[:3]), X) == (2 / 3 + 1) / 2


def test_rows_without_weight_or_a_positive_label_are_no_edges():
    model, kept = FirstItems().fit(LOG[:3]), [1, 1, 0, 1]
    assert recall_at_k(model, LOG[3:], kept) == 1
    assert recall_at_k(model, LOG[3:].assign(weight=kept)) == 1


def test_a_model_that_has_seen_the_future_is_refused():
    model, hidden = FirstItems().fit(LOG.drop(4)), LOG[4:5]
    with pytest.raises(ValueError, match="TimeSeriesSplit"):
        recall_at_k(model, hidden)
    assert recall_at_k(model, hidden.drop(columns="day")) == 1


def test_a_table_of_suggestions_is_scored_for_every_source_of_the_hidden_rows():
    table = pd.DataFrame({"source": [1, 1, 7], "target": [1, 2, 1], "rank": [1, 2, 1]})
    pairs = [(("user", u), ("item", i)) for u, i, _ in LOG[3:].to_numpy().tolist()]
    for X in (LOG[3:], as_graph(LOG[3:]), pairs):
        assert recall_at_k(table, X) == (2 / 3 + 0) / 2
        assert recall_at_k(table, X, k=1) == (1 / 3 + 0) / 2
    with pytest.raises(ValueError, match="one is text"):
        recall_at_k(table, LOG.astype(str))


def test_a_model_and_its_table_have_the_same_recall():
    train, X, y = make_link_dataset(planted_blocks(200, 10)[0], test_size=0.2)
    model, hidden = ProNE(n_components=16).fit(train), Graph.from_edges(X[y == 1])
    table = model.top_k(train.nodes, 30, as_frame=True)
    assert recall_at_k(table, hidden) == pytest.approx(recall_at_k(model, X, y))
    assert recall_at_k(table, hidden) > 0.6


def test_both_ends_of_a_friendship_ask():
    model = ProNE(n_components=2).fit(nx.path_graph(6))
    model.top_k = lambda ids, k: [{0: [2, 5], 2: [4, 0]}.get(u, [])[:k] for u in ids]
    assert recall_at_k(model, [(0, 2), (0, 3)]) == pytest.approx((1 / 2 + 1 + 0) / 3)
    assert recall_at_k(model, [(0, 2), (2, 0), (0, 1), (3, 3)], k=1) == 1 / 2
    assert recall_at_k(model, nx.Graph([(0, 2), (0, "new")])) == pytest.approx(1.5 / 3)
    with pytest.warns(UserWarning, match="not fitted on"):
        assert np.isnan(recall_at_k(model, [(0, 1)]))
    for X, cause in [([("a", "b")], "No id in X"), ([("0", "2")], "one is text")]:
        with pytest.raises(ValueError, match=cause):
            recall_at_k(model, X)
