"""Every node method works on users and items that are both numbered from 0."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import skgraphembed
from skgraphembed import Graph, ProNE

NAMES = [
    "DeepWalk",
    "GraphFactorization",
    "GraRep",
    "HOPE",
    "LaplacianEigenmaps",
    "LINE",
    "NetMF",
    "Node2Vec",
    "ProNE",
]


def planted():
    """Even users buy the odd items, so merging the ids would join the two groups."""
    users, items = np.random.default_rng(0).integers(60, size=(2, 1400))
    pairs = pd.DataFrame({"userId": users, "itemId": items}).drop_duplicates()
    return pairs[pairs.userId % 2 != pairs.itemId % 2]


BOUGHT = planted()
GRAPH = Graph.from_dataframe(BOUGHT, "userId", "itemId", types=("user", "item"))
USERS = pd.Series(range(60), name="user")


def groups(lists):
    return [{(kind, number % 2) for kind, number in found} for found in lists]


@pytest.mark.parametrize("name", NAMES)
def test_users_and_items(name):
    width = 16 if name == "GraRep" else 4  # it shares its columns among four steps
    model = getattr(skgraphembed, name)(graph=GRAPH, n_components=width)
    model.fit().extend(pd.DataFrame({"user": 60, "item": [1, 3, 5]}))
    model = pickle.loads(pickle.dumps(model))
    users = pd.Series(range(61), name="user")
    assert groups(model.most_similar(users, k=3)) == [{("user", u % 2)} for u in users]
    assert groups(model.top_k(users, k=2)) == [{("item", 1 - u % 2)} for u in users]
    both = model.transform(BOUGHT.set_axis(["user", "item"], axis=1))
    assert (both == model.transform(BOUGHT)).all()
    items = model.transform([("item", i) for i in BOUGHT.itemId])
    assert (both[:, width:] == items).all()
    assert model.graph_.types[-1] == "user"


def test_a_newcomer_gets_the_vector_of_its_own_side_also_without_types():
    named = pd.DataFrame({"source": BOUGHT.userId, "target": BOUGHT.itemId + 100})
    model = ProNE(n_components=2).fit(named)
    model.embedding_ = np.eye(2, dtype=np.float32)[model.nodes_ // 100]
    model.extend([(60, 101), (60, 102), (3, 160)])
    assert model.transform([60, 160]) == pytest.approx(np.eye(2))


def test_newcomers_that_link_to_each_other_get_the_vector_of_their_type():
    model = ProNE(n_components=2).fit(GRAPH)
    model.embedding_ = np.eye(2, dtype=np.float32)[GRAPH.type_codes]
    model.extend(pd.DataFrame({"user": [60, 60, 3, 61], "item": [1, 60, 60, 60]}))
    expected = np.eye(2)[model.graph_.type_codes]
    assert model.embedding_ == pytest.approx(expected)


@pytest.mark.parametrize("columns", ["userId", ["userId"], ["itemId", "userId"]])
def test_a_column_transformer_hands_over_the_names(columns):
    vectors = make_column_transformer((ProNE(graph=GRAPH, n_components=4), columns))
    model = make_pipeline(vectors.set_output(transform="pandas"), LogisticRegression())
    assert cross_val_score(model, BOUGHT, BOUGHT.userId % 2, cv=2).min() == 1


def test_ids_without_a_type_are_never_taken_for_unknown_ones():
    model = ProNE(n_components=4, handle_unknown="zeros").fit(GRAPH)
    for call in (model.transform, model.top_k):
        with pytest.raises(ValueError, match="named as a type"):
            call([1, 2])
    assert not model.transform(pd.Series([999], name="user")).any()


def test_extend_keeps_attributes_and_frames_are_indexed_by_id():
    graph = GRAPH.with_attributes(USERS.rename("age").rename_axis("user"))
    later = Graph.from_edges([(60, 1)], types=("user", "item"))
    later = later.with_attributes(pd.DataFrame({"age": [7]}, [60]), node_type="user")
    model = ProNE(n_components=4).fit(graph).extend(later)
    [block] = model.graph_.attributes
    assert (block.rows[-1], block.values["age"].iloc[-1]) == (120, 7)
    frame = model.set_output(transform="pandas").transform(later)
    assert frame.index.tolist() == [("user", 60), ("item", 1)]
