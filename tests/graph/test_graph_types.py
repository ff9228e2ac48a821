import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skgraphembed import Graph
from skgraphembed.graph import NodeIndex
from skgraphembed.graph.union import union
from skgraphembed.inputs import EdgeSchema, as_graph

from .helpers import later_edges

RATINGS = pd.DataFrame(
    {"userId": [1, 1, 2, 2], "movieId": [1, 2, 1, 3], "rating": [4, 3, 5, 2]}
)
TYPES = ("user", "movie")


def ratings(**options):
    return Graph.from_dataframe(RATINGS, *RATINGS.columns, types=TYPES, **options)


def edges(graph):
    entries, nodes = graph.adjacency.tocoo(), graph.nodes
    return dict(zip(zip(nodes[entries.row], nodes[entries.col]), entries.data))  # noqa: B905


def test_users_and_movies_stay_apart():
    graph = ratings()
    assert (graph.n_nodes, graph.n_edges) == (5, 4)
    assert graph.types.tolist() == ["user"] * 2 + ["movie"] * 3
    assert edges(graph)[("user", 1), ("movie", 1)] == 4
    asked = [("movie", 3), ("user", 3), ("user", 2.0), ("shop", 1), 1]
    assert graph.index.find(asked).tolist() == [4, -1, 1, -1, -1]
    assert graph.index.take(np.array([[0, 2]])).tolist() == [
        [("user", 1), ("movie", 1)]
    ]
    with pytest.raises(ValueError, match=r"\b1\b.*'user', 'movie'"):
        graph.index.find([1, 2])


@pytest.mark.parametrize("dtype", [int, "uint8", "Int64", float, str, "category"])
def test_named_columns_that_share_numbers_ask(dtype):
    frame = RATINGS.astype(dtype)
    with pytest.raises(ValueError, match="types=False"):
        Graph.from_dataframe(frame, "userId", "movieId")
    with pytest.raises(ValueError, match="types=False"):
        Graph.from_edges(frame[["userId", "movieId"]])
    assert len(Graph.from_dataframe(frame, "userId", "movieId", types=False)) == 3
    assert len(Graph.from_dataframe(frame, "userId", "movieId", types=TYPES)) == 5


@pytest.mark.parametrize(
    "names, asks",
    [
        (("source", "target"), False),
        (("FromNodeId", "ToNodeId"), False),
        (("node_dst_id", "node_src_id"), False),
        (("id1", "id2"), False),
        (("page_a", "page_b"), False),
        ((0, 1), False),
        (("source_user", "target_item"), True),
        (("u", "i"), True),
        (("用户", "商品"), True),
    ],
)
def test_usual_names_do_not_ask(names, asks):
    frame = RATINGS.iloc[:, :2].set_axis(names, axis=1)
    if asks:
        with pytest.raises(ValueError, match="types="):
            Graph.from_edges(frame)
    else:
        assert len(Graph.from_edges(frame)) == 3


def test_the_data_can_settle_the_question():
    frame = pd.DataFrame(
        np.random.default_rng(0).integers(50, size=(1000, 2)), columns=["fan", "idol"]
    )
    loopless = frame[frame.fan != frame.idol]  # chance gives about twenty loops
    assert len(Graph.from_edges(loopless)) == 50
    assert len(Graph.from_edges(frame.assign(idol=frame.idol + 50))) == 100
    assert len(Graph.from_edges("n" + frame.astype(str))) == 50
    for doubtful in (frame, loopless[:100]):
        with pytest.raises(ValueError, match="types="):
            Graph.from_edges(doubtful)


@pytest.mark.parametrize("directed", [False, True])
def test_a_matrix_gives_what_its_frame_gives(directed):
    wide = RATINGS.pivot(index="userId", columns="movieId", values="rating")
    graph = Graph.from_biadjacency(wide, types=TYPES, directed=directed)
    assert edges(graph) == edges(ratings(directed=directed))
    matrix = sparse.coo_array((RATINGS.rating, (RATINGS.userId, RATINGS.movieId)))
    graph = Graph.from_biadjacency(matrix, types=TYPES, directed=directed)
    assert (len(graph), edges(graph)) == (7, edges(ratings(directed=directed)))
    with pytest.raises(ValueError, match="from_biadjacency"):
        Graph(matrix)


def test_a_matrix_whose_ids_may_be_in_a_column_asks():
    wide = pd.DataFrame({"who": [7, 9], "Alien": [4, 0], "Heat": [0, 2]})
    with pytest.raises(ValueError, match="set_index"):
        Graph.from_biadjacency(wide, types=TYPES)
    assert Graph.from_biadjacency(wide.set_index("who"), types=TYPES).n_edges == 2


