"""Every column is used, or refused by name."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skgraphembed import AttributeEmbedding, Graph
from tests.nodes.attributes.planted import held_out

N = 900
RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(2, N))
AMOUNTS = (5000 + 1000 * X).astype(int)


def embedded(table, **params):
    graph = Graph(sparse.csr_array((table.shape[0],) * 2)).with_attributes(table)
    return AttributeEmbedding(**params).fit_transform(graph)


@pytest.mark.parametrize(
    "column",
    [
        pd.cut(X, [-9.0, 0, 9.0]),
        pd.cut(X, [-9.0, 0, 9.0]).astype(str),
        np.where(X > 0, "from Oslo to the coast", "from the coast to Oslo"),
        np.where(X > 0, "C++", "C#"),
        pd.Timestamp("2024-01-01") + pd.to_timedelta(X, "D"),
        np.column_stack([NOISE, X]).tolist(),
        [f"{48030 + int(np.floor(12 * x))}" for x in X[:-1]] + ["48009-1234"],
        pd.Categorical([f"{np.floor(12 * x)}.5" for x in X]),
    ],
)
def test_a_column_is_used(column):
    assert held_out(embedded(pd.DataFrame({"x": column, "y": NOISE})), X > 0) > 0.95


@pytest.mark.parametrize(
    "column",
    [
        ["?", *AMOUNTS[1:].tolist()],
        ["?", *map(str, AMOUNTS[1:] // 100)],
        AMOUNTS.astype(str),
        [f"${amount}" for amount in AMOUNTS],
        [f"USD {amount}" for amount in AMOUNTS],
        [f"{amount // 100}%" for amount in AMOUNTS],
        [f"{amount // 100} kg" for amount in AMOUNTS],
        [f"{x:.1f}, {y:.1f}, 1e-05" for x, y in zip(X, NOISE, strict=True)],
        (np.datetime64("2024-01-01") + AMOUNTS // 100).astype(str),
        [f"Customer {i}" for i in range(N)],
        pd.Categorical(range(N)),
    ],
)
def test_a_column_that_would_be_lost_is_refused_by_name(column):
    with pytest.raises(ValueError, match="Column 'x'"):
        embedded(pd.DataFrame({"x": column, "y": NOISE}))


@pytest.mark.parametrize("kind", [pd.DataFrame, np.array, sparse.csr_array])
@pytest.mark.parametrize("n_zeros, scale", [(9, 1), (300, 1), (300, 1e-5)])
def test_an_amount_with_zeros_is_a_number_among_dummies(kind, n_zeros, scale):
    rng = np.random.default_rng(0)
    amounts = scale * rng.uniform(0, 1000, N) * (rng.permutation(N) >= n_zeros)
    table = np.column_stack([np.eye(200)[rng.integers(200, size=N)], amounts])
    assert held_out(embedded(kind(table)), amounts > np.median(amounts)) > 0.95


def test_a_long_vector_does_not_drown_a_number():
    vectors = np.random.default_rng(1).normal(size=(N, 4)) @ RNG.normal(size=(4, 400))
    vectors += RNG.normal(size=vectors.shape)
    table = pd.DataFrame({"age": X, "text": list(vectors)})
    assert held_out(embedded(table, n_components=16), X > 0) > 0.95


@pytest.mark.parametrize(
    "kind",
    [
        np.array,
        sparse.csr_array,
        pd.DataFrame,
        lambda t: pd.DataFrame({"x": t[:, 0], "flag": np.where(t[:, 1], "yes", "no")}),
        lambda t: pd.DataFrame({"x": t[:, 0], "flag": np.where(t[:, 1], "yes", None)}),
        lambda t: np.where(t == 0, np.nan, t),
    ],
)
def test_a_flag_that_the_sample_would_miss_is_kept(kind, monkeypatch):
    monkeypatch.setattr("skgraphembed.nodes.attributes.features.SAMPLE_SIZE", 20)
    table = np.column_stack([X, np.arange(N) == 7])
    table[8, 0] = table[7, 0]
    vectors = embedded(kind(table))
    assert np.linalg.norm(vectors[7] - vectors[8]) > 0.5


def test_a_later_node_may_lack_its_vector():
    graph = Graph.from_edges([(0, 1), (1, 2)])
    table = pd.DataFrame({"x": [0.5, 1, 2], "v": [[1, 2], None, [3, 5]]})
    model = AttributeEmbedding(reach=0).fit(graph.with_attributes(table))
    model.extend(table[1:2].set_axis([7])).extend(table[:1].set_axis([8]))
    assert np.allclose(model.transform([7, 8]), model.transform([1, 0]), atol=1e-6)
    assert np.allclose(model.transform(model.graph_), model.embedding_, atol=1e-6)
