import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from skgraphembed import (
    EdgeFeatures,
    Graph,
    LinkFeatures,
    Node2Vec,
    ProNE,
    make_link_dataset,
)
from tests.helpers import planted_blocks

KARATE = nx.karate_club_graph()


@pytest.mark.parametrize("directed", [False, True])
def test_the_split_is_clean(directed):
    source = nx.gnm_random_graph(60, 200, seed=0, directed=directed)
    source.add_weighted_edges_from([(0, 0, 2), (70, 71, 3)])
    source.add_node(80)
    source = nx.relabel_nodes(source, str)
    train, X, y = make_link_dataset(source, test_size=0.3)
    kept = nx.from_scipy_sparse_array(train.adjacency, create_using=type(source))
    kept = nx.relabel_nodes(kept, dict(enumerate(train.nodes)))
    assert list(kept) == list(source)
    n_pairs, n_kept = (nx.Graph(g).size() - 1 for g in (source, kept))
    assert y.sum() == len(y) / 2 == round(0.3 * n_pairs) == n_pairs - n_kept
    assert [source.has_edge(*pair) for pair in X] == y.tolist()
    assert not any(kept.has_edge(u, v) or u == v for u, v in X)
    assert type(source)(X.tolist()).size() == len(X)
    assert (kept["0"]["0"]["weight"], kept["70"]["71"]["weight"]) == (2, 3)
    parts = [nx.number_connected_components(nx.Graph(g)) for g in (kept, source)]
    assert parts[0] == parts[1]


@pytest.mark.parametrize("directed", [False, True])
def test_non_edges_are_uniform(directed):
    source = nx.gnm_random_graph(7, 11, seed=0, directed=directed)
    graph = Graph.from_networkx(source)
    splits = [make_link_dataset(graph, random_state=seed) for seed in range(150)]
    absent = np.vstack([X[y == 0] for _, X, y in splits])
    counts = np.unique(absent, axis=0, return_counts=True)[1]
    linked = nx.Graph(list(source.edges))
    assert len(counts) == len(list(nx.non_edges(linked))) * (1 + directed)
    assert stats.chisquare(counts).pvalue > 1e-3


@pytest.mark.parametrize(
    "graph, cause",
    [
        (nx.path_graph(9), "forest"),
        (nx.empty_graph(2), "forest"),
        (nx.complete_graph(5), "non-edges"),
    ],
)
def test_graphs_that_cannot_be_split(graph, cause):
    with pytest.raises(ValueError, match=cause):
        make_link_dataset(graph)


def link_auc(graph):
    train, X, y = make_link_dataset(graph)
    features = LinkFeatures(Node2Vec(graph=train, n_components=32))
    model = make_pipeline(features, LogisticRegression())
    return cross_val_score(model, X, y, scoring="roc_auc").mean()


def test_links_are_predictable_only_where_there_is_structure():
    assert link_auc(planted_blocks(400, 20, inside=12, across=0.5)[0]) > 0.92
    assert link_auc(nx.gnm_random_graph(600, 6000, seed=0)) == pytest.approx(
        0.5, abs=0.03
    )


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["no", "yes"]])
def test_a_leaked_positive_is_refused_in_either_order(labels):
    with pytest.raises(ValueError, match=r"\(1, 0\).*make_link_dataset"):
        LinkFeatures(ProNE(graph=KARATE)).fit([(0, 9), (1, 0)], labels)


def test_without_labels_an_embedded_edge_gets_a_warning():
    with pytest.warns(UserWarning, match="leaks"):
        LinkFeatures(ProNE(graph=KARATE)).fit([(0, 1)])


def test_edge_features_are_extended_by_rows_like_those_at_fit():
    features = EdgeFeatures(ProNE(n_components=2)).fit(list(KARATE.edges))
    features.extend(np.array([[900, 1], [901, 2]]))
    assert np.allclose(*features.transform([(900, 901), (1, 2)]), atol=1e-5)


def test_the_reverse_of_an_arc_is_no_leak():
    features = LinkFeatures(
        ProNE(graph=nx.DiGraph([(0, 1), (1, 2)])), operator="concat"
    )
    forward, backward = features.fit([(1, 0)], [1]).transform([(0, 1), (1, 0)])
    assert np.array_equal(forward, np.roll(backward, 128))
    assert not np.array_equal(forward, backward)


def test_operators():
    embedder = ProNE(graph=KARATE, n_components=3)
    u, v = embedder.fit_transform([0, 9])
    for operator, expected in {
        "average": (u + v) / 2,
        "hadamard": u * v,
        "l1": abs(u - v),
        "l2": (u - v) ** 2,
        "concat": np.append(u, v),
    }.items():
        features = LinkFeatures(embedder, operator=operator).set_output(
            transform="pandas"
        )
        assert np.allclose(features.fit_transform([(0, 9), (9, 0)]), [expected] * 2)


def test_a_search_reaches_the_embedder_and_the_result_can_be_extended():
    train, X, y = make_link_dataset(KARATE)
    model = make_pipeline(LinkFeatures(ProNE(graph=train)), LogisticRegression())
    grid = {
        "linkfeatures__embedder__n_components": [3],
        "linkfeatures__operator": ["l1"],
    }
    features = GridSearchCV(model, grid).fit(X, y).best_estimator_[0]
    features.extend(Graph.from_edges([("new", 5)]))
    assert features.transform([("new", 5)]) == pytest.approx(np.zeros((1, 3)), abs=1e-6)


def test_edge_features_embed_the_training_rows_alone():
    table = nx.to_pandas_edgelist(KARATE)[["weight", "target", "source"]]
    past = table[:40]
    features = EdgeFeatures(ProNE(n_components=2), directed=True).fit(past)
    expected = ProNE(n_components=2).fit(Graph.from_dataframe(past, directed=True))
    row = features.transform(pd.DataFrame({"source": [0], "target": [29]}))[0]
    assert row.tolist() == [*expected.transform([0])[0], 0, 0]


def test_edge_features_notice_swapped_columns():
    table = pd.DataFrame({"payer": ["a", "b"], "payee": ["b", "c"]})
    features = EdgeFeatures(ProNE(n_components=2)).fit(table)
    with pytest.raises(ValueError, match="same order"):
        features.transform(table[["payee", "payer"]])


@pytest.mark.parametrize(
    "features, X, cause",
    [
        (LinkFeatures(ProNE()), [(0, 1)], "graph="),
        (EdgeFeatures(ProNE(graph=KARATE)), [(0, 1)], "LinkFeatures"),
        (LinkFeatures(LogisticRegression()), [(0, 1)], "node embedder"),
        (LinkFeatures(ProNE(graph=KARATE), operator="sum"), [(0, 1)], "hadamard"),
        (LinkFeatures(ProNE(graph=KARATE)), [0, 1], "2 ids in each row"),
        (LinkFeatures(ProNE(graph=KARATE)), [(0, 99)], "Unknown node id 99"),
    ],
)
def test_misuse_names_the_cause(features, X, cause):
    with pytest.raises(ValueError, match=cause):
        features.fit(X)