def test_join_merges_by_type_and_id():
    follows = Graph.from_edges([(2, 7)], types=("user", "user"), directed=True)
    tagged = Graph.from_edges([(3, "noir")], types=("movie", "tag"))
    graph = Graph.join([ratings(), follows, tagged, ratings()])
    assert edges(graph) == edges(ratings()) | edges(follows) | edges(tagged)
    assert graph.nodes.tolist()[5:] == [("user", 7), ("tag", "noir")]
    assert graph.directed and graph.type_names == ("user", "movie", "tag")
    with pytest.raises(ValueError, match="types="):
        Graph.join([ratings(), nx.path_graph(2)])


def test_union_agrees_with_networkx():
    parts = [nx.gnm_random_graph(8, 6, seed) for seed in range(40)]
    parts = [
        nx.relabel_nodes(part, lambda n, i=i: n + i) for i, part in enumerate(parts)
    ]
    expected = nx.Graph()
    for weight, part in enumerate(parts, 1):
        nx.set_edge_attributes(part, weight, "weight")
        expected.update(part.to_undirected())
    graph = union(list(map(as_graph, parts)))
    assert graph.nodes.tolist() == list(expected) and not graph.directed
    assert edges(graph) == edges(as_graph(expected))


def test_networkx_keeps_its_ids():
    source = nx.davis_southern_women_graph()
    graph = as_graph(source)
    assert graph.nodes.tolist() == list(source)
    assert graph.types.tolist() == [side for _, side in source.nodes(data="bipartite")]
    assert Graph.from_networkx(source, node_type=False).types is None
    later = later_edges([("Ann", "E1"), ("Ann", "E99"), ("x", "y")], graph)
    assert later.types.tolist() == [0, 1, 1, None, None]
    assert union([graph, later]).types[-4:].tolist() == [0, 1, None, None]
    other = Graph(np.eye(1), ["E1"], types=["other"])
    assert Graph.join([graph, other]).types.tolist() == graph.types.tolist()


def test_columns_named_as_types_hold_their_ids():
    users, movies = EdgeSchema.of(ratings()).pairs(RATINGS)
    assert (users[0], movies[0]) == (("user", 1), ("movie", 1))
    assert EdgeSchema.of(ratings()).ids(pd.Series([3], name="movie"))[0] == ("movie", 3)
    again = pd.Series(users, name="user")
    assert EdgeSchema.of(ratings()).ids(again).tolist() == users.tolist()


@pytest.mark.parametrize(
    "later, weight",
    [
        (pd.DataFrame({"movieId": [1], "userId": [9], "rating": [2], "day": [0]}), 2),
        (pd.DataFrame({"movie": [1], "user": [9]}), 1),
        (pd.DataFrame({"source": [("user", 9)], "target": [("movie", 1)]}), 1),
        ([(("user", 9), ("movie", 1))], 1),
        (Graph.from_edges([(9, 1)], types=TYPES, directed=True), 1),
        (nx.DiGraph([(("user", 9), ("movie", 1))]), 1),
    ],
)
def test_later_edges_follow_the_graph(later, weight):
    arc = ("user", 9), ("movie", 1)
    graph = later_edges(later, ratings(directed=True))
    assert edges(graph) == {arc: weight}
    assert (graph.type_names, graph.type_codes.tolist()) == (TYPES, [0, 1])
    assert edges(later_edges(later, ratings())) == {arc: weight, arc[::-1]: weight}


def test_later_edges_of_an_untyped_graph_never_ask():
    like = as_graph(nx.path_graph(4))
    pairs = [[1, 1], [1, 2]]
    for later in (pairs, np.array(pairs), pd.DataFrame(pairs), RATINGS.iloc[:2, :2]):
        assert edges(later_edges(later, like)) == {(1, 1): 1, (1, 2): 1, (2, 1): 1}
    with pytest.raises(ValueError, match="types="):
        later_edges(pairs, ratings())


def possible(graph):
    sides, allowed = graph.pairing
    return allowed.toarray()[sides][:, sides]


def test_declared_types_pair_as_their_edges_do():
    user = ratings().types == "user"
    assert (possible(ratings()) == (user[:, None] != user)).all()
    assert (possible(ratings(directed=True)) == np.outer(user, ~user)).all()


@pytest.mark.parametrize("directed", [False, True])
def test_sides_are_found_in_each_component_with_ten_even_cycles(directed):
    ten, nine = (
        sparse.triu(as_graph(nx.complete_bipartite_graph(*n)).adjacency)
        for n in [(3, 6), (4, 4)]
    )
    arcs = sparse.block_diag([ten, nine, ten, np.ones((7, 7)), [[0]]])
    graph = Graph(arcs if directed else arcs + arcs.T)
    group = np.repeat([1, 2, 0, 3, 4, 0], [3, 6, 8, 3, 6, 8])
    allowed = np.zeros((5, 5), bool)
    allowed[[0, 1, 3], [0, 2, 4]] = True
    allowed |= allowed.T & (not directed)
    assert (possible(graph) == allowed[group][:, group]).all()
    assert as_graph(nx.karate_club_graph()).pairing.possible.shape == (1, 1)
    assert Graph(ten).pairing.possible.shape == (2, 2)


