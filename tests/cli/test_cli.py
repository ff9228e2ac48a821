import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from skgraphembed import (
    AttributeEmbedding,
    LinkRecommender,
    Metapath2Vec,
    Node2Vec,
    ProNE,
    read_edgelist,
    read_vectors,
)
from skgraphembed.cli import main
from tests.helpers import tables_only


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(nx.barbell_graph(5, 0), "edges.csv", delimiter=",", data=False)
    Path("names.csv").write_text("Payer,Payee\nNew York,Oslo\n")
    Path("odd.csv").write_text("from,to,weight\n sep=1,2,x=y\n")
    # Users 0 to 3 buy items 0 to 3, and users 4 to 7 items 4 to 7, but for their own.
    pairs = [(u, i) for u in range(8) for i in range(8) if u // 4 == i // 4 and u != i]
    rows = "".join(f"{user},{item}\n" for user, item in pairs)
    Path("bought.csv").write_text("user id,item\n" + rows)


def run(line):
    return main(["embed", *line.split()])


@tables_only
def test_every_method_writes_what_python_gives(method):
    assert run(f"edges.csv -o v.txt --method {method.__name__} --n-components 4") == 0
    expected = method(n_components=4).fit_transform(read_edgelist("edges.csv"))
    assert np.array_equal(read_vectors("v.txt").transform(range(10)), expected)


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_is_plain_text_off_a_terminal(terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert run("edges.csv -o v.txt") == 0
    shown = capsys.readouterr()
    assert {"10", "v.txt"} <= set(shown.err.splitlines()[-1].split())
    assert shown.err.replace("\n", "").isprintable() != terminal
    assert not shown.out


def test_help_describes_the_options_of_the_method(method, capsys):
    with pytest.raises(SystemExit, match="0"):
        run(f"--method {method.__name__} --help")
    shown = capsys.readouterr().out
    for name in method().get_params().keys() - {"graph", "handle_unknown", "verbose"}:
        assert f"--{name.replace('_', '-')} X" in shown
    assert ("--q X" in shown) == ("q" in method().get_params())


def test_options_arrive(capsys):
    options = "--q 0.5 --normalize false --n-jobs 1 --directed --source 1 --quiet"
    assert run(f"edges.csv -o v.csv {options}") == 0
    graph = read_edgelist("edges.csv", directed=True, source=1)
    expected = Node2Vec(q=0.5, normalize=False).fit_transform(graph)
    assert np.array_equal(read_vectors("v.csv").embedding_, expected)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("output", ["v.txt", "v.csv"])
def test_typed_graphs(output):
    assert run(f"bought.csv -o {output} --types user item --method prone") == 0
    graph = read_edgelist("bought.csv", types=("user", "item"))
    expected = ProNE().fit_transform(graph)
    assert np.array_equal(read_vectors(output).transform(graph.nodes), expected)


@pytest.mark.parametrize(
    "line", ["g.adjlist", "g.MAT", "g.txt --format adjlist", "g.graphml"]
)
def test_other_formats(line):
    nx.write_graphml(nx.star_graph(2), "g.graphml")
    for name in ("g.adjlist", "g.txt"):
        Path(name).write_text("0 1 2\n")
    savemat("g.MAT", {"A": [[0, 1, 1], [1, 0, 0], [1, 0, 0]]}, appendmat=False)
    assert run(f"{line} -o v.txt --method prone") == 0
    assert read_vectors("v.txt").nodes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("edges.csv", "-o/--output"),
        ("edges.csv -o v.txt --method word2vec", "word2vec"),
        ("edges.csv -o v.txt --method prone --q 2", "--q"),
        ("edges.csv -o v.txt --format adjlist --no-weight", "--weight"),
        ("edges.csv -o v.txt --encoding nope", "nope"),
        ("edges.csv -o ./edges.csv", "./edges.csv"),
        ("edges.csv -o missing/v.txt", "missing/v.txt"),
        ("edges.csv -o .", " .:"),
        ("edges.csv -o v.npy", ".npy"),
        ("missing.csv -o v.txt", "missing.csv"),
        ("names.csv -o v.txt", "--no-header"),
        ("names.csv -o v.txt --header", ".csv"),
        ("edges.csv -o v.txt --id-column 0", "--id-column"),
        ("bought.csv -o v.txt --types user", "--types"),
        ("edges.csv -o v.txt --method attributeembedding", "--attributes"),
        ("edges.csv -o v.txt --method prone --attributes odd.csv", "--method"),
        ("edges.csv -o odd.csv --attributes odd.csv", "error: odd.csv "),
        ("edges.csv -o v.txt --attributes names.csv", "--id-column"),
        ("odd.csv -o v.txt", "(' sep=1,2,x=y')"),
    ],
)
def test_a_mistake_is_one_line_before_any_fit(line, message, capsys, monkeypatch):
    monkeypatch.setattr(Node2Vec, "fit", lambda *_: pytest.fail("fitted"))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(line) in (1, 2)
    [error] = capsys.readouterr().err.splitlines()
    assert message in error
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "text",
    [
        "id,age,city\n{0},1.5,Oslo\n{1},,NA\n{2},3,Oslo\n",
        "People\n\nage;city;Node;\n1,5;Oslo;{0};\n;;;\nn/a;NA;{1};\n3;Oslo;{2};\n",
        ",user_id,age,city\n0,{0},1.5,Oslo\n1,{1},,NA\n2,{2},3.0,Oslo\n",
    ],
)
@pytest.mark.parametrize("ids", [[1, 0, 99], ["1", "0", "99"]])
def test_attributes_reach_their_nodes(text, ids):
    Path("people.csv").write_text(text.format(*ids))
    options = "--text-ids" * (ids[0] == "1")
    assert run(f"edges.csv -o v.csv --attributes people.csv {options}") == 0
    people = pd.DataFrame({"age": [1.5, None, 3], "city": ["Oslo", "NA", "Oslo"]}, ids)
    graph = read_edgelist("edges.csv", text_ids=bool(options)).with_attributes(people)
    expected = AttributeEmbedding().fit_transform(graph)
    assert np.array_equal(read_vectors("v.csv").embedding_, expected)


