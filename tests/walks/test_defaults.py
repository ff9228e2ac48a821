"""What the default fit gains from its start, its training and its prior."""

import tracemalloc
from functools import partial

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.special import logit

from skgraphembed import LINE, Graph, Metapath2Vec, Node2Vec, random_walks
from skgraphembed.linalg.dense import row_dots
from skgraphembed.walks import skipgram
from skgraphembed.walks.flows import node2vec_flows
from tests.helpers import accuracy

UNTRAINED = {"learning_rate": 1e-12}
CLUSTERED = Graph(nx.to_scipy_sparse_array(nx.powerlaw_cluster_graph(300, 4, 0.8, 0)))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("p, q", [(0.25, 0.25), (4, 4), (1, 4), (4, 0.25)])
def test_flows_are_how_often_walks_cross_each_edge(p, q, weighted):
    matrix = CLUSTERED.adjacency.copy()
    if weighted:
        matrix.data = np.random.default_rng(0).uniform(1, 3, matrix.nnz)
        matrix = matrix + matrix.T
    walks = random_walks(matrix, n_walks=60, p=p, q=q)[:, 20:]
    counts = np.zeros(matrix.shape)
    np.add.at(counts, (walks[:, :-1], walks[:, 1:]), 1)
    crossed = counts[matrix.nonzero()]
    flows = node2vec_flows(matrix, p, q, seed=0)

    def error(guess):
        return np.log(guess / crossed).std()

    assert abs(flows - flows.T).max() < 1e-9
    assert error(flows.data) < 0.8 * error(matrix.data)


@pytest.mark.parametrize("p", [1e-100, 1e100])
@pytest.mark.parametrize("q", [1e-100, 1e100])
def test_no_p_or_q_cuts_an_edge(p, q):
    matrix = CLUSTERED.adjacency
    assert node2vec_flows(matrix, p, q, seed=0).data.min() > 0.01


def test_q_decides_which_groups_the_start_finds():
    # Each node is in a clique, and has as many edges in a group without triangles.
    rng, nodes = np.random.default_rng(0), np.arange(600)
    cliques, groups = rng.permutation(nodes) // 6, nodes // 12
    across = (groups[:, None] == groups) & (nodes[:, None] % 2 != nodes % 2)
    matrix = (cliques[:, None] == cliques) | across
    np.fill_diagonal(matrix, False)

    def closeness(q):
        vectors = Node2Vec(q=q, **UNTRAINED).fit_transform(matrix.astype(float))
        same = [np.nonzero(g[:, None] == g) for g in (cliques, groups)]
        clique, group = (row_dots(vectors[u], vectors[v]).mean() for u, v in same)
        return clique - group

    local, neutral, outward = map(closeness, [4, 1, 0.25])
    assert local > neutral + 0.2
    assert neutral > outward + 0.2


def recall(suggestions, hidden):
    return np.mean([v in suggestions[u] for u, v in hidden])


