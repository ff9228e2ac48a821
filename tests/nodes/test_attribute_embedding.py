import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from skgraphembed import AttributeEmbedding, Graph
from tests.helpers import planted_blocks
from tests.nodes.attributes.planted import documents, held_out

N = 800
MATRIX, BLOCKS = planted_blocks(N)
UNRELATED = planted_blocks(N, seed=1)[0]
WORDS = documents(BLOCKS)


def embedded(matrix, table, **params):
    graph = Graph(matrix).with_attributes(table)
    return AttributeEmbedding(**params).fit_transform(graph)


def people(seed=0):
    rng = np.random.default_rng(seed)
    table = {
        "age": rng.normal(40, 10, N),
        "income": rng.lognormal(10, 1, N),
        "joined": 1.7e9 + rng.normal(size=N),
        "town": rng.choice(["Oslo", "Rome", "New York", None], N),
        "member": rng.random(N) < 0.3,
        "constant": 1,
        "unknown": np.nan,
    }
    return pd.DataFrame(table)


def test_alike_neighbours_strengthen_weak_words():
    assert held_out(WORDS, BLOCKS) < 0.75
    assert held_out(embedded(MATRIX, WORDS), BLOCKS) > 0.95
    assert held_out(embedded(MATRIX, WORDS, reach=0), BLOCKS) < 0.8


def test_unlike_neighbours_do_too():
    rng = np.random.default_rng(0)
    edges = rng.integers(N, size=(12_000, 2))
    edges = edges[BLOCKS[edges[:, 0]] == BLOCKS[edges[:, 1]] ^ 1]
    matrix = Graph.from_edges(edges, nodes=range(N)).adjacency
    assert held_out(embedded(matrix, WORDS), BLOCKS) > 0.92


def test_a_label_that_only_the_neighbours_attributes_give():
    values = np.random.default_rng(0).normal(size=(N, 3))
    assert held_out(embedded(UNRELATED, values), UNRELATED @ values[:, 0] > 0) > 0.9


def test_direction_counts():
    rng = np.random.default_rng(0)
    arcs = sparse.random_array((N, N), density=6 / N, rng=rng, format="csr")
    values = rng.normal(size=N)
    vectors, y = embedded(arcs, values), (arcs - arcs.T) @ values > 0
    assert held_out(vectors, y) > 0.85
    assert held_out(embedded(arcs + arcs.T, values), y) < 0.6


def test_weights_count():
    assert (
        held_out(embedded(50 * MATRIX.toarray() + 1 - np.eye(N), WORDS), BLOCKS) > 0.9
    )


def test_reach_is_how_far_an_attribute_is_felt():
    path = Graph.from_networkx(nx.path_graph(30))
    values = np.random.default_rng(0).normal(size=30)
    model = AttributeEmbedding(reach=3).fit(path.with_attributes(values))
    values[0] += 1
    moved = model.transform(path.with_attributes(values)) != model.embedding_
    assert np.flatnonzero(moved.any(axis=1)).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "label",
    [
        lambda t: t.age > 40,
        lambda t: t.income > t.income.median(),
        lambda t: t.joined > 1.7e9,
        lambda t: t.town == "New York",
        lambda t: t.town.isna(),
        lambda t: t.member,
    ],
)
def test_every_kind_of_column_can_be_read_back(label):
    table = people()
    y = label(table).to_numpy()
    table.loc[0, "income"] = 1e15
    assert held_out(embedded(MATRIX, table), y) > 0.93


def test_a_missing_value_is_itself_an_attribute():
    table = people()
    table.loc[BLOCKS == 0, "age"] = np.nan
    assert held_out(embedded(UNRELATED, table), BLOCKS == 0) == 1


def test_units_and_the_order_of_columns_do_not_matter():
    table = people()
    model = AttributeEmbedding().fit(Graph(MATRIX).with_attributes(table))
    turned = Graph(MATRIX).with_attributes(table.iloc[::-1, ::-1])
    assert np.allclose(model.transform(turned), model.embedding_, atol=1e-5)
    rescaled = embedded(MATRIX, table.assign(age=table.age * 1e-9 + 5e-7))
    assert np.allclose(abs(rescaled), abs(model.embedding_), atol=1e-2)


def test_dense_and_sparse_words_agree():
    assert np.allclose(embedded(MATRIX, WORDS.toarray()), embedded(MATRIX, WORDS))


def test_a_number_among_sparse_words_is_not_drowned_and_drowns_nothing():
    price = np.random.default_rng(0).normal(1e4, 1e3, (N, 1))
    vectors = embedded(MATRIX, sparse.hstack([WORDS, price]))
    assert held_out(vectors, BLOCKS) > 0.95
    assert held_out(vectors, price[:, 0] > 1e4) > 0.9


