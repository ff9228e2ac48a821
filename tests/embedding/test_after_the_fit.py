"""top_k, extend and align_to."""

import networkx as nx
import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skgraphembed import (
    DeepWalk,
    Graph,
    LaplacianEigenmaps,
    PrecomputedEmbedding,
    ProNE,
)
from skgraphembed.embedding import ranking
from skgraphembed.embedding.decoders import RankedWithCosine, Sigmoid
from tests.helpers import TABLES, every_method, planted_blocks, tables_only, with_noise

MATRIX, BLOCKS = planted_blocks(240)
OLD, NEW = np.arange(200), np.arange(200, 240)
EARLY = MATRIX[:200, :200]


def scores(model, node, targets):
    """Return the decoder's values on a scale where the target's prior adds to them."""
    values, decoder = model.decode([(node, v) for v in targets]), model._result.decoder
    if isinstance(model, LaplacianEigenmaps):
        return -values
    if getattr(decoder, "prior", None) is None:
        return values
    return (logit(values) if isinstance(decoder, Sigmoid) else values) + decoder.prior[
        targets
    ]


def check_top_k(model):
    for node, best in zip([5, 0, 9], model.top_k([5, 0, 9], k=4), strict=True):
        strangers = [v for v in range(240) if v != node and not MATRIX[node, v]]
        assert len(set(best) & set(strangers)) == 4
        highest = -np.sort(-scores(model, node, strangers))[:4]
        assert scores(model, node, best) == pytest.approx(highest, rel=1e-4, abs=1e-7)


@every_method
def test_top_k_is_the_decoders_ranking_of_strangers(method, monkeypatch):
    monkeypatch.setattr(ranking, "_SCORES_PER_BLOCK", 480)
    model = method(n_components=16).fit(with_noise(MATRIX))
    if not isinstance(model._result.decoder, RankedWithCosine):
        check_top_k(model)
    if method in TABLES:
        assert np.mean(BLOCKS[model.top_k(range(240), k=3)] == BLOCKS[:, None]) > 0.8


def test_top_k_under_a_hierarchical_softmax():
    check_top_k(DeepWalk(n_components=8, negative=0).fit(EARLY).extend(MATRIX))


def test_top_k_gives_only_what_there_is():
    graph = nx.path_graph("abcd")
    graph.add_node("lone")
    model = ProNE(n_components=2).fit(graph)
    assert model.top_k(["b", "lone"]) == [["d"], []]
    assert model.top_k(["a", "c"], candidates=["d", "d", "b"]) == [["d"], []]


@tables_only
def test_extend_serves_new_nodes_in_a_fitted_pipeline(method):
    embedder = method(graph=EARLY, n_components=16)
    model = make_pipeline(embedder, LogisticRegression()).fit(OLD, BLOCKS[OLD])
    before, decoded = embedder.embedding_.copy(), embedder.decode([(0, 1)])
    assert embedder.extend(MATRIX) is embedder
    assert np.array_equal(embedder.embedding_[:200], before)
    assert embedder.decode([(0, 1)]) == decoded
    assert model.score(NEW, BLOCKS[NEW]) > 0.9
    assert np.mean(BLOCKS[embedder.top_k(NEW, k=3)] == BLOCKS[NEW, None]) > 0.7
    assert len(method(graph=EARLY, n_components=16).fit().nodes_) == 200


def test_extend_reaches_through_new_nodes_and_in_either_direction():
    model = ProNE(n_components=4).fit(nx.barbell_graph(5, 0))
    arrivals = nx.DiGraph([("x", "y"), (9, "sink")])
    nx.add_path(arrivals, [*range(100, 400), 0])
    model.extend(arrivals)
    assert np.allclose(
        model.transform([100, "sink"]), model.transform([0, 9]), atol=1e-5
    )
    assert not model.transform(["x", "y"]).any()
    model.extend(Graph.from_edges([("y", 9)]))
    assert np.allclose(model.transform(["x"]), model.transform([9]), atol=1e-5)


def test_extend_weighs_neighbours_and_keeps_their_length():
    model = ProNE(n_components=4).fit(nx.barbell_graph(5, 0))
    model.extend(Graph.from_edges([("new", 0), ("new", 9), ("new", "new")], [3, 1, 5]))
    first, last, new = model.transform([0, 9, "new"])
    mean = 3 * first + last
    assert new == pytest.approx(
        mean * np.linalg.norm(first) / np.linalg.norm(mean), abs=1e-5
    )
    assert not {0, 9} & set(model.top_k(["new"])[0])


def test_a_lone_node_is_placed_once_it_is_linked():
    graph = nx.barbell_graph(5, 0)
    graph.add_node("lone")
    model = ProNE(n_components=4).fit(graph).extend(nx.path_graph([0, "lone", "new"]))
    assert np.allclose(
        model.transform(["lone", "new"]), model.transform([0]), atol=1e-5
    )
    assert model.top_k(["lone"], k=1)[0][0] in {1, 2, 3, 4, "new"}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_extend_keeps_the_fitted_direction(kind):
    arcs = nx.DiGraph([("new", 0)])
    for arrivals in [arcs, nx.to_pandas_edgelist(arcs)]:
        grown = (
            ProNE(n_components=2).fit(nx.cycle_graph(4, kind)).extend(arrivals).graph_
        )
        assert (grown.directed, grown.n_edges) == (kind is nx.DiGraph, 5)


def test_after_extend_both_matrices_can_be_transformed():
    model = ProNE(n_components=4).fit(EARLY).extend(MATRIX)
    assert np.array_equal(model.transform(MATRIX)[:200], model.transform(EARLY))


@tables_only
def test_align_to_keeps_an_old_classifier_working(method):
    old = method(n_components=16).fit(EARLY)
    classifier = LogisticRegression().fit(old.embedding_, BLOCKS[OLD])
    order = np.random.default_rng(0).permutation(240)
    new = method(n_components=16, random_state=1).fit(Graph(MATRIX).take(order))
    new.embedding_ = -new.embedding_[:, ::-1]  # whatever luck the axes had
    decoded = new.decode([(0, 1)])
    assert classifier.score(new.transform(NEW), BLOCKS[NEW]) < 0.7
    assert new.align_to(old) is new
    assert classifier.score(new.transform(NEW), BLOCKS[NEW]) > 0.9
    assert new.decode([(0, 1)]) == decoded


def test_few_shared_ids_do_not_collapse_the_other_axes():
    new = ProNE(n_components=16).fit(MATRIX)
    new.align_to(PrecomputedEmbedding(vectors=(OLD[:16], new.embedding_[:16])).fit())
    assert np.linalg.svd(new.embedding_, compute_uv=False)[-1] > 0.5


def test_impossible_requests_are_refused():
    model = ProNE(n_components=4).fit(EARLY)
    with pytest.raises(ValueError, match="3 nodes"):
        model.align_to(ProNE(n_components=4).fit(nx.path_graph(3)))
    with pytest.raises(ValueError, match="n_components=2"):
        model.align_to(ProNE(n_components=2).fit(EARLY))
    with pytest.raises(ValueError, match="k must"):
        model.top_k([0], k=0)