def split(arcs, directed):
    arcs = np.random.default_rng(0).permutation(arcs)
    hidden, visible = np.split(arcs, [len(arcs) // 5])
    nodes = range(arcs.max() + 1)
    return Graph.from_edges(visible, directed=directed, nodes=nodes), hidden


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("method", [Node2Vec, LINE])
def test_top_k_knows_both_groups_and_popularity(method, directed):
    # Nodes link within ten groups, mostly to the few with low numbers.
    rng = np.random.default_rng(0)
    sources = rng.integers(1000, size=8000)
    odds = 1 / np.arange(1, 41)
    targets = 10 * rng.choice(40, 8000, p=odds / odds.sum()) + sources % 10
    arcs = np.unique(np.column_stack([sources, targets])[sources > targets], axis=0)
    graph, hidden = split(arcs, directed)
    model = method(n_components=32).fit(graph)
    suggestions = model.top_k(graph.nodes)
    products = model.decode(np.indices((1000, 1000)).reshape(2, -1).T).reshape(1000, -1)
    known = graph.adjacency.toarray() + np.eye(1000)
    for scores in (products, graph.adjacency.sum(axis=0)):
        rival = np.argsort(np.where(known, np.inf, -scores))[:, :10]
        assert recall(suggestions, hidden) > recall(rival, hidden) + 0.05
    if directed:
        assert np.mean(np.concatenate(suggestions) < 400) > 0.9


def arcs_with_groups(shape):
    rng = np.random.default_rng(0)
    if shape == "tree":
        arcs = np.array(nx.balanced_tree(4, 4).edges)
        groups = np.arange(341)
        for parent, child in arcs[4:]:
            groups[child] = groups[parent]
        return arcs, np.maximum(groups, 1)
    ends = 4 * rng.integers(50, size=(1000, 2)) + rng.integers(4, size=(1000, 1))
    if shape == "users to items":
        return ends + np.array([0, 200]), np.arange(400) % 4
    return np.sort(ends[ends[:, 0] != ends[:, 1]]), np.arange(200) % 4


@pytest.mark.parametrize("shape", ["users to items", "acyclic", "tree"])
def test_a_random_start_finds_groups_where_walks_end_early(shape):
    arcs, groups = arcs_with_groups(shape)
    graph = Graph.from_edges(arcs, directed=True, nodes=range(len(groups)))
    vectors = Node2Vec(init="random", n_components=32).fit_transform(graph)
    order = np.random.default_rng(0).permutation(len(groups))
    assert accuracy(vectors[order], groups[order]) > 0.8


@pytest.mark.parametrize(
    "model, directed",
    [
        (Node2Vec(), False),
        (Node2Vec(q=2), True),
        (LINE(), False),
        (Metapath2Vec(), False),
        (LINE(order=2), True),
    ],
)
def test_the_memory_estimate_follows_the_peak(model, directed, monkeypatch):
    from gensim.models import word2vec  # noqa: F401  (loading is not part of the fit)

    monkeypatch.setattr(skipgram.SkipGram, "_run", lambda *_: None)  # slow when traced
    ends = np.random.default_rng(0).integers(10_000, size=(2, 60_000))
    matrix = sparse.csr_array((np.ones(60_000), tuple(ends)))
    graph = Graph(matrix if directed else matrix + matrix.T)
    tracemalloc.start()
    model.fit_transform(graph)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.6 * peak < model._peak_bytes(graph) < 1.6 * peak


def test_drawing_fewer_negatives_leaves_the_products_as_they_were():
    pairs = np.random.default_rng(0).integers(300, size=(5000, 2))
    default, all_drawn = (
        logit(Node2Vec(n_components=32, n_walks=n).fit(CLUSTERED).decode(pairs)).mean()
        for n in (None, 12)  # 12 is this graph's default
    )
    assert default == pytest.approx(all_drawn, abs=0.25)  # log(5 / 3) is 0.51


@pytest.mark.parametrize("n_stages", [1, 40])
@pytest.mark.parametrize("run, error", [(1, 1 / 5), (10, 1 / 3)])
def test_each_node_keeps_its_chance_as_a_negative(n_stages, run, error, monkeypatch):
    monkeypatch.setattr(skipgram, "_NOISE_TABLE_IN_CACHE", 2000 // run)
    noise = np.random.default_rng(0).integers(4, size=2000) ** 3.0
    noise /= noise.sum()
    table = partial(skipgram.noise_table, noise.cumsum(), n_stages=n_stages)
    tables = np.array([table(stage) for stage in range(n_stages)], float)
    chances = np.diff(tables, prepend=0) / tables[:, -1:]
    assert chances.mean(axis=0) == pytest.approx(noise, abs=noise.max() * error)
    for chance in np.unique(noise):
        assert chances[:, noise == chance].mean() == pytest.approx(chance, rel=0.1)
    assert not chances[:, noise == 0].any()
    assert np.count_nonzero(chances[0]) <= 4 * len(noise) / n_stages


@pytest.mark.parametrize("n_nodes, length", [(100, 2), (80_000, 2 * 2**0.5)])
def test_rows_are_longer_on_large_graphs(n_nodes, length):
    pairs = np.arange(n_nodes).reshape(-1, 2)
    vectors = Node2Vec(n_components=2, walk_length=2).fit_transform(
        Graph.from_edges(pairs)
    )
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(length, rel=1e-4)
