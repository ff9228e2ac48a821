import os
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from skgraphembed import (
    Node2Vec,
    PrecomputedEmbedding,
    ProNE,
    read_vectors,
    to_dataframe,
    to_keyed_vectors,
    write_vectors,
)
from tests.helpers import planted_blocks

INTEGERS = [7, -3, 2**53, 2**53 + 1]
WORDS = [
    "a,b",
    "é",
    "007",
    "7",
    "NA",
    "#tag",
    '"q',
    "=1+1",
    "'=x",
    "'t",
    "-x",
    ",",
    ";",
]


DIGITS = ["10", "-2"]
TYPED = [("user", 5), ("item", "5"), ("user", -1), ("item", "=a,b"), ("zip", "10")]


def stored(ids, width=3):
    table = np.random.default_rng(0).normal(size=(len(ids), width))
    return PrecomputedEmbedding(vectors=(ids, table)).fit()


def assert_same(first, second):
    assert first.nodes_.tolist() == second.nodes_.tolist()
    assert np.array_equal(first.embedding_, second.embedding_)


@pytest.mark.parametrize(
    "ids", [INTEGERS, WORDS, DIGITS, TYPED, [2**70, -1], ["a", "Total"], ["1", "NA"]]
)
@pytest.mark.parametrize("name", ["v.txt", "v.CSV", "v.tsv", "v.emb.gz", "v.csv.xz"])
@pytest.mark.parametrize("width", [1, 3])
def test_files_give_back_the_same_ids_and_bytes(tmp_path, ids, name, width):
    write_vectors(original := stored(ids, width), tmp_path / name)
    assert_same(read_vectors(tmp_path / name), original)


def test_gensim_reads_our_file_and_we_read_its(tmp_path):
    write_vectors(stored(DIGITS), path := tmp_path / "ours.txt")
    assert KeyedVectors.load_word2vec_format(path).index_to_key == DIGITS
    write_vectors(original := stored(WORDS), tmp_path / "ours.txt")
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "ours.txt")
    assert theirs.index_to_key == WORDS
    assert np.array_equal(theirs.vectors, original.embedding_)
    for header in (True, False):
        theirs.save_word2vec_format(str(tmp_path / "theirs.txt"), write_header=header)
        assert_same(read_vectors(tmp_path / "theirs.txt"), original)


def test_tables_hold_spaces_and_no_formulas(tmp_path):
    ids = ["New  York", "a\tb", "=cmd()", "@ann", "+1", "-2"]
    write_vectors(original := stored(ids), path := tmp_path / "v.csv")
    assert_same(read_vectors(path), original)
    assert pd.read_csv(path)["id"].tolist()[2:] == ["'=cmd()", "'@ann", "'+1", "-2"]


def test_a_table_from_pandas(tmp_path):
    original = stored(INTEGERS)
    frame = pd.DataFrame(original.embedding_, INTEGERS)
    frame.to_csv(path := tmp_path / "v.csv", sep=";")
    assert_same(read_vectors(path), original)
    assert read_vectors(path, text_ids=True).nodes_[0] == "7"
    frame.to_csv(path, index=False)
    with pytest.raises(ValueError, match="id_column="):
        read_vectors(path)


