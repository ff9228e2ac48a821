import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from skgraphembed import (
    EdgeFeatures,
    Graph,
    LinkFeatures,
    NeighborhoodOverlap,
    Node2Vec,
    PrecomputedEmbedding,
    ProNE,
    make_link_dataset,
)
from tests.helpers import planted_blocks

KARATE = nx.karate_club_graph()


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


@pytest.mark.parametrize(
    "features",
    [
        EdgeFeatures(ProNE(n_components=2), types=False, directed=True),
        LinkFeatures(ProNE(graph=KARATE.to_directed()), operator="concat"),
        NeighborhoodOverlap(graph=KARATE),
    ],
)
def test_columns_are_matched_by_name_and_text_is_not_taken_for_a_number(features):
    table = pd.DataFrame({"payer": [0, 9, 0], "payee": [9, 16, 33]})
    expected = features.fit(table).transform(table.to_numpy())
    reordered = table.assign(note="")[["note", "payee", "payer"]]
    assert np.array_equal(features.transform(reordered), expected)
    with pytest.raises(ValueError, match="one is text"):
        features.transform(table.astype(str))


def test_precomputed_vectors_need_the_callers_word():
    stored = PrecomputedEmbedding(vectors={"a": [1, 2], "b": [3, 4]})
    with pytest.raises(ValueError, match="assume_unseen=True"):
        LinkFeatures(stored).fit([("a", "b")], [1])
    features = LinkFeatures(stored, assume_unseen=True)
    assert features.fit_transform([("a", "b")], [1]).tolist() == [[3, 8]]