def test_wide_dense_vectors():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(N, 1100)) + 0.1 * rng.normal(size=(4, 1100))[BLOCKS]
    assert held_out(embedded(MATRIX, values), BLOCKS) > 0.95


@pytest.mark.parametrize("word", [" w{}".format, lambda i: chr(0x4E00 + i)])
def test_free_text(word):
    texts = ["".join(map(word, row)) for row in WORDS.tolil().rows]
    table = people().assign(about=[None, *texts[1:]])
    assert held_out(embedded(MATRIX, table), BLOCKS) > 0.95


def test_sparse_attributes_stay_sparse():
    entries = WORDS.data, WORDS.indices.astype(np.int64) * 1000, WORDS.indptr
    wide = sparse.csr_array(entries, (N, 2**20))
    tracemalloc.start()
    vectors = embedded(MATRIX, wide)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e8
    assert np.allclose(vectors, embedded(MATRIX, WORDS))


def test_nodes_without_a_row_are_known_by_their_surroundings():
    table = pd.DataFrame({"block": BLOCKS.astype(str)}).sample(frac=0.2, random_state=0)
    assert held_out(embedded(MATRIX, table), BLOCKS) > 0.9


def shop():
    """Users buy within their block. Users have an age, and items words."""
    graph = Graph.from_biadjacency(MATRIX, types=("user", "item"))
    return graph.with_attributes(WORDS, node_type="item")


def test_types_with_different_attributes_or_none():
    assert held_out(AttributeEmbedding().fit_transform(shop()), BLOCKS) > 0.95
    table = people()
    model = AttributeEmbedding().fit(shop().with_attributes(table, node_type="user"))
    assert held_out(model.embedding_, BLOCKS) > 0.9
    assert held_out(model.embedding_, (table.age > 40).to_numpy()) > 0.9
    assert held_out(model.embedding_[N:], BLOCKS) > 0.9

    new = Graph.from_edges([(N, 0)], types=("user", "item"))
    model.extend(new.with_attributes(table[:1].set_axis([N]), node_type="user"))
    [[(kind, row)]] = model.most_similar([("user", N)], k=1)
    assert (kind, table.member[row]) == ("user", table.member[0])
    with pytest.raises(ValueError, match="'user'"):
        model.transform(shop())


def test_later_nodes_with_and_without_edges():
    words, half = documents(BLOCKS, telling=0.25), N // 2
    graph, old, new = Graph(MATRIX).with_attributes(words), *np.split(np.arange(N), 2)
    model = AttributeEmbedding().fit(graph.take(old))
    before = model.embedding_.copy()
    classifier = LogisticRegression().fit(before, BLOCKS[old])
    assert classifier.score(model.transform(graph)[half:], BLOCKS[new]) > 0.97

    model.extend(Graph.from_edges([], nodes=new).with_attributes(words[half:]))
    alone = held_out(2 * normalize(words), BLOCKS)
    assert classifier.score(model.transform(new), BLOCKS[new]) > alone - 0.02
    model.extend(MATRIX)
    assert classifier.score(model.transform(new), BLOCKS[new]) > 0.97
    moved = (model.embedding_[:half] != before).any(axis=1)
    assert moved.any()  # only those that were lone, and have an edge now
    assert np.array_equal(moved, graph.linked()[old] & ~graph.take(old).linked())


def test_one_arrival_at_a_time_whatever_its_types_of_value():
    table = people()
    model = AttributeEmbedding().fit(Graph(MATRIX).with_attributes(table))
    rows = [
        table.loc[0].to_dict() | change
        for change in ({}, {"town": "Lima"}, {"age": None, "member": None}, {}, {})
    ]
    for node, row in enumerate(rows, N):
        model.extend(Graph.from_edges([]).with_attributes(pd.DataFrame([row], [node])))
    vectors = model.transform(range(N, N + 5))
    assert np.isfinite(vectors).all()
    assert np.allclose(vectors[[0, 3]], vectors[4], atol=1e-5)
    assert np.allclose(vectors[0, :4], model.embedding_[0, :4], atol=1e-5)


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda t: t.drop(columns="age"), r"Missing: \['age'\]"),
        (lambda t: t.assign(shoe=1), r"\['shoe'\]"),
        (lambda t: t.assign(age="old"), "'old'"),
        (lambda t: np.ones((N, 7)), "7 columns"),
    ],
)
def test_other_columns_than_at_fit_are_named(change, cause):
    model = AttributeEmbedding().fit(Graph(MATRIX).with_attributes(people()))
    other = Graph(UNRELATED).with_attributes(change(people()))
    for use in (model.transform, model.extend):
        with pytest.raises(ValueError, match=cause):
            use(other)
    assert model.graph_.n_edges == MATRIX.nnz // 2