@pytest.mark.parametrize("keys", [[3, 1, 2], [-(2**63), 2**63 - 1, 2], [2, "a", 2**70]])
def test_lookup_answers_as_a_dict_would(keys):
    index = Graph(np.eye(3), keys).index
    rows = {key: row for row, key in enumerate(keys)}
    for asked in (
        keys,
        [0, 2, 2**63 - 2, -5],
        [2.0, 2.5, "two", (2,), 2**80],
        [2**80, 2],
    ):
        assert index.find(asked).tolist() == [rows.get(key, -1) for key in asked]
    assert pickle.loads(pickle.dumps(index)).find(keys).tolist() == [0, 1, 2]
    assert NodeIndex(index.nodes).find(keys).tolist() == [0, 1, 2]


def test_numpy_ids_become_plain():
    for ids, kind in [(np.uint32([4, 9]), int), (np.array(["a", "b"]), str)]:
        for graph in (as_graph(nx.Graph([tuple(ids)])), Graph(np.eye(2), ids)):
            assert set(map(type, graph.nodes.tolist())) == {kind}


@pytest.mark.parametrize(
    "library, build", [("pyarrow", "table"), ("polars", "DataFrame")]
)
def test_other_tables(library, build):
    build = getattr(pytest.importorskip(library), build)
    table = build(RATINGS.to_dict("list"))
    graph = Graph.from_dataframe(table, *RATINGS.columns, types=TYPES)
    assert edges(graph) == edges(ratings()) == edges(later_edges(table, graph))
    assert EdgeSchema.of(graph).pairs(table)[1][3] == ("movie", 3)
    named = build({"source": ["a"], "target": ["b"], "weight": [2]})
    assert edges(as_graph(named)) == {("a", "b"): 2, ("b", "a"): 2}
    with pytest.raises(ValueError, match=r"\b(nan|None)\b"):
        as_graph(build({"source": [1, None], "target": [2, 3]}))


def test_a_labelled_square_frame_is_an_adjacency():
    frame = pd.DataFrame([[2, 0], [0, 3]], index=[7, 8], columns=["8", "7"])
    assert edges(as_graph(frame)) == {(7, 8): 2, (8, 7): 3}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_float32_rounding_is_no_direction(dtype):
    data = np.random.default_rng(0).normal(size=(200, 50))
    matrix = abs(np.corrcoef(data, dtype=np.float32)).astype(dtype)
    matrix[0, 1], matrix[1, 0] = 0, 2**-27
    assert not Graph(matrix).directed
    matrix[2, 3] += 0.001
    assert Graph(matrix).directed
    assert Graph(np.array([[0, 10**6], [10**6 + 1, 0]], dtype)).directed


@pytest.mark.parametrize(
    "names", [("Movie", "User"), ("movie_no", "user_no"), ("film", "userId")]
)
def test_types_in_the_opposite_order_of_their_columns_are_refused(names):
    frame = pd.DataFrame([[7, 1], [8, 1]], columns=names)
    with pytest.raises(ValueError, match=r"types=\('movie', 'user'\)"):
        Graph.from_edges(frame, types=TYPES)
    with pytest.raises(ValueError, match="types="):
        Graph.from_biadjacency(pd.crosstab(*map(frame.get, names)), types=TYPES)


def test_columns_named_as_the_types_need_no_naming():
    graph = Graph.from_dataframe(RATINGS.iloc[:, ::-1], weight="rating", types=TYPES)
    assert edges(graph) == edges(ratings())


def test_a_few_codes_among_the_numbers_do_not_stop_the_question_about_types():
    frame = pd.DataFrame({"user": ["1", "2"], "item": ["1", "85123A"]})
    with pytest.raises(ValueError, match="types="):
        Graph.from_edges(frame)


def test_users_by_items_are_no_adjacency_for_being_equally_many():
    table = pd.crosstab(RATINGS["userId"][:3], RATINGS["movieId"][:3])
    with pytest.raises(ValueError, match="from_biadjacency"):
        as_graph(table)
    assert as_graph(table.rename_axis(index="from", columns="to")).n_nodes == 2


@pytest.mark.parametrize("numbers", [int, float, "Int64", "category"])
@pytest.mark.parametrize("ends", [("source", "target"), ("target", "source")])
def test_one_id_as_a_number_and_as_text_is_not_silently_two_nodes(numbers, ends):
    frame = pd.DataFrame({"source": [1, 2], "target": ["2", "85123A"]})
    with pytest.raises(ValueError, match=r"'2'.*astype\(str\).*types="):
        Graph.from_dataframe(frame.astype({"source": numbers}), *ends)
    assert len(Graph.from_dataframe(frame.astype(str), *ends)) == 3
    assert len(Graph.from_dataframe(frame, *ends, types=False)) == 4
    assert len(Graph.from_dataframe(frame.assign(source=[1, 3]), *ends)) == 4