def test_a_question_names_the_options_of_the_shell(capsys):
    table = pd.read_csv("bought.csv").assign(note="\x1b[2J")
    table.to_csv("log.csv", index=False)
    assert run("log.csv -o v.csv") == 1
    question = capsys.readouterr().err
    assert "--types" in question and "--no-types" in question
    assert question.replace("\n", "").isprintable()


def test_attributes_of_each_type(capsys):
    Path("items.csv").write_text("itemId,price\n0,1.5\n5,9\n99,2\n")
    Path("people.csv").write_text("id,age\n0,31\n5,45\n77,20\n")
    line = "bought.csv -o v.csv --types user item --attributes items.csv --attributes"
    assert run(f"{line} people.csv") == 1
    assert "TYPE=" in capsys.readouterr().err
    assert run(f"{line} user=people.csv") == 0
    assert read_vectors("v.csv").nodes_[16:].tolist() == [("item", 99), ("user", 77)]


def test_metapaths_are_types_with_commas_between():
    line = "bought.csv -o v.csv --types user item --method metapath2vec --metapaths"
    assert run(f"{line} user,item,user") == 0
    graph = read_edgelist("bought.csv", types=("user", "item"))
    model = Metapath2Vec(metapaths=[("user", "item", "user")])
    assert np.array_equal(read_vectors("v.csv").embedding_, model.fit_transform(graph))
    assert run(f"{line} user,user") == 1


def test_a_scheduler_spreads_the_fit_from_parquet_to_parquet(capsys):
    distributed = pytest.importorskip("distributed")
    pd.read_csv("bought.csv").to_parquet("bought.parquet")
    with distributed.LocalCluster(1, processes=False, dashboard_address=None) as own:
        line = (
            f"bought.parquet -o v --types user item --scheduler {own.scheduler_address}"
        )
        for mistake in ("--method hope", "--sep ,"):
            assert run(f"{line} {mistake}") == 2
        assert run(f"{line} --method prone --n-components 4") == 0
        assert run(line) == 1
    assert "v" in capsys.readouterr().err.splitlines()[-1].split()
    vectors = pd.read_parquet("v").set_index(["type", "id"]).loc["user"]
    assert vectors.loc[0] @ vectors.loc[1] > vectors.loc[0] @ vectors.loc[5]


def recommend(line):
    return main(["recommend", *line.split()])


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ("", ["user", "item"]),
        ("--for item --n-jobs 1", ["item", "user"]),
        ("--method hope --n-components 4 --random-state 1", ["user", "item"]),
    ],
)
def test_each_user_is_suggested_the_item_that_their_group_bought(options, columns):
    assert recommend(f"bought.csv -o s.csv --types user item -k 1 {options}") == 0
    table = pd.read_csv("s.csv")
    assert table.columns.tolist() == [*columns, "rank", "score"]
    assert sorted(table.iloc[:, :3].to_numpy().tolist()) == [
        [n, n, 1] for n in range(8)
    ]


def test_suggestions_are_pythons_and_stay_text():
    network = nx.relabel_nodes(nx.karate_club_graph(), '=x,"{}"'.format)
    nx.to_pandas_edgelist(network).to_csv("club.csv", index=False)
    assert recommend("club.csv -o s.tsv.gz -k 3") == 0
    graph = read_edgelist("club.csv")
    expected = LinkRecommender().fit(graph).top_k(graph.nodes, 3, as_frame=True)
    table = pd.read_csv("s.tsv.gz", sep="\t")
    assert table.node.tolist() == ("'" + expected.source).tolist()
    assert table.suggestion.tolist() == ("'" + expected.target).tolist()
    assert np.allclose(table.score, expected.score, rtol=1e-5)


