import bz2
import csv
import gzip
import io
import lzma
import random
import re
import zipfile
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from skgraphembed import Graph, read_edgelist
from skgraphembed._utils import memory as limits

CLEAN = "source,target,weight\nAnn,Bob,1.5\nBob,José Ruiz,2\nJosé Ruiz,Ann,1200.25\n"
ARCS = {("Ann", "Bob"): 1.5, ("Bob", "José Ruiz"): 2, ("José Ruiz", "Ann"): 1200.25}
BODY = CLEAN.partition("\n")[2]
PATH = {(1, 2): 1, (2, 3): 1}
MANY = "".join(f"{i},{i + 1}\n" for i in range(1500))


@pytest.fixture
def read(saved):
    """Read text as weights by arc."""

    def read(text, directed=True, **options):
        graph = read_edgelist(saved(text), directed=directed, **options)
        nodes = graph.nodes.tolist()
        entries = graph.adjacency.todok().items()
        return {(nodes[u], nodes[v]): weight for (u, v), weight in entries}

    return read


def with_cells(change):
    return "\n".join(",".join(change(line.split(","))) for line in CLEAN.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        BODY,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "::"),
        CLEAN.replace("1200.25", '"1,200.25"'),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Who paid whom in May\n\n" + CLEAN,
        "Payments,,\nExported by,Ann\n,,\n" + CLEAN,
        "Who paid whom\nPayer,Payee,Weight\n" + BODY,
        "FROM ,To Node,Edge_Weight\n" + BODY,
        "# a note, with commas, too\n% another\n" + CLEAN + "# the end\n",
        "#source,target,weight\n" + BODY,
        with_cells(reversed),
        with_cells(lambda cells: ["", *cells]),
        with_cells(lambda cells: [*cells, '"a, note\non two lines"']),
        with_cells(lambda cells: [f' "{cell}"' for cell in cells]),
        BODY.replace("José Ruiz", '"José Ruiz"').replace(",", "  "),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_graph(read, text):
    assert read(text) == ARCS


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n2,3",
        "1, 2\n2, 3\n",
        " 1  2 \n2\t3\n",
        "id_1,id_2\n1,2\n2,3\n",
        "1::2\n2::3\n",
        "".join(f"{n:.18e} {n + 1:.18e}\n" for n in (1, 2)),
        "1.0,2.0\n2.0,3.0\n",
        "source,target\n1,2.0\n2,3.0\n",
        "Links, May\nsource,target\n1,2\n2,3\n",
        'source,target,attributes\n1,2,"{""weight"": 1}"\n2,3,{}\n',
        "My own small graph\n1 2\n2 3\n",
        "#untidy comment\n#7 8\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n",
        "# target source\n2 1\n3 2\n",
        "Links\n# target,source\n2,1\n3,2\n",
        ",source,target\n0,1,2\n1,2,3\n",
        "id,from,to,timestamp\n8,1,2,1700000000\n9,2,3,1700000001\n",
        "protein1,protein2,source\n1,2,lab\n2,3,web\n",
        "%MatrixMarket matrix coordinate pattern symmetric\n1 2\n2 3\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n2 3 1\n",
    ],
)
def test_integer_ids(read, text):
    assert read(text) == PATH


