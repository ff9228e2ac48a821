"""Node attributes, and the encoders whose vectors are pooled directly."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skgraphembed import (
    AttributeEmbedding,
    Graph,
    PooledEmbedding,
    ProNE,
    RoleEmbedding,
    VirtualNodeEmbedding,
    WeisfeilerLehman,
)

RING = Graph.from_networkx(nx.cycle_graph(12))
Y = np.arange(24) % 2
NOISE = np.random.default_rng(0).normal(size=(24, 12))
MASSES = 5 * Y[:, None] + NOISE

both_methods = pytest.mark.parametrize("kind", [PooledEmbedding, VirtualNodeEmbedding])
both_ways = pytest.mark.parametrize(
    "embedder", [ProNE(), AttributeEmbedding()], ids=str
)


def ring(**attributes):
    graph = nx.cycle_graph(12)
    for name, values in attributes.items():
        nx.set_node_attributes(graph, dict(enumerate(values)), name)
    return graph


def score(model, X):
    pipe = make_pipeline(model, LogisticRegression()).fit(X[:12], Y[:12])
    return pipe.score(X[12:], Y[12:])


def words(masses):
    columns = 50_000 * (masses > 2.5) + np.arange(12) % 3
    return sparse.csr_array((np.ones(12), (np.arange(12), columns)), (12, 100_000))


FORMS = {
    "number": lambda m: ring(mass=m),
    "array": lambda m: ring(mass=np.column_stack([1e6 * NOISE[0], m])),
    "gaps": lambda m: ring(mass=m[:9]),
    "matrix": RING.with_attributes,
    "words": lambda m: RING.with_attributes(words(m)),
    "categories": lambda m: RING.with_attributes(
        pd.DataFrame({"mass": np.where(m > 2.5, "heavy", "light")})
    ),
    "typed": lambda m: Graph.from_biadjacency(np.ones((12, 2))).with_attributes(
        m, node_type="row"
    ),
}


@both_ways
@pytest.mark.parametrize("form", FORMS)
def test_attributes_of_any_form_separate_equal_shapes(form, embedder):
    X = list(map(FORMS[form], MASSES))
    assert score(PooledEmbedding(embedder=embedder, node_attributes="mass"), X) == 1


@both_methods
def test_a_graphs_own_attributes_count_unless_switched_off(kind):
    X = list(map(RING.with_attributes, MASSES))
    assert score(kind(), X) == 1
    assert score(kind(node_attributes=False), X) == 0.5


@both_methods
def test_values_with_equal_means_are_told_apart_by_their_spread(kind):
    values = NOISE + 5 * Y[:, None] * (-1) ** np.arange(12)
    assert score(kind(), list(map(RING.with_attributes, values))) == 1


@both_methods
def test_the_shape_still_counts_beside_attributes(kind):
    shapes = [RING, Graph.from_networkx(nx.star_graph(11))]
    X = [shapes[y].with_attributes(row) for y, row in zip(Y, NOISE, strict=True)]
    assert score(kind(), X) == 1


@pytest.mark.parametrize("width", [1, 2, 7])
def test_attributes_share_the_width_that_was_asked_for(width):
    X = list(map(RING.with_attributes, MASSES))
    model = PooledEmbedding(n_components=width)
    assert score(model, X) == 1 and model.transform(X).shape == (24, width)


def test_attributes_that_never_vary_leave_the_patterns_all_columns():
    X = [Graph.from_networkx(shape(5)) for shape in (nx.path_graph, nx.cycle_graph)]
    constant = PooledEmbedding().fit_transform([g.with_attributes([3] * 5) for g in X])
    np.testing.assert_allclose(constant, PooledEmbedding().fit_transform(X), atol=1e-5)


def varied(seed):
    graph = nx.gnp_random_graph(12, 0.3, seed=seed, directed=seed > 6)
    return Graph.from_networkx(graph).with_attributes(MASSES[seed])


@both_methods
@pytest.mark.parametrize(
    "embedder", [ProNE(), AttributeEmbedding(), RoleEmbedding()], ids=str
)
def test_a_row_is_the_same_in_any_batch(kind, embedder):
    X = [*map(varied, range(9)), nx.Graph()]
    model = kind(embedder=embedder, n_components=16).fit(X[:5])
    alone = np.vstack([model.transform([graph]) for graph in X])
    assert alone[:-1].any(axis=1).all() and not alone[-1].any()
    threaded = pickle.loads(pickle.dumps(model)).set_params(n_jobs=2)
    np.testing.assert_allclose(threaded.transform(X * 7)[-10:], alone, atol=1e-3)


@pytest.mark.parametrize("embedder", [AttributeEmbedding(), RoleEmbedding()], ids=str)
def test_an_encoders_vectors_are_pooled_directly(embedder):
    first, new = varied(0), varied(1)
    vectors = clone(embedder).fit(first).transform(new)
    model = PooledEmbedding(embedder=embedder, pooling="mean").fit([first])
    np.testing.assert_allclose(model.transform([new])[0], vectors.mean(0), atol=1e-5)


def test_labels_are_one_more_attribute_to_the_encoder():
    atoms = np.where(MASSES > 2.5, "O", "C")
    X = [ring(atom=a, mass=m) for a, m in zip(atoms, NOISE, strict=True)]
    for numbers in [None, "mass"]:
        options = {"node_label": "atom", "node_attributes": numbers}
        assert score(PooledEmbedding(embedder=AttributeEmbedding(), **options), X) == 1


def test_a_large_collection_is_sampled(monkeypatch):
    monkeypatch.setattr("skgraphembed.whole_graphs.batch._SAMPLE_NODES", 72)
    model = PooledEmbedding(embedder=AttributeEmbedding())
    assert score(model, list(map(RING.with_attributes, MASSES))) == 1
    assert len(model.embedder_.nodes_) == 72


@pytest.mark.parametrize("kind", [PooledEmbedding, WeisfeilerLehman])
@pytest.mark.parametrize(
    "labels",
    [
        MASSES,
        MASSES[:1],
        MASSES.round(1),
        (1000 * MASSES).astype(int),
        MASSES[..., None] * [1, 2],
        [[(m, 0) for m in row] for row in MASSES],
    ],
)
def test_measurements_are_not_taken_for_labels(kind, labels):
    with pytest.raises(ValueError, match="node_label='mass'.*node_attributes="):
        kind(node_label="mass").fit([ring(mass=row) for row in labels])


def test_a_few_real_numbers_may_be_labels():
    X = [ring(mass=row) for row in np.where(MASSES > 2.5, 15.999, 12.011)]
    assert score(PooledEmbedding(node_label="mass"), X) == 1


@both_ways
@pytest.mark.parametrize(
    "item, message",
    [
        (RING, "node_attributes=False"),
        (RING.with_attributes(NOISE[:2].T), "2 columns"),
        (RING.with_attributes(pd.DataFrame({"m": NOISE[0]})), "'m'"),
        (ring(), "'mass'"),
        (ring(mass="CCO"), "node_label="),
        (ring(mass=[[1], [1, 2]]), "equally long"),
        (ring(mass=[np.inf]), "infinite"),
    ],
)
def test_bad_attributes_are_named(embedder, item, message):
    good = [ring(mass=row) for row in MASSES[:2]]
    model = PooledEmbedding(embedder=embedder, node_attributes=["mass"])
    for call in [clone(model).fit, model.fit(good).transform]:
        with pytest.raises(ValueError, match=f"position 70.*{message}"):
            call([*good * 35, item])


@both_ways
def test_a_graph_that_lacks_one_column_is_named(embedder):
    frames = [pd.DataFrame({"mass": row, "size": row**2}) for row in MASSES[:3]]
    X = list(map(RING.with_attributes, [*frames, frames[0][["mass"]]]))
    model = PooledEmbedding(embedder=embedder)
    for call in [clone(model).fit, model.fit(X[:3]).transform]:
        with pytest.raises(ValueError, match="position 3.*'size'"):
            call(X)


def test_attributes_follow_their_nodes_in_any_order():
    X = [ring(mass=row) for row in MASSES[:4]]
    backwards = nx.Graph()
    backwards.add_nodes_from(list(X[0].nodes(data=True))[::-1])
    backwards.add_edges_from(X[0].edges)
    model = PooledEmbedding(embedder=AttributeEmbedding(), node_attributes="mass").fit(
        X
    )
    np.testing.assert_allclose(*model.transform([X[0], backwards]), atol=1e-4)


def test_attributes_that_nobody_named_are_not_ignored():
    with pytest.raises(ValueError, match="'mass'.*node_attributes="):
        PooledEmbedding().fit([ring(mass=row) for row in MASSES])


def test_attributes_that_were_asked_for_must_be_there():
    with pytest.raises(ValueError, match="node_attributes"):
        PooledEmbedding(node_attributes="mass").fit([RING])