def test_a_matrix_of_another_width_or_none_is_refused():
    model = AttributeEmbedding().fit(Graph(MATRIX).with_attributes(WORDS))
    with pytest.raises(ValueError, match="599 columns"):
        model.transform(Graph(MATRIX).with_attributes(WORDS[:, 1:]))
    for use in (model.transform, model.fit):
        with pytest.raises(ValueError, match="with_attributes"):
            use(MATRIX)


@pytest.mark.parametrize(
    "table, cause",
    [
        (people()[["constant", "unknown"]].assign(land="X"), "tell no nodes"),
        (sparse.csr_array((N, 500)), "tell no nodes"),
        (people()[["age"]].round(2).astype(str), "'age'.* pandas.to_numeric"),
    ],
)
def test_attributes_that_would_be_lost_are_refused(table, cause):
    with pytest.raises(ValueError, match=cause):
        embedded(MATRIX, table)


def small(table, **named):
    graph = Graph.from_networkx(nx.complete_bipartite_graph(8, 8), **named)
    return AttributeEmbedding(n_components=8).fit(graph.with_attributes(table))


def test_extend_tells_a_frame_of_attributes_from_one_of_edges():
    table = pd.DataFrame({"age": range(16), "source": ["web", "shop"] * 8})
    new = table[5:6].set_axis([99])
    expected = small(table).extend(Graph.from_edges([]).with_attributes(new))
    model = small(table).extend(new)
    assert model.nodes_[16:].tolist() == [99]
    assert np.array_equal(model.embedding_, expected.embedding_)
    model.extend(pd.DataFrame({"source": [99], "target": [0], "age": [3]}))
    assert model.extend(pd.DataFrame({"a": [99], "b": [1]})).graph_.n_edges == 66
    with pytest.raises(ValueError, match="set_index"):
        model.extend(new.reset_index(drop=True))
    with pytest.raises(ValueError, match="Missing"):
        model.extend(new.rename(columns={"source": "origin"}))


def test_a_frame_of_numbers_after_a_matrix_is_not_taken_for_edges():
    with pytest.raises(ValueError, match="2 columns"):
        small(np.arange(32).reshape(16, 2)).extend(pd.DataFrame([[0.5, 2]], [99]))


def test_a_frame_of_attributes_goes_to_the_type_that_has_its_columns():
    table = pd.DataFrame({"price": range(8)})
    graph = Graph.from_biadjacency(np.ones((8, 8)), types=("user", "item"))
    graph, new = graph.with_attributes(table, node_type="item"), table[:1].set_axis([9])
    assert AttributeEmbedding().fit(graph).extend(new).nodes_[-1] == ("item", 9)
    both = AttributeEmbedding().fit(graph.with_attributes(table, node_type="user"))
    with pytest.raises(ValueError, match="any of the types"):
        both.extend(new)
    assert both.extend(new.rename_axis("user")).nodes_[-1] == ("user", 9)


@pytest.mark.parametrize("fitted, later", [("10", 10), ("10", 10.0), (10, "10")])
def test_a_category_that_changes_its_type_is_refused(fitted, later):
    model = small(pd.DataFrame({"zip": pd.Categorical([fitted, 2 * fitted] * 8)}))
    with pytest.raises(ValueError, match=r"'zip' has .* at fit"):
        model.extend(pd.DataFrame({"zip": [later]}, [99]))


def test_a_sparse_frame_with_its_columns_in_another_order_is_refused():
    words = pd.get_dummies(np.array(list("abcd"))[BLOCKS], sparse=True, dtype=int)
    graph = pickle.loads(pickle.dumps(Graph(MATRIX).with_attributes(words)))
    model, other = (
        AttributeEmbedding().fit(graph),
        graph.with_attributes(words[list("abdc")]),
    )
    for use in (model.transform, model.extend, lambda new: Graph.join([graph, new])):
        with pytest.raises(ValueError, match="column 'd' where"):
            use(other)


@pytest.mark.parametrize("n_between", [0, 5])
def test_corrected_attributes_of_a_later_node_are_used(n_between):
    table = pd.DataFrame({"age": np.arange(16.0), "town": ["Oslo", "Rome"] * 8})
    right = pd.DataFrame({"age": [2.0], "town": [None]}, [99])
    expected = small(table).extend(right).extend([(99, 0)]).transform([99])
    model = small(table).extend(table[15:].set_axis([99])).extend([(99, 0)])
    for node in range(100, 100 + n_between):
        model.extend(table[:1].set_axis([node]))
    assert np.allclose(model.extend(right).transform([99]), expected, atol=1e-5)
    for node in range(200, 220):  # the parts of the graph are merged meanwhile
        model.extend(table[:1].set_axis([node]))
    model.extend(Graph.from_edges([(99, 0)]))
    assert np.allclose(model.transform([99]), expected, atol=1e-5)