@pytest.mark.parametrize(
    "ids", [["New York"], [""], ["a\nb"], ["\ud800"], [1, "1"], [(0, 1)], [0.5]]
)
def test_ids_that_cannot_come_back_are_refused_before_writing(tmp_path, ids):
    named = re.escape(repr(ids[0])) if isinstance(ids[0], str) else "to_dataframe"
    with pytest.raises(ValueError, match=named):
        write_vectors(stored(ids), tmp_path / "v.txt")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_keeps_the_old_file(saved, monkeypatch):
    def full_disk(_):
        raise OSError("No space left")

    path = saved("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_vectors(stored(INTEGERS), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_a_write_keeps_links_and_permissions(saved):
    (path := saved("old")).chmod(0o600)
    (link := path.with_name("link.txt")).symlink_to(path)
    write_vectors(stored(INTEGERS), link)
    assert path.read_text().startswith("4 3\n")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 2\na 1 2\nb 3 4\n", r"\b2\b.*\b3\b"),
        ("2 2\na 1 2\n\nb 3\n", "line 4"),
        ("a 1 2\na 3 4\n", "'a'"),
        ("a 1 2\nb nan 4\n", "'b'"),
        ("", "file.txt.*sep="),
        pytest.param("a 1 2 " * 10_000, "line 1", id="one line"),
        (b"1 2\nann " + np.array([0.3, 0.7], "f4").tobytes(), "encoding="),
    ],
)
def test_bad_files(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_vectors(saved(text))


@pytest.mark.parametrize(
    ("export", "ids"),
    [
        (to_keyed_vectors, INTEGERS),
        (to_keyed_vectors, WORDS),
        (to_keyed_vectors, TYPED),
        (to_dataframe, TYPED),
        (to_dataframe, INTEGERS),
        (to_dataframe, [(0, 1), (1, 0)]),
        (to_dataframe, [1, "1", 2.5]),
    ],
)
def test_objects_give_back_the_same_ids_and_are_copies(export, ids):
    exported = export(original := stored(ids))
    assert_same(PrecomputedEmbedding(vectors=exported).fit(), original)
    table = getattr(exported, "vectors", exported)
    assert not np.shares_memory(table, original.embedding_)


def test_only_a_fitted_embedder_is_exported():
    with pytest.raises(NotFittedError):
        to_dataframe(Node2Vec())
    with pytest.raises(TypeError, match=r"pipeline\[0\]"):
        to_dataframe(make_pipeline(stored(INTEGERS)))


def test_stored_vectors_serve_a_pipeline_and_an_alignment(tmp_path):
    matrix, blocks = planted_blocks()
    write_vectors(ProNE(n_components=8).fit(matrix), tmp_path / "v.txt")
    old = pickle.loads(pickle.dumps(read_vectors(tmp_path / "v.txt")))
    nodes, model = np.arange(200), make_pipeline(old, LogisticRegression())
    assert cross_val_score(model, nodes, blocks).mean() > 0.9
    new = Node2Vec(n_components=8).fit(matrix).align_to(old)
    assert model.fit(nodes, blocks)[1].score(new.embedding_, blocks) > 0.9


def test_clones_share_the_table_unless_it_could_change(saved):
    loaded = read_vectors(saved("a 1 2\n"))
    assert np.shares_memory(
        *(m._result.features for m in (clone(loaded).fit(), loaded))
    )
    table = np.ones((1, 2), np.float32)
    fitted = PrecomputedEmbedding(vectors=(["a"], table)).fit()
    assert clone(fitted).vectors[1] is table
    table[:] = 0
    assert fitted.transform(["a"]).tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ("vectors.txt", "read_vectors"),
        ({"a": [1], "b": [1, 2]}, None),
        ((["a"], np.ones((2, 2))), r"\(2, 2\)"),
        (pd.DataFrame({"id": [5], "x": [0.5]}), "set_index"),
        (pd.DataFrame({"node_id": [1.0, 0.0], "x": [0.5, 1]}), "set_index"),
        (pd.DataFrame({"paper": [1, 0], "x": [0.5, 1]}), "set_index"),
    ],
)
def test_bad_vectors(vectors, message):
    with pytest.raises((TypeError, ValueError), match=message):
        PrecomputedEmbedding(vectors=vectors).fit()


@pytest.mark.parametrize("ids", [INTEGERS, WORDS, DIGITS, TYPED])
def test_parquet_gives_back_the_same_ids_and_bytes(tmp_path, ids):
    pytest.importorskip("pyarrow")
    write_vectors(original := stored(ids), path := tmp_path / "v.parquet")
    assert_same(read_vectors(path), original)
    if ids is not TYPED:
        pd.DataFrame(original.embedding_, ids, [*"abc"]).to_parquet(path)
        assert_same(read_vectors(path), original)


