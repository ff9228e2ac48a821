"""Pooling and the virtual node, on node sets and through shared patterns."""

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from skgraphembed import (
    AttributeEmbedding,
    Graph,
    Node2Vec,
    PooledEmbedding,
    RoleEmbedding,
    VirtualNodeEmbedding,
)
from tests.helpers import NODE_EMBEDDERS, accuracy, planted_blocks

both_methods = pytest.mark.parametrize("kind", [PooledEmbedding, VirtualNodeEmbedding])

HOST = nx.relabel_nodes(nx.barbell_graph(5, 0), dict(enumerate("jihgfedcba")))
HOST.add_node("lone")


def molecule(atoms):
    chain = nx.path_graph(len(atoms))
    nx.set_node_attributes(chain, dict(enumerate(atoms)), "atom")
    return chain


def test_pooling_adds_up_the_embedders_vectors():
    embedder = Node2Vec(n_components=6, q=2)
    vectors = clone(embedder).fit(HOST).transform(["a", "b", "j"])
    forms = [["j", "a", "b", "a"], {"a", "b", "j"}, HOST.subgraph("abj")]
    forms.append(Graph.from_edges([("a", "b"), ("b", "j")]))
    model = PooledEmbedding(graph=HOST, embedder=embedder)
    np.testing.assert_allclose(
        model.fit_transform(forms), [vectors.sum(0)] * 4, 0, 1e-5
    )
    means = model.set_params(pooling="mean").fit_transform(forms)
    np.testing.assert_allclose(means, [vectors.mean(0)] * 4, 0, 1e-5)
    assert not hasattr(embedder, "embedding_")


def test_the_virtual_node_minimizes_the_skip_gram_loss():
    matrix, _ = planted_blocks(60)
    model = VirtualNodeEmbedding(graph=matrix, n_components=8, normalize=False)
    members = np.arange(20)
    [vector] = model.fit_transform([members])
    table, noise = model.embedder_.embedding_, np.full(60, 1 / 60)
    contexts = table - noise @ table
    contexts /= np.sqrt(noise @ (contexts**2).sum(axis=1))
    truth = LogisticRegression(fit_intercept=False, tol=1e-8).fit(
        np.vstack([contexts[members], contexts]),
        [1] * 20 + [0] * 60,
        sample_weight=np.append(np.ones(20), 20 * noise),
    )
    np.testing.assert_allclose(vector, truth.coef_[0], atol=5e-3)
    mean = contexts[members].mean(axis=0)
    assert vector @ mean < 0.995 * np.linalg.norm(vector) * np.linalg.norm(mean)


def test_a_virtual_node_lands_among_the_nodes_that_it_resembles():
    matrix, blocks = planted_blocks(600)  # more nodes than serve as noise
    neighbours = np.split(matrix.indices, matrix.indptr[1:-1])[:50]
    quick = Node2Vec(n_components=16, n_walks=4, walk_length=20)
    model = VirtualNodeEmbedding(graph=matrix, embedder=quick).fit(neighbours[:1])
    nodes = LogisticRegression().fit(model.embedder_.embedding_, blocks)
    assert nodes.score(model.transform(neighbours), blocks[:50]) > 0.9


def test_any_embedder_separates_planted_node_sets(method):
    matrix, blocks = planted_blocks(80, n_blocks=2)
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    sets = [rng.choice(np.flatnonzero(blocks == block), 4) for block in y]
    model = VirtualNodeEmbedding(graph=matrix, embedder=method(n_components=8))
    model.fit(sets[:2])
    vectors = model.transform(sets)
    assert vectors.shape == (30, 8) and accuracy(vectors, y) > 0.9
    np.testing.assert_array_equal(model.transform([sets[7][::-1]]), vectors[[7]])