@pytest.mark.parametrize(
    "features, X, cause",
    [
        (LinkFeatures(ProNE()), [(0, 1)], "graph="),
        (NeighborhoodOverlap(), [(0, 1)], "graph="),
        (NeighborhoodOverlap(graph=KARATE), [(0, 99)], "Unknown node id 99"),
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


def payments(n_rows, seed):
    """Payers and shops in 8 districts. Fraud is likelier across districts."""
    rng = np.random.default_rng(seed)
    payers, away = rng.integers(1200, size=n_rows), rng.random(n_rows) < 0.1
    districts = np.where(away, rng.integers(8, size=n_rows), payers % 8)
    shops = 8 * rng.integers(60, size=n_rows) + districts
    table = pd.DataFrame(
        {"amount": 1 + rng.random(n_rows), "shop": shops, "payer": payers}
    )
    return table, rng.random(n_rows) < np.where(away, 0.3, 0.01)


def payment_features(**options):
    columns = {"source": "payer", "target": "shop", "weight": "amount"}
    return EdgeFeatures(
        ProNE(n_components=32), **columns, types=("payer", "shop"), **options
    )


def test_cross_fitting_makes_training_rows_look_like_future_ones():
    (past, fraud), (future, truth) = payments(8000, 0), payments(4000, 1)
    crossed, plain = (
        make_pipeline(
            payment_features(operator="hadamard", cv=cv), LogisticRegression()
        )
        .fit(past, fraud)
        .predict_proba(future)[:, 1]
        for cv in (5, None)
    )
    assert crossed.mean() == pytest.approx(truth.mean(), abs=0.008)
    assert plain.mean() > truth.mean() + 0.015
    assert roc_auc_score(truth, crossed) > 0.75


def test_folds_are_on_the_axes_of_the_full_fit():
    table, _ = payments(6000, 0)
    features = payment_features().set_output(transform="pandas")
    crossed, full = features.fit_transform(table[::-1]), features.transform(table[::-1])
    assert crossed.index.equals(full.index)
    assert 0.7 < np.corrcoef(np.ravel(crossed), np.ravel(full))[0, 1] < 0.99


@pytest.mark.parametrize(
    ("n_rows", "n_shops", "width"), [(3000, 15, 64), (3000, 25, 16), (90, 3, 16)]
)
def test_one_time_customers_do_not_hide_what_their_shop_says(n_rows, n_shops, width):
    shops = np.random.default_rng(0).integers(n_shops, size=n_rows)
    rows, cut = np.column_stack([100 + np.arange(n_rows), shops]), 2 * n_rows // 3
    features = EdgeFeatures(ProNE(n_components=width))
    past, future = features.fit_transform(rows[:cut]), features.transform(rows[cut:])
    assert not past[:, :width].any()
    for model in (LogisticRegression(), RandomForestClassifier(20, random_state=0)):
        assert model.fit(past, shops[:cut] % 2).score(future, shops[cut:] % 2) > 0.95


def test_edge_features_read_named_columns_and_types():
    table, _ = payments(300, 0)
    features = payment_features().fit(table)
    graph = Graph.from_dataframe(
        table, "payer", "shop", "amount", types=("payer", "shop")
    )
    assert features.embedder_.graph_.digest == graph.digest
    expected = features.embedder_.transform(
        [("payer", table.payer[0]), ("shop", table.shop[0])]
    )
    assert np.array_equal(
        features.transform(table[["payer", "shop"]])[0], expected.ravel()
    )
    features.extend(table[:1].assign(payer=5000))
    assert features.transform(table[:1].assign(payer=5000))[0, :32].any()
    with pytest.raises(ValueError, match="source= and target="):
        EdgeFeatures(ProNE()).fit(table)


@pytest.mark.parametrize("types", [False, ("a", "b")])
@pytest.mark.parametrize("fitted, given", [(int, str), (str, int), (str, float)])
def test_ids_in_another_spelling_are_refused(fitted, given, types):
    rows = np.array(KARATE.edges)
    features = EdgeFeatures(ProNE(n_components=2), types=types).fit(rows.astype(fitted))
    with pytest.raises(ValueError, match="one is text and the other a number"):
        features.transform(rows.astype(given))
    assert not features.transform([(fitted(77), "new")]).any()


def test_typed_frames_serve_as_pairs():
    table, _ = payments(3000, 0)
    graph = Graph.from_dataframe(table, "payer", "shop", types=("payer", "shop"))
    train, X, y = make_link_dataset(graph)
    frame = pd.DataFrame([(u[1], v[1]) for u, v in X], columns=["payer", "shop"])
    for features in (
        LinkFeatures(ProNE(graph=train), operator="concat"),
        NeighborhoodOverlap(graph=train),
    ):
        assert np.array_equal(
            features.fit_transform(frame, y), features.fit_transform(X, y)
        )
        with pytest.raises(ValueError, match="leaks"):
            features.fit(table[["payer", "shop"]], np.ones(3000))


@pytest.mark.parametrize("directed", [False, True])
def test_overlap_agrees_with_networkx(directed, monkeypatch):
    monkeypatch.setattr("skgraphembed.links.overlap._ROWS_PER_BLOCK", 4)
    source = nx.gnm_random_graph(25, 70, seed=0, directed=directed)
    plain = nx.Graph(source)
    source.add_weighted_edges_from([(3, 3, 1), (*next(iter(source.edges)), 9)])
    pairs = [(u, v) for u in range(25) for v in range(25) if u != v]
    indices = nx.jaccard_coefficient, nx.adamic_adar_index, nx.resource_allocation_index
    expected = [
        [len(set(nx.common_neighbors(plain, *pair))) for pair in pairs],
        *([value for *_, value in index(plain, pairs)] for index in indices),
        *([plain.degree[pair[end]] for pair in pairs] for end in (0, 1)),
        [
            sum(len(path) == 4 for path in nx.all_simple_paths(plain, *pair, 3))
            for pair in pairs
        ],
    ]
    overlap = NeighborhoodOverlap(graph=source, handle_unknown="zeros")
    assert np.allclose(overlap.fit_transform(pairs, np.zeros(len(pairs))).T, expected)
    assert overlap.transform([(99, 0)]).tolist() == [[0] * 5 + [plain.degree[0], 0]]


def test_times_and_relations_reach_the_embedders_graph():
    table = nx.to_pandas_edgelist(KARATE).assign(day=range(78), kind=[*"ab"] * 39)
    features = EdgeFeatures(ProNE(n_components=2), time="day", relation="kind")
    assert features.fit_transform(table).shape == (78, 4)
    graph = features.embedder_.graph_
    assert (graph.until(10).n_edges, graph.relations) == (10, ("a", "b"))