def test_with_times_and_repeats_each_user_gets_their_latest_habit():
    rows = [
        (f"u{user}", f"i{(user + day // 10) % 20}", f"{day + 1:02}/01/2024")
        for day in range(28)
        for user in range(40)
    ]
    pd.DataFrame(rows, columns=["user", "item", "day"]).to_csv("log.csv", index=False)
    assert recommend("log.csv -o s.csv --time day --dayfirst --repeats -k 1") == 0
    table = pd.read_csv("s.csv")
    assert table.item.tolist() == [f"i{(user + 2) % 20}" for user in range(40)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o s.txt", "s.txt"),
        ("-o edges.csv", "edges.csv"),
        ("-o s.csv -k 0", "-k"),
        ("-o s.csv --q 2", "--q"),
        ("-o s.csv --for user", "--types"),
    ],
)
def test_a_mistake_in_recommend_comes_before_the_fit(
    line, message, capsys, monkeypatch
):
    monkeypatch.setattr(LinkRecommender, "fit", lambda *_: pytest.fail("fitted"))
    assert recommend(f"edges.csv {line}") in (1, 2)
    assert message in capsys.readouterr().err


def classify(line):
    return main(["classify", "-o", "p.csv", *line.split()])


def test_classify_labels_every_node_and_prints_a_score(capsys):
    Path("known.csv").write_text("id,side\n0,=a\n1,=a\n1,=a\n2,\n8,b\n9,b\n77,b\n")
    assert classify("edges.csv --labels known.csv --quiet") == 0
    table = pd.read_csv("p.csv", index_col="node").sort_index()
    assert table.label.tolist() == ["'=a"] * 5 + ["b"] * 5
    assert table.known.dropna().to_dict() == {0: "'=a", 1: "'=a", 8: "b", 9: "b"}
    assert table.probability.between(0.5, 1).all()
    shown = capsys.readouterr()
    assert shown.out.split()[2].startswith("1.000")
    assert "[77]" in shown.err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Oslo,big\nNew York,Big", "'Big'"),
        ("oslo,small\nNew York,big", "'oslo'"),
        ("Oslo,big\nNew York,big", "known.csv"),
    ],
)
def test_classify_refuses_labels_that_would_mislead(rows, message, capsys):
    Path("known.csv").write_text(f"id,size\n{rows}\n")
    assert classify("names.csv --header --labels known.csv") == 1
    assert message in capsys.readouterr().err


def test_classify_several_labels_for_the_nodes_of_one_type(capsys):
    Path("known.csv").write_text(
        "id,tag\n0,1\n0,2\n1,2\n1,1\n2,1\n2,2\n5,3\n6,3\n7,3\n"
    )
    line = "bought.csv --types user item --labels"
    assert classify(f"{line} known.csv") == 1
    assert "TYPE=" in capsys.readouterr().err
    assert classify(f"{line} item=known.csv") == 0
    labels = pd.read_csv("p.csv").groupby("node").label.agg(list)
    assert labels.tolist() == [[1, 2]] * 4 + [[3]] * 4
    assert "Micro-F1" in capsys.readouterr().out


def test_classify_uses_attributes_but_never_the_labels_among_them(capsys):
    rng = np.random.default_rng(0)
    nx.write_edgelist(nx.gnm_random_graph(80, 300, 0), "g.txt", data=False)
    people = pd.DataFrame({"id": range(80), "age": rng.choice([20, 60], 80)})
    people = people.assign(old=people.age > 40, luck=rng.choice(["x", "y"], 80))
    for name in ("people.csv", "copy.csv"):
        people.to_csv(name, index=False)
    line = "g.txt --attributes people.csv --labels"
    for label, low, high in [("old", 0.95, 1), ("luck", 0, 0.7)]:
        assert classify(f"{line} people.csv --label-column {label}") == 0
        assert low <= float(capsys.readouterr().out.split()[2]) <= high
    assert classify(f"{line} copy.csv") == 1
    assert "--label-column" in capsys.readouterr().err
    assert classify(f"{line} copy.csv --label-column luck") == 1
    assert "--drop-columns luck" in capsys.readouterr().err


def test_ctrl_c_is_one_line(capsys, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Node2Vec, "fit", interrupt)
    assert run("edges.csv -o v.txt --quiet") == 130
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not Path("v.txt").exists()


def test_the_module_runs_without_extras_and_imports_gensim_only_to_train():
    script = """
import runpy, sys
sys.modules.update(dict.fromkeys(["openpyxl", "matplotlib", "pooch", "gensim"]))
runpy.run_module("skgraphembed", run_name="__main__")
"""
    line = "embed names.csv --header -o v.csv --method prone"
    subprocess.run([sys.executable, "-c", script, *line.split()], check=True)
    assert read_vectors("v.csv").nodes_.tolist() == ["New York", "Oslo"]
