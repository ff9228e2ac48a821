"""A column's role is given, follows a convention, or is asked for."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from skgraphembed import Graph, read_edgelist
from skgraphembed._utils.errors import OptionError

SHOP = ("user", "item")
NAMES = [("source", "target"), ("From", "To"), ("src_id", "dst_id"), ("who", "whom")]


def rows_of(graph):
    return sorted(map(tuple, graph.edges.astype(object).to_numpy().tolist()))


def ends_of(graph):
    return [row[:2] for row in rows_of(graph)]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "edges.txt"
        path.write_text(text)
        return read_edgelist(path, **options)

    return read


@pytest.mark.parametrize(
    "names",
    [
        ["item_id:token", "user_id:token"],
        ["film", "userId"],
        ["product", "customer"],
        ["bought_item", "active_user", "day"],
        ["movieId", "userId", "item_price", "timestamp"],
    ],
)
def test_columns_that_are_named_as_the_types_are_the_ends(names):
    frame = pd.DataFrame([[7, 1, 5, 9][: len(names)]], columns=names)
    graph = Graph.from_dataframe(frame, types=SHOP)
    assert ends_of(graph) == [(("user", 1), ("item", 7))]


@pytest.mark.parametrize(
    "columns",
    [
        {"note": "x", "Target": 2, "Source": 1},
        {"ToNodeId": 2, "FromNodeId": 1},
        {"to_user": 2, "from_user": 1},
        {"target": 2, "other": 1},
        {"from_user": 1, "to_user": 2, "channel": "web"},
        {"node1": 1, "score": 9, "node2": 2},
        {"payer": 1, "payee": 2, "InvoiceDate": "2024-01-05"},
        {"Unnamed: 0": 0, "payer": 1, "payee": 2},
        {"candidate": 1, "employer": 2},
        {"source": "web", "item": 2, "user": 1},
        {"tail": 2, "relation": "likes", "head": 1},
    ],
)
def test_conventions_find_the_ends_and_their_order(columns):
    graph = Graph.from_dataframe(pd.DataFrame([columns]), directed=True)
    assert ends_of(graph) == [(1, 2)]


@pytest.mark.parametrize(
    "names",
    [
        "target,weight,date",
        "user,date",
        "Unnamed: 0,u,i,ts,label,idx",
        "emp,dept,valid_from,valid_to",
        "user,tea,milk",
        "from,src,to",
        "sender,receiver,source",
        "date,customer,amount",
    ],
)
def test_other_names_ask_and_show_the_table(names):
    columns = names.split(",")
    frame = pd.DataFrame([range(71, 71 + len(columns))], columns=columns)
    with pytest.raises(ValueError, match="(?s)source=.*target=.*71, 72"):
        Graph.from_dataframe(frame)


def test_a_trait_of_a_type_is_not_its_id():
    frame = pd.DataFrame({"user_id": [1], "item_price": [5], "asin": ["B0"]})
    with pytest.raises(ValueError, match="source="):
        Graph.from_dataframe(frame, types=SHOP)


def test_named_levels_of_an_index_are_columns():
    log = pd.DataFrame({"from": [*"aab"], "to": [*"bbc"], "day": [1, 2, 3]})
    pairs = log.groupby(["from", "to"]).agg(n=("day", "size"), last=("day", "max"))
    graph = Graph.from_dataframe(pairs, weight="n", directed=True)
    assert rows_of(graph) == [("a", "b", 2), ("b", "c", 1)]
    with pytest.raises(ValueError, match=r"\b0\b.*source"):
        Graph.from_dataframe(pairs, 0, 1)
    numbered = pd.DataFrame({"u": [1], "v": [2]}).rename_axis("edge")
    for build in Graph.from_dataframe, Graph.from_edges:
        assert ends_of(build(numbered)) == [(1, 2)]
    assert ends_of(Graph.from_dataframe(pairs)) == [("a", "b"), ("b", "c")]
    with pytest.raises(ValueError, match="from_dataframe"):
        Graph.from_edges(pairs)
    paid = pd.DataFrame({"payer": [1], "payee": [2]}).set_index("payer")
    assert ends_of(Graph.from_dataframe(paid, "payer", "payee", directed=True)) == [
        (1, 2)
    ]


def test_weights_that_leave_no_edge_are_refused(read):
    with pytest.raises(ValueError, match="weight=False"):
        read("u,v,label\n1,2,0\n2,3,0\n", weight="label")


@pytest.mark.parametrize(
    "text, option",
    [
        ("5 9 0\n7 5 3\n9 7 1\n", "weight="),
        ("3 7 2500\n3 9 2600\n7 9 7500\n", "time="),
        ("1 2 1289241911.7\n2 3 1289241941.5\n", "time="),
        ("ann bo knows\nbo cy likes\n", "relation="),
        ("1700000000 1 2\n1700000005 2 3\n", "source="),
        ("1 1 2\n2 2 3\n3 3 1\n4 1 3\n5 3 2\n", "source="),
        (
            "".join(f"{1 + i % 30} {1 + i % 2} {30 - i % 29}\n" for i in range(60)),
            "source=",
        ),
        ("1 7 5\n2 8 3\n1 8 4\n", "types="),
        ("1::1::5::980000000\n1::2::3::980000100\n", "types="),
        ("user,item,rating\nann,tea,0\nbo,tea,4\n", "weight="),
        ("from,to,amount\n1,2,3\n", "weight="),
    ],
)
def test_values_refuse_a_role(read, text, option):
    with pytest.raises(ValueError, match=option):
        read(text)


@pytest.mark.parametrize(
    "text, options, total",
    [
        ("a b 0.5\n", {}, 0.5),
        ("1 2 3\n2 3 4\n", {}, 7),
        ("1 7 5\n2 8 3\n", {"types": SHOP}, 8),
        ("1 2 0\n2 3 4\n", {"weight": 2}, 4),
        ("1 2 0\n2 3 4\n", {"weight": False}, 2),
        ("1 1 5 98\n1 2 3 99\n", {"time": 3, "types": SHOP}, 8),
        ("user,item,rating\nann,tea,4\n", {}, 4),
        ("from,to,order_id,year\n1,2,3,2024\n", {}, 1),
    ],
)
def test_weights_that_nothing_refuses_are_read(read, text, options, total):
    assert read(text, directed=True, **options).adjacency.sum() == total


def test_ends_that_share_an_id_only_far_down_do_not_ask():
    rows = [(f"a{i // 2}", f"b{i}", 2) for i in range(25_000)] + [("b0", "c", 1)]
    assert Graph.from_dataframe(rows).n_edges == 25_001


@pytest.mark.parametrize(
    "end, edge", [("Tag", (("Person", 1), ("Tag", 1))), ("Person", (1, 1))]
)
def test_neo4j_names_its_ends_and_their_id_spaces(read, end, edge):
    text = f"creationDate:LONG|:START_ID(Person)|:END_ID({end})\n1262304000000|1|1\n"
    assert ends_of(read(text)) == [edge]


@pytest.mark.parametrize("names", ["head,relation,tail", "subject,predicate,object"])
def test_triples_keep_their_relations(read, names):
    text = f"{names}\nann,likes,bo\nann,hates,bo\n"
    assert read(text).relations == ("likes", "hates")
    assert read(text, relation=False).relations == ("edge",)


def test_named_ends_that_share_numbers_ask_for_types():
    frame = pd.DataFrame({"user": [1, 2], "item": [1, 3]})
    for build in Graph.from_edges, Graph.from_dataframe:
        with pytest.raises(ValueError, match="types="):
            build(frame)
        assert build(frame, types=SHOP).n_nodes == 4
        assert build(frame, types=False).n_nodes == 3


def test_named_ends_that_share_no_id_are_two_sides():
    frame = pd.DataFrame({"user": ["ann", "bo"], "item": ["tea", "tea"]})
    graph = Graph.from_dataframe(frame)
    assert graph.nodes.tolist() == ["ann", "tea", "bo"]
    assert graph.types.tolist() == ["user", "item", "user"]


def test_columns_are_given_by_position():
    array = np.array([[2, 1, 0.5]])
    assert rows_of(Graph.from_dataframe(array, 1, 0, 2, True)) == [(1, 2, 0.5)]
    assert Graph.from_dataframe(array, 1, 0).nodes.dtype == np.int64


@pytest.mark.parametrize("name", ["user", "Unnamed: 0", "customer"])
def test_a_matrix_with_its_ids_in_a_column_asks(name):
    frame = pd.DataFrame({name: [7, 9], 1: [0, 1], 2: [1, 1]})
    with pytest.raises(ValueError, match="set_index"):
        Graph.from_biadjacency(frame, types=SHOP)
    assert Graph.from_biadjacency(frame.set_index(name), types=SHOP).n_edges == 3


def test_a_null_in_an_arrow_dictionary_is_no_id():
    ids = pa.array(["a", None, "b"]).dictionary_encode()
    table = pa.table({"source": ids, "target": ["b", "c", "c"]})
    for build in Graph.from_dataframe, Graph.from_edges:
        with pytest.raises(ValueError, match=r"\b(nan|None)\b"):
            build(table)


@pytest.mark.parametrize("seed", range(6))
def test_one_table_in_many_forms_gives_one_graph_or_a_question(tmp_path, seed):
    rng, n_rows, typed = np.random.default_rng(seed), 40, seed % 2
    ids = np.array([f"n{i}" for i in range(12)], object) if seed > 3 else np.arange(12)
    events = pd.DataFrame(
        {
            "source": rng.choice(ids, n_rows),
            "target": rng.choice(ids, n_rows),
            "weight": rng.choice([0.5, 2, 30], n_rows),
            "time": pd.to_datetime(1.7e9 + rng.integers(10**7, size=n_rows), unit="s"),
            "relation": rng.choice(["saw", "bought"], n_rows),
        }
    )
    common = {"directed": True, "types": SHOP if typed else None}
    n_read = 0
    for _ in range(25):
        roles = [role for at, role in enumerate(events) if at < 2 or rng.random() < 0.6]
        extra = {role: role for role in roles[2:]}
        expected = Graph.from_dataframe(events[roles], **extra, **common)
        names = dict(
            zip(
                events,
                [*NAMES[rng.integers(len(NAMES))], "Weight", "at", "how"],
                strict=True,
            )
        )
        order = list(rng.permutation(roles))
        form = rng.choice(["csv", "no header", "parquet", "pandas", "arrow"])
        if form == "no header" or names["source"] == "who":
            # Nothing but their order then tells the source from the target.
            order = [*roles[:2], *(role for role in order if role in extra)]
        table = events[order].rename(columns=names)
        told = {
            role: order.index(role) if form == "no header" else names[role]
            for role in roles
            if role in ("time", "relation") or rng.random() < 0.3
        }
        path = tmp_path / ("edges.parquet" if form == "parquet" else "edges.csv")
        if form == "parquet":
            table.to_parquet(path)
        else:
            sep = rng.choice([*",;\t|"])
            table.to_csv(
                path,
                sep=sep,
                header=form == "csv",
                index=form == "csv" and rng.random() < 0.3,
            )
        try:
            if form in ("pandas", "arrow"):
                frame = table if form == "pandas" else pa.table(table)
                graph = Graph.from_dataframe(frame, **told, **common)
            else:
                graph = read_edgelist(path, **told, **common)
        except OptionError:
            continue
        n_read += 1
        assert rows_of(graph) == rows_of(expected), (form, list(table), told)
    assert n_read >= 15


def test_a_measure_by_an_index_is_no_table_of_edges():
    orders = pd.DataFrame({"shop": list("ABA"), "city": list("xyz"), "amount": 3})
    with pytest.raises(ValueError, match="source="):
        Graph.from_dataframe(orders.groupby("shop")[["amount"]].sum())
    with pytest.raises(ValueError, match="source="):
        Graph.from_dataframe(orders.groupby(["shop", "city"]).size())