@pytest.mark.parametrize(
    ("text", "arcs"),
    [
        ("007,7\n7,NA\n", [("007", "7"), ("7", "NA")]),
        ("+7,7\n-0,0\n", [("+7", "7"), ("-0", "0")]),
        ("-7,7\n", [(-7, 7)]),
        ("1.1,1.10\n", [("1.1", "1.10")]),
        (f"from to w\n{2**53} {2**53 + 1} 1.0\n", [(2**53, 2**53 + 1)]),
        (f"1,{2**64}\n", [(1, 2**64)]),
        ('"Lee, Ann",Bob\nBob,"5"" disk"\n', [("Lee, Ann", "Bob"), ("Bob", '5" disk')]),
        ("Lee, A;Ray, B\nRay, B;C\n", [("Lee, A", "Ray, B"), ("Ray, B", "C")]),
        ("C#,F#\nF#,à\n", [("C#", "F#"), ("F#", "à")]),
        ("source,a\na,target\n", [("source", "a"), ("a", "target")]),
        ("from,to,weight\nto,from,1\n", [("to", "from")]),
        ("from,to,1\nto,b,1\n", [("from", "to"), ("to", "b")]),
        ('from\tto\n"Blue" in June\tb\n', [('"Blue" in June', "b")]),
        (
            "Toy Story::7\nHeat::8\n7::8\n",
            [("Toy Story", "7"), ("Heat", "8"), ("7", "8")],
        ),
        ("a ;\n; ,\n, a\n", [("a", ";"), (";", ","), (",", "a")]),
    ],
)
def test_ids_are_neither_merged_nor_altered(read, text, arcs):
    sep = " " if text.startswith("a ;") else None
    assert read(text, sep=sep) == dict.fromkeys(arcs, 1)


@pytest.mark.parametrize("last", ["007", "x", "a" * 40, "a" * 200])
def test_an_odd_id_far_down_the_file_is_kept(read, last):
    arcs = read(f"{MANY}7,{last}\n")
    assert len(arcs) == 1501
    assert ("7", last) in arcs


def test_a_first_row_that_recurs_only_far_down_is_an_edge(read):
    assert ("x", "y") in read(f"x,y\n{MANY}y,5\n")


@pytest.mark.parametrize(
    ("text", "message", "answer", "arcs"),
    [
        ("Payer,Payee\na,b\n", "header=True", {"header": True}, {("a", "b"): 1}),
        ("Payer,Payee\n1,2\n2,3\n", "types=False", {"types": False}, PATH),
        ("from,to\nto,be\n", "header=", {"header": True}, {("to", "be"): 1}),
        ("2\n1 2\n2 3\n", "skip_lines=1", {"skip_lines": 1}, PATH),
        ("2\n1,2\n2,3\n", "skip_lines=1", {"skip_lines": 1}, PATH),
        (
            "x::a b\nb x::a\n",
            "sep=",
            {"sep": " "},
            {("x::a", "b"): 1, ("b", "x::a"): 1},
        ),
        ("a,b|c\nb|c,a\n", "sep=", {"sep": ","}, {("a", "b|c"): 1, ("b|c", "a"): 1}),
        ("a b\nb a\n# a\n", "comments=", {"comments": True}, None),
        ("1 2 1,5\n2 3 1.5\n", "decimal=", {"weight": False}, PATH),
        ("0,1\na,b\n", "header=True", {"header": True}, {("a", "b"): 1}),
        ("x,y,2024\na,b,5\n", "header=", {"weight": "2024"}, {("a", "b"): 5}),
        ("a,b\n", "header=False", {"header": False}, {("a", "b"): 1}),
        ("1 2 1700000000\n2 3 1700000009\n", "time=", {"weight": False}, PATH),
        ("1 2 weight=5\n2 3 weight=2\n", "weight=False", {"weight": False}, PATH),
        ("1 1 2019\n", "weight=", {"weight": 2}, {(1, 1): 2019}),
        ("1 2 5 9\n", "source=", {"weight": 3, "time": 2}, {(1, 2): 9}),
        ("from,to,Sum\n1,2,5\n", "weight=", {"weight": "sum"}, {(1, 2): 5}),
        ("from;to;w\n1;1;1,200\n", "decimal=", {"decimal": "."}, {(1, 1): 1200}),
        ("from;to;w\n1;1;1.200\n", "decimal=", {"decimal": ","}, {(1, 1): 1200}),
        ("1,2\n2,NA\n", "line 2", {"text_ids": True}, {("1", "2"): 1, ("2", "NA"): 1}),
        ("from,to\n#a,b\n", "comments=", {"comments": False}, {("#a", "b"): 1}),
        ("1,2\n#a,3\n2,3\n", "line 2", {"comments": True}, PATH),
        ("a is b\nb is a\n", "target=", {"source": 0, "target": 2}, None),
        ("0.5 1 2\n", "source=", {"weight": 0}, {(1, 2): 0.5}),
        ("id,a,b\n7,1,2\n8,2,3\n", "source=", {"source": "A", "target": "b"}, PATH),
        ("5,6\nfrom,to\n1,2\n2,3\n", "skip_lines=1", {"skip_lines": 1}, PATH),
        ("1,2\n2,3\n".encode("utf-16"), "encoding=", {"encoding": "utf-16"}, PATH),
    ],
)
def test_an_ambiguous_file_asks_and_an_option_answers(
    read, text, message, answer, arcs
):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert read(text, **answer) == (arcs or {("a", "b"): 1, ("b", "a"): 1})