@pytest.mark.parametrize(
    "text",
    [
        ",node_id,a,b\n0,2,0.5,0.25\n1,0,1.5,2\n",
        "a,b,userId\n0.5,0.25,2\n1.5,2,0\n",
        "Vectors of May\n\nid;v0;v1;\n2;0,5;0,25;\n;;;\n0;1,500;2;\n",
        "paper\tx\ty\n2.0\t0.5\t0.25\n0.0\t1.5\t2\n",
        ",0,1\n2,0.5,0.25\n0,1.5,2.0\n",
        "paper,0,1\n2,0.5,0.25\n0,1.5,2.0\n",
        "row,0,1,node\n0,0.5,0.25,2\n1,1.5,2.0,0\n",
        "2,0.5,0.25\n0,1.5,2\n",
    ],
)
def test_each_node_of_a_table_gets_its_own_vector(saved, text):
    loaded = read_vectors(saved(text, "v.csv"))
    assert loaded.transform([2, 0]).tolist() == [[0.5, 0.25], [1.5, 2]]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (",paper,a\n0,2,2.0\n1,0,1.5\n", {"id_column": "paper"}),
        ("id;a\n2;2\n0;1.500\n", {"decimal": "."}),
    ],
)
def test_an_ambiguous_table_asks(saved, text, answer):
    with pytest.raises(ValueError, match=f"{next(iter(answer))}="):
        read_vectors(path := saved(text, "v.csv"))
    assert read_vectors(path, **answer).transform([2, 0]).tolist() == [[2], [1.5]]


@pytest.mark.parametrize("ids", [("1", "2"), ("Ann", "Bo")])
def test_a_row_of_totals_is_no_node(saved, ids):
    with pytest.raises(ValueError, match="line 4.*text_ids"):
        read_vectors(saved("id,a\n{},1\n{},2\nTotal,3\n".format(*ids), "v.csv"))


def test_a_row_that_counts_from_zero_may_be_a_header_or_a_node(saved):
    with pytest.raises(ValueError, match="id_column="):
        read_vectors(path := saved("Ann,0,1\nBo,0.5,0.5\n", "v.csv"))
    assert read_vectors(path, id_column=0).nodes_.tolist() == ["Ann", "Bo"]
    assert read_vectors(path, id_column="Ann").nodes_.tolist() == ["Bo"]


def test_numpy_integers_are_exported(tmp_path):
    write_vectors(stored(list(np.array([3, 1], np.uint32))), tmp_path / "v.txt")
    assert read_vectors(tmp_path / "v.txt").nodes_.tolist() == [3, 1]


def test_typed_vectors_are_found_by_the_name_of_a_column():
    model = pickle.loads(pickle.dumps(stored(TYPED)))
    vectors = model.transform(pd.DataFrame({"user": [-1]}))
    assert np.array_equal(vectors, to_dataframe(model).loc["user"].loc[[-1]])


def test_keyed_vectors_take_an_integer_for_a_node(tmp_path):
    original = stored([2, 30, 0, 5])
    to_keyed_vectors(original).save(str(tmp_path / "v.kv"))
    vectors = KeyedVectors.load(str(tmp_path / "v.kv"))
    assert vectors.index_to_key == ["2", "30", "0", "5"]
    assert vectors.most_similar(2) == vectors.most_similar("2")
    assert np.array_equal(vectors[np.int64(0)], original.transform([0])[0])
    with pytest.raises(KeyError):
        vectors.most_similar(1)
    vectors.save_word2vec_format(str(tmp_path / "v.txt"))
    assert_same(read_vectors(tmp_path / "v.txt"), original)


def test_row_numbers_that_pandas_saved_twice_are_neither_ids_nor_vectors(saved):
    path = saved("Unnamed: 0.1,Unnamed: 0,user,a\n0,0,1,0.5\n1,1,0,0.25\n", "v.csv")
    with pytest.raises(ValueError, match="id_column="):
        read_vectors(path)
    assert read_vectors(path, id_column="user").transform([1]).tolist() == [[0.5]]


def test_a_last_row_of_means_is_no_node(saved):
    with pytest.raises(ValueError, match="line 4.*text_ids="):
        read_vectors(saved("id,a\nAnn,0.5\nBo,1.5\nAverage,1\n", "v.csv"))


@pytest.mark.parametrize("name", ["vectors", "vectors.parquet"])
def test_a_folder_of_parquet_files(tmp_path, name):
    pytest.importorskip("pyarrow")
    frame = to_dataframe(original := stored(DIGITS)).reset_index()
    (folder := tmp_path / name).mkdir()
    for row in range(2):
        frame[row : row + 1].to_parquet(folder / f"part.{row}.parquet", index=False)
    assert_same(read_vectors(folder), original)
