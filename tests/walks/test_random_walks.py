import networkx as nx
import numpy as np
import pytest
from scipy import sparse, stats

from skgraphembed import Graph, random_walks
from skgraphembed.walks import second_order


def small_graph(weighted, directed, seed=1):
    rng = np.random.default_rng(seed)
    matrix = (rng.random((9, 9)) < 0.5) * (
        rng.uniform(0.2, 5, (9, 9)) if weighted else 1
    )
    if directed:
        matrix[8] = 0  # a dead end
        return matrix
    return np.triu(matrix) + np.triu(matrix, 1).T


def chance_of_counts(matrix, walks, p, q):
    """Return the chi-squared p-value of the walks' triples under node2vec's law."""
    n = len(matrix)
    before, here, there = walks[:, :-2], walks[:, 1:-1], walks[:, 2:]
    triples = ((before * n + here) * n + there)[there >= 0]
    observed = np.bincount(triples, minlength=n**3).reshape(n * n, n)
    bias = np.where(matrix > 0, 1, 1 / q)
    np.fill_diagonal(bias, 1 / p)
    law = (bias[:, None, :] * matrix[None]).reshape(n * n, n)
    seen = observed.any(axis=1)
    observed, law = observed[seen], law[seen]
    expected = law / law.sum(axis=1, keepdims=True) * observed.sum(axis=1)[:, None]
    assert not observed[expected == 0].any()
    rare = expected < 5
    assert observed[rare].sum() <= stats.poisson.isf(1e-6, expected[rare].sum() + 1e-9)
    statistic = ((observed - expected)[~rare] ** 2 / expected[~rare]).sum()
    freedom = np.maximum((~rare).sum(axis=1) - 1, 0).sum()
    return stats.chi2.sf(statistic, max(freedom, 1))


BIASES = [
    (1, 1),
    (0.25, 0.25),
    (1, 4),
    (4, 1),
    (0.2, 1),
    (0.1, 5),
    (1e6, 1e4),
    (3, 1e-5),
]


@pytest.mark.parametrize("p, q", BIASES)
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rejection", [True, False])
def test_transitions_follow_the_exact_law(
    rejection, weighted, directed, p, q, monkeypatch
):
    if not rejection:  # every step then weighs all the edges
        monkeypatch.setattr(second_order, "_COST_OF_EDGE", 0)
    matrix = small_graph(weighted, directed)
    walks = random_walks(matrix, n_walks=800, walk_length=12, p=p, q=q)
    assert chance_of_counts(matrix, walks, p, q) > 1e-6


def test_the_chi_squared_test_notices_a_slightly_wrong_law():
    matrix = small_graph(True, True)
    walks = random_walks(matrix, n_walks=800, walk_length=12, p=1, q=4)
    assert chance_of_counts(matrix, walks, 1, 3.2) < 1e-6


def share_after(graph, prefix, node, **bias):
    walks = random_walks(graph, n_walks=8000, walk_length=len(prefix) + 1, **bias)
    named = graph.nodes[walks[walks[:, -1] >= 0]]
    return np.mean(named[(named[:, :-1] == prefix).all(axis=1), -1] == node)


@pytest.mark.parametrize(
    "edges, options, prefix, node, q, share",
    [
        (["ab", "ab", "ac"], {}, "a", "b", 1, 2 / 3),
        (["01", "13", "32", "20"], {}, "013", "1", 4, 0.8),
        (["tv", "va", "vb", "ta", "bt"], {"directed": True}, "tv", "a", 4, 0.8),
        (["ab", "bc"], {"weights": [0, 1]}, "b", "c", 1, 1),
        (["ab", "ac"], {"weights": [1e-6, 3e-6]}, "a", "c", 1, 0.75),
    ],
)
def test_known_probabilities(edges, options, prefix, node, q, share):
    graph = Graph.from_edges(map(tuple, edges), **options)
    assert share_after(graph, list(prefix), node, q=q) == pytest.approx(share, abs=0.06)


@pytest.mark.parametrize("q", [1, 2])
def test_walks_stop_at_a_dead_end(q):
    graph = Graph.from_edges([(1, 2), (2, 3)], directed=True, nodes=range(4))
    walks = random_walks(graph, n_walks=1, walk_length=4, q=q)
    assert walks.tolist() == [
        [0, -1, -1, -1],
        [1, 2, 3, -1],
        [2, 3, -1, -1],
        [3, -1, -1, -1],
    ]


def test_a_walker_with_only_the_way_back_takes_it():
    walks = random_walks(nx.path_graph(2), n_walks=1, walk_length=6, p=1e9)
    assert walks.tolist() == [[0, 1] * 3, [1, 0] * 3]


@pytest.mark.parametrize("q", [2, 1e6])
@pytest.mark.parametrize("paired", [False, True])
def test_a_star_at_extreme_q(q, paired):
    leaves = np.arange(1, 301)
    edges = np.column_stack([0 * leaves, leaves])
    if paired:
        edges = np.vstack([edges, leaves.reshape(-1, 2)])
    walks = random_walks(Graph.from_edges(edges), n_walks=10, walk_length=20, q=q)
    through_hub = walks[:, 1:-1] == 0
    returned = (walks[:, :-2] == walks[:, 2:])[through_hub].mean()
    assert returned == pytest.approx(1 / (1 + paired + 298 / q), abs=0.01)


def test_walks_depend_on_the_seed_and_not_on_the_threads():
    graph = nx.karate_club_graph()
    one, two, other = (
        random_walks(graph, n_walks=200, walk_length=8, q=2, **options)
        for options in [{}, {"n_jobs": 2}, {"random_state": 1}]
    )
    assert np.array_equal(one, two)
    assert not np.array_equal(one, other)


def test_rows_beyond_32_bit_products():
    n = 70_000
    a, b, c, d = range(n - 4, n)
    graph = Graph.from_edges([(a, b), (b, c), (c, a), (c, d)], nodes=range(n))
    walks = random_walks(graph, n_walks=4, walk_length=30, p=1e9, q=1e9)
    assert not (walks[walks[:, 0] == a, 3:] == d).any()


@pytest.mark.parametrize("n_nodes", [0, 3])
def test_graphs_without_edges(n_nodes):
    walks = random_walks(sparse.csr_array((n_nodes, n_nodes)), n_walks=2, p=0.5, q=2)
    assert walks.shape == (2 * n_nodes, 80)
    assert (walks[:, 1:] == -1).all()


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"p": 0}, "p must"),
        ({"n_walks": 0}, "n_walks"),
        ({"n_walks": 10**12}, "memory"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        random_walks(nx.path_graph(3), **options)