@pytest.mark.parametrize(
    "bad",
    [
        *["4", "4,5", "4,,1", "4,5,1,9", "4,5,", "4,5,x", "4,5,-1", "4,5,inf"],
        *['4,"5,1', "#DIV/0!,5,1", "4.0,5,1", "Total,5,1", "from,to,weight"],
    ],
)
@pytest.mark.parametrize("above", [2, 1200])
def test_a_bad_line_is_an_error_with_its_number(read, bad, above):
    text = "# note\nfrom,to,weight\n\n" + "1,2,1\n" * above + f"{bad}\n2,3,1\n"
    with pytest.raises(ValueError, match=f"line {above + 4} "):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "1\n1,2\n2,3\n",
        "1:2\n2:3\n",
        "a\na,b\nb,c\n",
        "Ann,Bob\n1,2,3\n2,3,4\n3,1,2\n",
        "x y\na b 1\nb c 2\n",
        "New York Oslo\na b\nb c\n",
        '"a,b\nc",d\nd,e\ne,f\n',
        "%%MatrixMarket\n3 3 5\n1 2 1\n",
    ],
)
def test_a_bad_first_line_is_not_dropped_as_a_title(read, text):
    with pytest.raises(ValueError, match=r"line [12] "):
        read(text)


@pytest.mark.parametrize("text", ["", "\n\n", "# note\n", "source,target\n"])
def test_a_file_without_edges_is_refused(read, text):
    with pytest.raises(ValueError):
        read(text)


def test_edges_listed_both_ways_count_once_and_other_repeats_add_up(read):
    both_ways = {(1, 2): 3, (2, 1): 3, (2, 2): 1}
    assert read("1 2 3\n2 1 3\n2 2 1\n", directed=False) == both_ways
    assert read("1 2 1\n2 1 2\n2 2 1\n", directed=False) == both_ways


def test_decimal_commas_between_spaces(read):
    assert read("0 1 0,25\n0 2 0,75\n") == {(0, 1): 0.25, (0, 2): 0.75}


def test_ids_that_look_alike_stay_apart_with_a_warning(read):
    with pytest.warns(UserWarning, match="'Bob' and 'bob'"):
        assert len(read("from,to\nAnn,Bob\nAnn,bob\n")) == 2


def test_what_networkx_writes(tmp_path):
    club = nx.karate_club_graph()
    club.add_edge(0, 99, colour="dark red")
    nx.write_edgelist(club, tmp_path / "club.txt")
    graph = read_edgelist(tmp_path / "club.txt")
    expected = nx.to_numpy_array(club, graph.nodes.tolist())
    assert np.array_equal(graph.adjacency.toarray(), expected)


@pytest.mark.parametrize("seed", range(30))
def test_random_tables_come_back(saved, seed):
    rng = np.random.default_rng(seed)
    letters = list('ab1 ,;"é中' if seed % 2 else "ab1 é中")
    names = [
        "n" + "".join(rng.choice(letters, rng.integers(20))) + "." for _ in range(30)
    ]
    edges, weights = rng.choice(names, (80, 2)).tolist(), rng.random(80).tolist()
    writer = csv.writer(text := io.StringIO(), delimiter=",;\t"[seed % 3])
    writer.writerows([*edge, w] for edge, w in zip(edges, weights, strict=True))
    graph = read_edgelist(saved(text.getvalue()))
    expected = Graph.from_edges(edges, weights)
    assert graph.nodes.tolist() == expected.nodes.tolist()
    assert np.allclose(graph.adjacency.toarray(), expected.adjacency.toarray())


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("edges.csv", content)
        archive.writestr("__MACOSX/._edges.csv", b"\0")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "compress"),
    {
        "GZ": gzip.compress,
        "bz2": bz2.compress,
        "xz": lzma.compress,
        "zip": zipped,
    }.items(),
)
def test_compressed_files_whole_and_cut(saved, suffix, compress):
    packed = compress(MANY.encode())
    assert read_edgelist(saved(packed, f"e.csv.{suffix}")).n_edges == 1500
    with pytest.raises((EOFError, zipfile.BadZipFile)):
        read_edgelist(saved(packed[:-40], f"e.csv.{suffix}"))