@pytest.mark.parametrize(
    "method", [m for m in NODE_EMBEDDERS if m is not AttributeEmbedding]
)
def test_any_embedder_of_edges_separates_shapes(method):
    shapes = [nx.cycle_graph(8), nx.star_graph(7), nx.path_graph(8)]
    rows = PooledEmbedding(embedder=method(n_components=8)).fit_transform(shapes)
    ring, star, path = rows
    assert 1e-3 < np.linalg.norm(ring - path) < np.linalg.norm(ring - star)


@both_methods
def test_unknown_lone_and_no_nodes(kind):
    model = kind(graph=HOST)
    with pytest.raises(ValueError, match="position 1.*'zz'"):
        model.fit([["a"], ["b", "zz"]])
    with pytest.raises(TypeError, match="position 1"):
        model.fit([["a"], "b"])
    model.set_params(handle_unknown="zeros")
    rows = model.fit_transform([["a"], ["a", "zz", "lone"], [], ["zz"], ["lone"]])
    assert rows[0].any() and (rows[0] == rows[1]).all() and not rows[2:].any()


@both_methods
def test_the_host_is_shared_and_may_come_with_the_embedder(kind):
    assert clone(kind(graph=HOST)).graph is HOST
    inside = kind(embedder=Node2Vec(graph=HOST))
    outside = kind(graph=HOST).fit_transform([["a", "j"]])
    np.testing.assert_array_equal(clone(inside).fit_transform([["a", "j"]]), outside)
    with pytest.raises(ValueError, match="only one"):
        inside.set_params(graph=HOST.copy()).fit([["a"]])


@pytest.mark.parametrize(
    "options, name, value",
    [
        ({"graph": HOST}, "node_label", "atom"),
        ({"graph": HOST}, "node_attributes", "mass"),
        ({"embedder": Node2Vec(graph=HOST)}, "depth", 3),
        ({"embedder": AttributeEmbedding()}, "depth", 0),
        ({"embedder": RoleEmbedding()}, "node_label", "atom"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(options, name, value):
    with pytest.raises(ValueError, match=name):
        PooledEmbedding(**options, **{name: value}).fit([HOST])


@both_methods
def test_labels_refine_patterns(kind):
    molecules = list(map(molecule, ["CCOCCN", "NCCOCC", "CCCOCN", "CCSCCN"]))
    with pytest.raises(ValueError, match="'atom'.*node_label=False"):
        kind().fit(molecules)
    blind = kind(node_label=False).fit_transform(molecules)
    assert (blind == blind[0]).all()
    model = kind(node_label="atom").fit(molecules[:3])
    first, mirrored, isomer, new_atom = model.transform(molecules)
    np.testing.assert_array_equal(first, mirrored)
    assert min(abs(first - isomer).max(), abs(first - new_atom).max()) > 0.01
    own = Graph(nx.to_numpy_array(molecules[0]), labels="CCOCCN")
    np.testing.assert_array_equal(model.transform([own, nx.Graph()])[0], first)


@pytest.mark.parametrize(
    "item", [nx.path_graph(2), np.ones((2, 2)), molecule([np.nan]), molecule([[1]])]
)
def test_missing_labels_are_named(item):
    with pytest.raises(ValueError, match="position 1.*'atom'"):
        PooledEmbedding(node_label="atom").fit([molecule("CO"), item])


def test_depth_sets_how_far_patterns_look():
    pair = [molecule("OCCCCCNCCCCCCS"), molecule("OCCCCCCNCCCCCS")]
    for depth, same in [(2, True), (3, False)]:
        rows = PooledEmbedding(node_label="atom", depth=depth).fit_transform(pair)
        assert np.array_equal(*rows) == same


def test_patterns_see_which_way_arcs_point():
    outward = nx.DiGraph([(0, 1), (0, 2), (0, 3)])
    assert not np.allclose(
        *PooledEmbedding().fit_transform([outward, outward.reverse()])
    )


def test_a_sum_is_the_sum_of_the_components():
    parts = [nx.star_graph(4), nx.ladder_graph(3)]
    *rows, whole = PooledEmbedding().fit_transform([*parts, nx.disjoint_union(*parts)])
    np.testing.assert_allclose(sum(rows), whole, atol=1e-4)
