import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score

from skgraphembed import (
    Graph,
    NeighborhoodOverlap,
    make_link_dataset,
    recall_at_k,
)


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


def users_and_items(per_user, types=("user", "item"), directed=False):
    rng = np.random.default_rng(0)
    users = np.arange(1500).repeat(per_user)
    rows = np.column_stack([users, 1500 + rng.integers(100, size=len(users))])
    return Graph.from_edges(rng.permutation(rows), directed=directed, types=types)


NOISE = {
    "typed": lambda: users_and_items(6),
    "inferred": lambda: users_and_items(6, types=False),
    "sparse": lambda: users_and_items(2),
    "arcs": lambda: users_and_items(4, directed=True),
    "three types": lambda: Graph.join(
        [
            users_and_items(4),
            Graph.from_edges(
                list(nx.gnm_random_graph(100, 900, 0).edges), types=("tag", "tag")
            ),
        ]
    ),
    "mutual": lambda: nx.gnm_random_graph(200, 4000, seed=0).to_directed(),
    "lone nodes": lambda: nx.union(
        nx.gnm_random_graph(500, 4000, 0), nx.empty_graph(range(500, 999))
    ),
}


@pytest.mark.parametrize("non_edges", ["uniform", "near"])
@pytest.mark.parametrize("kind", NOISE)
def test_nothing_can_be_learned_from_noise(kind, non_edges):
    train, X, y = make_link_dataset(NOISE[kind](), non_edges=non_edges)
    features = NeighborhoodOverlap(graph=train).fit_transform(X, y)
    u, v = map(train.index.find, X.T)
    assert not train.adjacency[v, u].any()
    features = np.column_stack([features, u, v])
    model = HistGradientBoostingClassifier(max_iter=15, max_depth=4)
    assert cross_val_score(model, features, y, cv=2, scoring="roc_auc").mean() < 0.54


@pytest.mark.parametrize("types", [("user", "item"), False])
def test_every_pair_is_a_user_and_then_an_item(types):
    _, X, _ = make_link_dataset(users_and_items(5, types))
    users, items = ([x[1] for x in column] if types else column for column in X.T)
    assert (max(users) < 1500, min(items) >= 1500) == (True, True)


def test_opposite_arcs_are_hidden_together_and_listed_once():
    graph = nx.gnm_random_graph(60, 300, seed=0).to_directed()
    train, X, y = make_link_dataset(graph)
    assert (train.directed, train.n_edges, y.sum()) == (True, 300, 150)
    assert nx.Graph(X.tolist()).size() == len(X)


def test_near_non_edges_are_as_near_as_the_hidden_edges():
    graph = nx.planted_partition_graph(20, 30, 0.4, 0.002, seed=0)
    for non_edges, gap in [("uniform", (0.6, 1)), ("near", (-0.02, 0.02))]:
        train, X, y = make_link_dataset(graph, test_size=0.2, non_edges=non_edges)
        near = NeighborhoodOverlap(graph=train).fit_transform(X, y)[:, 0] > 0
        assert gap[0] < near[y == 1].mean() - near[y == 0].mean() < gap[1]
        assert [graph.has_edge(*pair) for pair in X] == y.tolist()


def test_types_and_attributes_survive():
    graph = users_and_items(3)
    items = graph.index.keys[graph.types == "item"]
    graph = graph.with_attributes(np.eye(100), ids=items, node_type="item")
    train, _, _ = make_link_dataset(graph)
    assert train.types.tolist() == graph.types.tolist()
    assert np.array_equal(train.attributes[0].values, np.eye(100))


@pytest.mark.parametrize("cut", [{"test_size": 0.3}, {"until": 70}])
@pytest.mark.parametrize("directed", [False, True])
def test_a_graph_with_times_is_cut_at_a_date(directed, cut):
    rng = np.random.default_rng(0)
    days = rng.permutation(np.arange(100).repeat(6))
    log = pd.DataFrame(rng.integers(20 + days // 2, size=(2, 600)).T)
    log = log.set_axis(["source", "target"], axis=1).assign(day=days)
    graph = Graph.from_dataframe(log, time="day", directed=directed)
    given = {"graph": graph} if directed else {"graph": log, "time": "day"}
    train, X, y = make_link_dataset(**given, **cut, non_edges="near")
    assert train.edges.equals(graph.until(70).edges)

    kind = nx.DiGraph if directed else nx.Graph
    whole, past = (
        kind(rows.query("source != target").to_numpy()[:, :2].tolist())
        for rows in (log, log[days < 70])
    )
    expected = whole.subgraph(past).edges
    assert y.sum() == len(y) / 2 == len(expected) - past.size()
    assert [whole.has_edge(*pair) for pair in X] == y.tolist()
    assert not any(past.has_edge(*pair) for pair in X)
    assert set(X.ravel()) <= set(past)


def test_a_cut_that_hides_no_new_link_is_refused():
    graph = Graph.from_edges([(0, 1), (1, 2), (0, 1), (2, 3)], time=[1, 1, 2, 2])
    with pytest.raises(ValueError, match="test_size or until"):
        make_link_dataset(graph)
    with pytest.raises(ValueError, match="no times"):
        make_link_dataset(nx.karate_club_graph(), until=3)


@pytest.mark.parametrize("non_edges", ["uniform", "near"])
@pytest.mark.parametrize("directed", [False, True])
def test_a_split_is_clean_at_large_row_numbers(directed, non_edges):
    source = nx.gnm_random_graph(60, 600, seed=0, directed=directed)
    lone = sparse.csr_array((70_000, 70_000))
    matrix = sparse.block_diag([lone, nx.to_scipy_sparse_array(source)])
    graph = Graph(matrix, np.arange(-70_000, 60))
    train, X, y = make_link_dataset(graph, non_edges=non_edges)
    linked = nx.Graph(source)
    assert [linked.has_edge(*pair) for pair in X] == y.tolist()
    assert not train.adjacency[*(X.T + 70_000)].any()
    suggestions = pd.DataFrame(X[y == 1], columns=["source", "target"]).assign(rank=1)
    assert recall_at_k(suggestions, X, y) == 1