def test_a_file_too_large_for_memory_is_refused(saved, monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 1000)
    with pytest.raises(ValueError, match="file.txt.*GB"):
        read_edgelist(saved(MANY))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": 0}, r"header.*\b0\b"),
        ({"weight": True}, "weight.*True"),
        ({"sep": "tab"}, "sep.*'tab'"),
        ({"source": "payer"}, "'payer'"),
        ({"weight": 7}, r"\b7\b.*weight"),
        ({"source": 1, "target": 1}, "source.*target"),
    ],
)
def test_bad_options(saved, options, message):
    with pytest.raises(ValueError, match=message):
        read_edgelist(saved(CLEAN), **options)


def test_users_and_items_are_asked_about_and_kept_apart(saved):
    path = saved("userId,movieId,rating\n1,1,4\n1,2,3\n2,1,5\n2,3,2\n")
    with pytest.raises(ValueError, match="types="):
        read_edgelist(path)
    graph = read_edgelist(path, types=("user", "movie"))
    assert (graph.n_nodes, graph.n_edges, graph.adjacency.sum()) == (5, 4, 28)


def test_columns_named_as_the_types_are_the_ends_and_have_ids_of_their_own(read):
    arcs = read("item,day,user_id\n7,Mon,007\n8,Tue,Ann\n", types=("user", "item"))
    assert list(arcs) == [
        (("user", "007"), ("item", 7)),
        (("user", "Ann"), ("item", 8)),
    ]


def test_a_rating_of_zero_is_not_dropped_unasked(read):
    with pytest.raises(ValueError, match="weight="):
        read("user,book,rating\na,b,0\na,c,5\n")


@pytest.mark.parametrize(
    ("text", "message", "answer", "n_edges"),
    [
        ("cat,dog\nsun,moon\nfrom,to\nto,be\nbe,or\n", "header=", {"header": False}, 5),
        (
            "source,target,weight\nplay,##ing,3\n##ing,the,2\n",
            "comments=",
            {"comments": False},
            2,
        ),
        ("a b 3\nb c 1\n% of 2\n", "comments=", {"comments": False}, 3),
        ("source,target\n#1,#2\n3,4\n", "comments=", {"comments": False}, 2),
        ("who,whom\nsun,moon\nfrom,to\nto,be\n", "header=", {"header": True}, 3),
        ("NA,x\n1,2\n", "header=", {"header": False}, 2),
    ],
)
def test_no_line_that_could_be_an_edge_is_skipped(read, text, message, answer, n_edges):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert len(read(text, **answer)) == n_edges


@pytest.mark.parametrize("weight", [None, False])
@pytest.mark.parametrize(
    "text",
    [
        "00410 _part_of 00733\n00512 _part_of 00733\n",
        "410 _part_of 733\n512 _part_of 733\n",
        "00410 1 00733\n00512 1 00733\n",
        "10 0 12\n11 0 10\n12 0 11\n",
        "10 0 12\n11 0 12\n",
        "Oslo in Norway\nRome in Italy\n",
    ],
)
def test_the_relation_of_a_triple_is_not_taken_for_a_node(read, text, weight):
    with pytest.raises(ValueError, match="source= and target="):
        read(text, weight=weight)


