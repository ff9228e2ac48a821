"""A column's role is told, follows a standard, or is asked for, in every form."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from skgraphembed import Graph, read_edgelist, read_graph
from skgraphembed.graph import as_edges, as_graph, as_table, pair_columns, settle_roles
from skgraphembed.graph.roles import Question

SHOP = ("user", "item")
NAMES = [("source", "target"), ("From", "To"), ("src_id", "dst_id"), ("who", "whom")]


def rows_of(graph):
    return sorted(map(tuple, graph.edges.astype(object).to_numpy().tolist()))


def ends_of(graph):
    return [row[:2] for row in rows_of(graph)]


def copied(question, **names):
    """Run the call that a question ends with."""
    call = str(question).splitlines()[-1].strip()
    return eval(call, {"read_edgelist": read_edgelist, "Graph": Graph, **names})


@pytest.mark.parametrize(
    "text",
    [
        "item_id:token,user_id:token\n7,1\n",
        "item_id:token\tuser_id:token\trating:float\ttimestamp:float\n7\t1\t1\t9\n",
        "film,userId\n7,1\n",
        "bought_item,day,active_user\n7,Mon,1\n",
        "product,customer\n7,1\n",
        "userId,item_price,movieId,timestamp\n1,low,7,9\n",
    ],
)
def test_columns_whose_names_contain_the_types_are_the_ends(saved, text):
    graph = read_edgelist(saved(text), types=SHOP)
    assert ends_of(graph) == [(("user", 1), ("item", 7))]


def test_ends_that_share_an_id_only_far_down_do_not_ask(saved):
    text = "".join(f"a{i // 2} b{i} 2\n" for i in range(1500)) + "b0 c 1\n"
    assert read_edgelist(saved(text)).n_edges == 1501


def test_ids_that_contain_the_types_are_no_header(saved):
    graph = read_edgelist(saved("user_1,item_7\nuser_1,item_8\n"), types=SHOP)
    assert graph.n_edges == 2


@pytest.mark.parametrize(
    "end, edge", [("Tag", (("Person", 1), ("Tag", 1))), ("Person", (1, 1))]
)
def test_neo4j_names_its_ends_and_their_id_spaces(saved, end, edge):
    text = f"creationDate:LONG|:START_ID(Person)|:END_ID({end})\n1262304000000|1|1\n"
    assert ends_of(read_edgelist(saved(text))) == [edge]


@pytest.mark.parametrize(
    "options", [{}, {"weight": "Quantity"}, {"types": ("customer", "product")}]
)
def test_an_empty_column_is_not_replaced_by_the_next(saved, options):
    text = "Customer,Product,Quantity,Date\nAnn,,1,2024-01-05\nBo,,2,2024-01-06\n"
    with pytest.raises(ValueError, match="id is missing in column 'Product'"):
        try:
            read_edgelist(saved(text), **options)
        except Question as question:
            copied(question)


@pytest.mark.parametrize(
    "text, asked",
    [
        ("3 7 0\n3 9 2500\n4 7 5000\n7 9 7500\n", "weight or a time"),
        ("3 7 0\n3 9 25\n7 9 50\n", "weight or a time"),
        ("1 2 1289241911.7\n2 3 1289241941.5\n", "weight or a time"),
        ("1700000000 1 2\n1700000005 2 3\n", "ends of an edge"),
        ("1 1 2\n2 2 3\n3 3 1\n4 1 3\n5 3 2\n", "ends of an edge"),
        ("alice knows 5\nbob knows 7\n", "ends of an edge"),
        ("emp,dept,valid_from,valid_to\na,x,1,2\n", "ends of an edge"),
        ("user,tea,milk,jam\nann,0,1,2\nbo,1,0,0\n", "is this a matrix"),
        ("user,1,2,3\n1,0,1,2\n2,1,0,0\n", "is this a matrix"),
        (",tea,milk\nann,0,1\nbo,1,0\n", "is this a matrix"),
        ("name,a,b\na,0,1\nb,1,0\n", "is a matrix"),
        ('"from" "to"\n"1" 5 7\n"2" 7 9\n', "names 2 columns, but the rows have 3"),
        ('"V1" "V2"\n"1" 1 2\n"2" 2 3\n', "names 2 columns, but the rows have 3"),
        ("".join(f"{i} {i % 4} {50 + i % 3}\n" for i in range(20)), "ends of an edge"),
        ("1,,2024-01-05\n2,,2024-01-06\n", "ends of an edge"),
        ("node,node1,node2\nx,0,1\ny,1,0\n", "is this a matrix"),
        ("Payer,Payee\n5,7,1\n7,9,2\n", "names 2 columns, but the rows have 3"),
        ('<a> <p> <b> .\n<a> <name> "Ann Lee"@en .\n', "N-Triples.*line 2.*literal"),
    ],
)
def test_what_could_be_misread_asks(saved, text, asked):
    with pytest.raises(ValueError, match=asked):
        read_edgelist(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "a b 0.5\n",
        "Karate club\n1 2 0.5\n",
        "from_user,to_user,channel\n1,2,web\n",
        "follower,followee,date\n1,2,2024-01-05\n",
        ",u,v\n0,1,2\n",
        ",0,1\n0,5,7\n",
        "follower,followee\nann,bo\n",
        "user_id,friend_id\n1,1\n",
        "Payer,Payee,weight,date\nann,bo,2,2024-01-05\n",
        'source,target,note\na,b,"first\n# second"\n# a comment\n',
    ],
)
def test_ordinary_files_do_not_ask(saved, text):
    assert read_edgelist(saved(text)).n_edges == 1


def test_types_in_the_plural_find_their_columns(saved):
    graph = read_edgelist(saved("ItemID,UserID\n7,1\n"), types=("users", "items"))
    assert ends_of(graph) == [(("users", 1), ("items", 7))]


def test_a_trait_of_a_type_is_not_its_id(saved):
    with pytest.raises(Question, match="ends of an edge"):
        read_edgelist(saved("user_id,item_price,asin\n1,5,B0\n"), types=SHOP)


def test_text_above_dates_is_a_header(saved):
    path = saved("Payer,Payee,Date\nann,bo,2024-01-05\n")
    assert ends_of(read_edgelist(path)) == [("ann", "bo")]


def test_times_that_repeat_are_told_from_sorted_sources(saved):
    rows = np.random.default_rng(0).integers(1, 60, (300, 3))
    rows[:, 0].sort()
    text = pd.DataFrame(rows).to_csv(header=False, index=False)
    assert read_edgelist(saved(text), directed=True).adjacency.sum() == rows[:, 2].sum()
    text = pd.DataFrame(rows * [10, 1, 1]).to_csv(header=False, index=False)
    with pytest.raises(Question, match="source=1, target=2, weight=False"):
        read_edgelist(saved(text))


def test_ratings_that_look_like_the_first_users_are_not_guessed_to_be_ends(saved):
    rows = (f"{1 + i // 9}::{500 + i}::{1 + i % 5}::{10**9 + i}\n" for i in range(45))
    with pytest.raises(Question, match="source=0, target=1, weight=2, time=3"):
        read_edgelist(saved("".join(rows)))


@pytest.mark.parametrize("build", [Graph.from_edges, Graph.from_dataframe])
def test_the_call_for_a_frame_runs(build):
    frame = pd.DataFrame({"user": [1, 2], "item": [1, 3]})
    with pytest.raises(Question) as error:
        build(frame)
    assert copied(error.value, frame=frame, edges=frame).n_nodes == 4


def test_one_question_covers_ends_weight_and_types_and_its_call_runs(saved):
    path = saved("1::1::5::980000000\n1::2::3::980000100\n2::1::4::980000200\n")
    with pytest.raises(Question, match=r"(?s)ends.*weight.*types=.*1, 1, 5, 98") as e:
        read_edgelist(path, directed=True)
    graph = copied(pickle.loads(pickle.dumps(e.value)))
    assert rows_of(graph)[0] == (("user", 1), ("item", 1), 5, 980000000)
    assert graph.directed
    with pytest.raises(Question, match="types="):
        read_edgelist(path, weight=2)


@pytest.mark.parametrize("names", ["head,relation,tail", "subject,predicate,object"])
def test_triples_keep_their_relations(saved, names):
    path = saved(f"{names}\nann,likes,bo\nann,hates,bo\n")
    for graph in read_edgelist(path), as_graph(pd.read_csv(path)), as_graph(path):
        assert graph.relations == ("likes", "hates")
    assert read_edgelist(path, relation=False).relations == ("edge",)


@pytest.mark.parametrize("stray", ["Likes", "likes.", ""])
def test_a_stray_spelling_of_a_relation_is_refused(saved, stray):
    with pytest.raises(ValueError, match="line 3.*relation"):
        read_edgelist(saved(f"head,relation,tail\na,likes,b\nb,{stray},c\n"))


def test_n_triples_between_nodes(saved):
    graph = read_graph(saved("<a> <p> <b> .\n_:c <q> <b> .\n"))
    assert rows_of(graph) == [("<a>", "<b>", 1, "<p>"), ("_:c", "<b>", 1, "<q>")]


def test_day_and_month_are_asked_about(saved):
    path = saved("from,to,day\na,b,01/02/2024\nb,c,03/02/2024\n")
    with pytest.raises(ValueError, match="dayfirst=True"):
        read_edgelist(path, time="day")
    times = read_edgelist(path, time="day", dayfirst=True).edges.time
    assert times.dt.month.tolist() == [2, 2]


@pytest.mark.parametrize(
    "last",
    ["2024-03-02", "2024-03-02 10:00Z", "2024-03-02 10:00:00.123456789+01:00"],
)
def test_another_form_of_date_far_down_is_read_whole(saved, last):
    text = "from,to,t\n" + "1,2,2024-03-01 08:00:00\n" * 1100 + f"2,3,{last}\n"
    times = read_edgelist(saved(text), time="t").edges.time
    assert times.iloc[0].hour == 8
    assert times.iloc[-1] == pd.Timestamp(last)


@pytest.mark.parametrize("last", ["12", "", "2024-13-01", "soon"])
def test_a_bad_date_far_down_is_an_error(saved, last):
    text = "from,to,t\n" + "1,2,2024-03-01\n" * 1100 + f"2,3,{last}\n"
    with pytest.raises(ValueError, match="missing|cannot be read"):
        read_edgelist(saved(text), time="t")


def test_years_of_two_digits_are_read_and_dates_without_a_year_are_not():
    pairs = [(1, 2), (2, 3)]
    graph = Graph.from_edges(pairs, time=["12/1/10 8:26", "12/13/10 18:00"])
    assert graph.edges.time[0] == pd.Timestamp("2010-12-01 08:26")
    for times in ["10:00", "11:00"], ["May", "June"]:
        with pytest.raises(ValueError, match="whole dates"):
            Graph.from_edges(pairs, time=times)


def test_a_reply_is_no_second_listing_of_its_message(saved):
    for later, weight in [(5, 1), (6, 2)]:
        graph = read_edgelist(saved(f"from,to,t\na,b,5\nb,a,{later}\n"), time="t")
        assert graph.adjacency[0, 1] == graph.edges.weight.sum() == weight


def test_later_tables_are_matched_by_name():
    first = pd.DataFrame({"follower": [1, 2], "followee": [2, 3], "t": [5, 6]})
    graph = Graph.from_dataframe(first, directed=True, time="t")
    graph = pickle.loads(pickle.dumps(graph))
    for later in (
        first.iloc[:, ::-1],
        first.iloc[:, [1, 0]].rename(columns=str.title),
        first.iloc[:, [1, 0]].set_axis(["followee", "fan"], axis=1),
    ):
        assert [ids.tolist() for ids in pair_columns(later, graph.index)] == [
            [1, 2],
            [2, 3],
        ]
        assert ends_of(as_edges(later, graph)) == [(1, 2), (2, 3)]
    assert rows_of(as_edges(first.iloc[:, ::-1], graph)) == rows_of(graph)


def test_positions_hold_for_later_arrays_only_if_they_have_those_columns():
    roles = settle_roles(as_table([(0.5, 7, 8)]), source=1, target=2, weight=0)
    for later in map(as_table, [[(0.5, 7, 8)], [(7, 8)]]):
        assert np.ravel(roles.matched(later).ends(later)).tolist() == [7, 8]


def test_named_columns_that_share_no_id_are_two_sides():
    graph = as_graph(pd.DataFrame({"user": ["ann", "bo"], "item": ["tea", "tea"]}))
    assert graph.nodes.tolist() == ["ann", "tea", "bo"]
    assert graph.types.tolist() == ["user", "item", "user"]
    later = as_edges(pd.DataFrame({"item": ["jam"], "user": ["cy"]}), graph)
    assert dict(zip(later.nodes, later.types, strict=True)) == {
        "cy": "user",
        "jam": "item",
    }


def test_a_later_number_on_the_other_side_asks():
    graph = as_graph(pd.DataFrame({"user": [1, 2], "item": [7, 8]}))
    with pytest.raises(ValueError, match="id 7 was in the column 'item'.*types="):
        as_edges(pd.DataFrame({"user": [7], "item": [8]}), graph)


def test_options_mean_the_same_for_every_kind_of_input():
    counted = nx.Graph([(1, 2, {"count": 3})])
    assert rows_of(as_graph(counted, weight="count")) == [(1, 2, 3)]
    array = np.array([[2, 1, 0.5]])
    assert rows_of(Graph.from_dataframe(array, 1, 0, 2, True)) == [(1, 2, 0.5)]
    assert Graph.from_dataframe(array, 1, 0).nodes.dtype == np.int64
    frame = pd.DataFrame({"source": [1], "target": [2], "weight": [3]})
    assert rows_of(Graph.from_dataframe(frame, weight=False)) == [(1, 2, 1)]


@pytest.mark.parametrize("name", ["user", "Unnamed: 0", "customer"])
def test_a_matrix_with_its_ids_in_a_column_asks(name):
    frame = pd.DataFrame({name: [7, 9], 1: [0, 1], 2: [1, 1]})
    with pytest.raises(ValueError, match="set_index"):
        Graph.from_biadjacency(frame, types=SHOP)
    assert Graph.from_biadjacency(frame.set_index(name), types=SHOP).n_edges == 3


@pytest.mark.parametrize("name, ids", [("user", [7, 9]), ("reader", [3, 1, 2])])
def test_a_first_column_of_ids_is_no_item_whatever_the_types(name, ids):
    with pytest.raises(ValueError, match=f"set_index\\('{name}'"):
        Graph.from_biadjacency(pd.DataFrame({name: ids, "tea": 1, "jam": 0}))


def test_text_for_a_number_is_refused_wherever_ids_meet():
    numbers, texts = Graph.from_edges([(5, 6)]), Graph.from_edges([("5", "x")])
    typed = Graph.from_edges([(5, 6)], types=SHOP)
    for call in (
        lambda: numbers.index.find(["5"]),
        lambda: texts.index.find([5.0]),
        lambda: typed.index.find([("item", "6")]),
        lambda: Graph.join([numbers, texts]),
        lambda: Graph.from_edges([(5, 6)], labels={"5": "C"}),
    ):
        with pytest.raises(ValueError, match="one is text"):
            call()
    assert typed.index.find([("item", "5")]).tolist() == [-1]


def test_a_series_is_read_by_its_index():
    labels = pd.Series(["C", "O", "N"])
    assert Graph.from_edges([(2, 0), (0, 1)], labels=labels).labels.tolist() == [*"NCO"]
    with pytest.raises(ValueError, match="read by id"):
        Graph.from_edges([(1, 2), (2, 3)], labels=labels)


def test_a_null_in_an_arrow_dictionary_is_no_id():
    pa = pytest.importorskip("pyarrow")
    ids = pa.array(["a", None, "b"]).dictionary_encode()
    table = pa.table({"source": ids, "target": ["b", "c", "c"]})
    for build in as_graph, Graph.from_edges, lambda t: Graph(np.eye(3), t["source"]):
        with pytest.raises(ValueError, match="missing"):
            build(table)


def test_a_parquet_folder(tmp_path):
    pytest.importorskip("pyarrow")
    for part in (1, 2):
        rows = pd.DataFrame({"src": [part], "dst": [part + 1]})
        rows.to_parquet(tmp_path / f"part-{part}.snappy.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert ends_of(read_graph(tmp_path)) == [(1, 2), (2, 3)]


@pytest.mark.parametrize("seed", range(6))
def test_one_table_in_many_forms_gives_one_graph_or_a_question(tmp_path, seed):
    pa = pytest.importorskip("pyarrow")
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
        except Question:
            continue
        n_read += 1
        assert rows_of(graph) == rows_of(expected), (form, list(table), told)
    assert n_read >= 15