@pytest.mark.parametrize("names", ["head,relation,tail", "subject,predicate,object"])
def test_named_triples_run_from_head_to_tail(read, names):
    arcs = read(f"{names}\n10,0,12\n11,0,12\n", weight=False)
    assert arcs == {(10, 12): 1, (11, 12): 1}


def test_a_header_in_a_comment_as_string_writes_it(read):
    text = "#node1\tnode2\tnode1_id\tnode2_id\tfusion\tcombined_score\n"
    text += "TP53\tMDM2\t9606.E1\t9606.E2\t0\t0.9\n"
    assert read(text, weight="combined_score") == {("TP53", "MDM2"): 0.9}
    assert read(text, weight=False) == {("TP53", "MDM2"): 1}


@pytest.mark.parametrize(
    ("attributes", "weight"),
    [
        ('{"weight": 30}', None),
        ('{ "weight": 30 }', None),
        ("{'kind': {'weight': 1}, 'Weight': np.float64(30.0)}", None),
        ("{'weight': 1, 'count': 30}", "count"),
    ],
)
def test_weights_among_attributes(read, attributes, weight):
    assert read(f"1 2 {attributes}\n2 3 {{}}\n", weight=weight) == {
        (1, 2): 30,
        (2, 3): 1,
    }


def test_a_stray_quote_in_an_unused_column_swallows_no_edges(read):
    with pytest.raises(ValueError, match="line 1502 "):
        read("from,to,note\n" + "1,2,x\n" * 1500 + '2,3,"x\n3,4,y\n4,5,"z"\n')


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_excel_and_parquet_obey_the_same_rules(tmp_path, suffix):
    pytest.importorskip("openpyxl" if suffix == "xlsx" else "pyarrow")
    path = tmp_path / f"edges.{suffix}"

    def read(columns, **options):
        frame = pd.DataFrame(columns)
        frame.to_excel(path, startrow=2) if suffix == "xlsx" else frame.to_parquet(path)
        return read_edgelist(path, directed=True, **options)

    graph = read({"Weight": [0.5, 2], "To": ["NA", "7"], "From": ["007", "NA"]})
    assert graph.nodes.tolist() == ["007", "NA", "7"]
    assert graph.adjacency.data.tolist() == [0.5, 2]
    bought = {"user": [1.0, 2.0], "item": [1, 3]}
    with pytest.raises(ValueError, match="types="):
        read(bought)
    assert str(read(bought, types=False).nodes.tolist()) == "[1, 2, 3]"
    assert read(bought, types=("user", "item")).n_nodes == 4
    with pytest.raises(ValueError, match=r"line 5 |\b(nan|None)\b"):
        read({"source": ["a", None], "target": ["b", "a"]})


def test_a_workbook_of_several_sheets_asks_which(tmp_path):
    pytest.importorskip("openpyxl")
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for name, end in [("May", 2), ("June", 3)]:
            pd.DataFrame({"from": [1], "to": [end]}).to_excel(book, sheet_name=name)
    with pytest.raises(ValueError, match="'May', 'June'.*sheet="):
        read_edgelist(path)
    assert read_edgelist(path, sheet="June").nodes.tolist() == [1, 3]


AWKWARD = ["NA", "007", "7", "#tag", "%x", "##ing", "from", "to", "null", "1.0", "é中"]
AWKWARD += ['5"', "it's", '"q"', "a b", "a,b", "a;b", "-1", "Total", "#", "x" * 30]


@pytest.mark.filterwarnings("ignore:The ids")
def test_random_graphs_in_random_layouts_read_back_exactly_or_ask(read):
    rng, n_read = random.Random(0), 0
    for _ in range(400):
        pool = rng.choice([AWKWARD, AWKWARD, [str(i) for i in range(30)], [*"abcdefg"]])
        ids = rng.sample(pool, rng.randint(4, 7))
        pairs = rng.sample(list(permutations(ids, 2)), rng.randint(3, 12))
        weighted, sep = rng.random() < 0.5, rng.choice(",;\t| ")
        arcs = {pair: rng.choice([1, 2.5, 30]) if weighted else 1 for pair in pairs}
        rows = [[*pair, weight][: 2 + weighted] for pair, weight in arcs.items()]
        if rng.random() < 0.5:
            names = rng.choice([["source", "target"], ["From", "To"], ["who", "whom"]])
            rows.insert(0, [*names, "weight"][: 2 + weighted])
            if rng.random() < 0.3:
                rows[:0] = [["Links"], []]
        elif {*pairs[0]} == {"from", "to"}:
            continue  # the very bytes of a file with a header
        rows.insert(rng.randrange(len(rows)), [])
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
        csv.writer(text := io.StringIO(), delimiter=sep, quoting=quoting).writerows(
            rows
        )
        try:
            found = read(text.getvalue())
        except ValueError as error:
            assert re.search(r"\w=", str(error)), text.getvalue()
            continue
        n_read += 1
        assert {(str(u), str(v)): w for (u, v), w in found.items()} == arcs, (
            text.getvalue()
        )
    assert n_read > 260


@pytest.mark.parametrize(
    ("names", "options"),
    [
        ("Order,Customer,Product,Qty", {"weight": "Qty"}),
        ("InvoiceNo,Customer,Product,Qty", {"weight": False, "types": ("a", "b")}),
        ("shop,buyer_id,item_id,weight", {}),
        ("user,user_no,item,weight", {"types": ("item", "buyer")}),
    ],
)
def test_the_first_columns_are_not_the_ends_if_a_later_one_holds_ids(
    read, names, options
):
    text = f"{names}\n100,1,7,1\n100,1,8,2\n101,2,7,1\n"
    with pytest.raises(ValueError, match="source= and target="):
        read(text, **options)
    assert len(read(text, source=1, target=2, weight=3)) == 3


@pytest.mark.parametrize("start", [0, 1_700_000_000])
def test_row_numbers_or_times_before_the_ends_are_no_nodes(read, start):
    rows = np.random.default_rng(0).integers(1, 20, (50, 2))
    with pytest.raises(ValueError, match="source= and target="):
        read("".join(f"{start + i},{u},{v}\n" for i, (u, v) in enumerate(rows)))


def test_a_comment_that_names_ids_between_spaces_is_a_header(read):
    with pytest.raises(ValueError, match="types="):
        read("# userId movieId\n1 1\n1 2\n")
    assert read("# karate club\n1 2\n2 3\n") == PATH


@pytest.mark.parametrize("name", ["weight", "amount"])
@pytest.mark.parametrize("meta", ["{}", '"{""shop"": 1}"'])
def test_a_last_column_of_json_does_not_replace_the_weights(read, name, meta):
    text = f"source,target,{name},meta\na,b,3,{meta}\n"
    for weight in [name, 2, None][: 2 + (name == "weight")]:
        assert read(text, weight=weight) == {("a", "b"): 3}


def test_a_row_that_names_the_types_is_the_header(read):
    text = "Sales\nProduct,Day,Customer\nTea,Mon,Ann\n"
    arcs = read(text, types=("customer", "product"))
    assert list(arcs) == [(("customer", "Ann"), ("product", "Tea"))]


@pytest.mark.parametrize("first_id", [0, 1])
@pytest.mark.parametrize("sizes, row", [("6 5", "{} {}"), ("6,6,5", "{},{},2")])
def test_a_first_line_of_sizes_is_not_taken_for_an_edge(read, sizes, row, first_id):
    chain = [(u, u + 1) for u in reversed(range(first_id, first_id + 5))]
    lines = [sizes, *(row.format(*edge) for edge in chain)]
    with pytest.raises(ValueError, match=r"header=False.*lines=1"):
        read("\n".join(lines))
    assert list(read("\n".join(lines), skip_lines=1)) == chain
    assert len(read("\n".join(lines), header=False)) == 6
    assert len(read("\n".join(lines[:-1]))) == 5  # it no longer counts the rows


@pytest.mark.parametrize("barcode", ["5.01E+12", "5,01E+12", "5E+12"])
def test_ids_that_a_spreadsheet_rounded_do_not_merge_in_silence(read, barcode):
    text = f"from;to\nAnn;{barcode}\nBob;{barcode}\n"
    with pytest.raises(ValueError, match=r"line 2.*text_ids=True"):
        read(text)
    assert list(read(text, text_ids=True)) == [("Ann", barcode), ("Bob", barcode)]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"1,2\n"),
        zipped("1,2\n"),
        "1,2," * 30_000,
        "x" * 200_000 + ",2",
        '*Vertices 2\n1 "Ann"\n2 "Bo"\n*Arcs\n1 2 1\n',
        ",a,b\na,0,1\nb,1,0\n",
        "graph [\n node [ id 1 ]\n]",
        "digraph G {\n a -> b\n}",
    ],
    ids=range(8),
)
def test_what_is_no_edge_list_is_refused(read, content):
    with pytest.raises(ValueError):
        read(content)


def test_an_archive_of_numpy_is_refused_as_no_text(tmp_path):
    np.savez(tmp_path / "edges.npz", edges=[[1, 2]])
    with pytest.raises(ValueError, match="encoding="):
        read_edgelist(tmp_path / "edges.npz")


def test_an_empty_column_is_not_asked_about(read):
    assert read("Source,Target,Label\n1,2,\n2,3,\n") == PATH


def test_a_column_of_kinds_does_not_undo_a_declared_direction(saved):
    assert read_edgelist(
        saved("# Directed graph\nsource,target,type\n1,2,pal\n")
    ).directed


def test_a_short_row_between_spaces_is_an_error(read):
    with pytest.raises(ValueError, match="line 3 "):
        read("source target weight year\n1 2 5 2021\n3 9 2022\n2 3 1 2020\n")


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("5 9 0\n7 2 3\n9 7 1\n2 5 0\n", "relation="),
        ("target,weight,date\na,1,2024-01-01\nb,2,2024-01-02\n", "source="),
        (",u,i,ts,label,idx\n0,1,9,0.0,0,1\n1,2,9,36.0,0,2\n", "source="),
        ("source,target,weight\na,b,0\nb,c,0\n", "weight="),
    ],
)
def test_columns_that_follow_no_convention_are_asked_about(read, text, option):
    with pytest.raises(ValueError, match=option):
        read(text)


@pytest.mark.parametrize(
    "days",
    [("2024-01-31", "2024-02-01"), ("20240131", "20240201"), ("31.1.2024", "1.2.2024")],
)
def test_dates_are_read_or_give_their_line(saved, days):
    text = "from,to,day\na,b,{}\n\nb,c,{}\n".format(*days)
    times = read_edgelist(saved(text), time="day").edges["time"]
    assert times.tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]
    with pytest.raises(ValueError, match="line 5 "):
        read_edgelist(saved(text + "c,d,\n"), time="day")


def test_a_column_that_only_later_parquet_files_have_is_not_ignored(tmp_path):
    edges = pd.DataFrame({"source": [1, 2], "target": [2, 3], "weight": [1.0, 5.0]})
    edges[:1].drop(columns="weight").to_parquet(tmp_path / "0.parquet", index=False)
    edges[1:].to_parquet(tmp_path / "000001_0", index=False)
    with pytest.raises(ValueError, match="(?i)weight"):
        read_edgelist(tmp_path)
    assert read_edgelist(tmp_path, weight=False).n_edges == 2


def test_rows_keep_their_order_and_lines_across_arrow_s_blocks(saved):
    name = "n" * 90
    rows = "".join(f"{name}{i},{name}{i + 1},1\n" for i in range(50_000))
    graph = read_edgelist(saved("from,to,weight\n" + rows), directed=True)
    assert graph.nodes.tolist() == [f"{name}{i}" for i in range(50_001)]
    assert np.array_equal(graph.adjacency.indices, np.arange(1, 50_001))
    with pytest.raises(ValueError, match="line 50002 "):
        read_edgelist(saved("from,to,weight\n" + rows + "a,b,x\n"))


@pytest.mark.parametrize("sep", [":", "¦", ";;"])
def test_any_separator_can_be_given(read, sep):
    assert read(CLEAN.replace(",", sep), sep=sep) == ARCS
