"""Files of attributes and of labels."""

import numpy as np
import pandas as pd
import pytest

from skgraphembed import Graph
from skgraphembed.io.node_files import read_labels, with_attribute_file

GRAPH = Graph.from_edges([(1, 2), (2, 3)])
NAN = np.nan


def attributes(saved, text, graph=GRAPH, **options):
    [block] = with_attribute_file(graph, saved(text, "a.csv"), **options).attributes
    return block.values


def one_column(*cells, sep=","):
    return f"id{sep}x\n" + "".join(f'{i}{sep}"{x}"\n' for i, x in enumerate(cells, 1))


@pytest.mark.parametrize(
    "text, options, numbers",
    [
        (one_column("31", "?", "45"), {}, [31, NAN, 45]),
        ("x,id\n45,3\n31,1\n20,2\n", {}, [31, 20, 45]),
        (one_column("$5400", "0", "-$2.50"), {}, [5400, 0, -2.5]),
        (one_column("$5,400", "", "$12"), {"decimal": "."}, [5400, NAN, 12]),
        (one_column("5,5 €", "n/a", "12 €", sep=";"), {}, [5.5, NAN, 12]),
        (one_column("1.234", "12", "7", sep=";"), {"decimal": ","}, [1234, 12, 7]),
        (one_column("54%", "7.5%", "100%"), {}, [54, 7.5, 100]),
        (one_column("1970-01-02", "", "1970-01-21"), {}, [1, NAN, 20]),
        (one_column("2.1.1970", "21.1.1970", "NA"), {}, [1, 20, NAN]),
        (one_column("Jan 2, 1970", "Jan 21, 1970", ""), {}, [1, 20, NAN]),
        (one_column("02/01/1970", "03/01/1970", ""), {"dayfirst": True}, [1, 2, NAN]),
        (one_column("0.1, 0.9", "", "[2 1e-1]"), {}, [[0.1, 0.9], [NAN] * 2, [2, 0.1]]),
    ],
)
def test_cells_become_numbers(saved, text, options, numbers):
    values = attributes(saved, text, **options).squeeze(axis=1)
    assert np.array_equal(values, numbers, equal_nan=True)


@pytest.mark.parametrize(
    "text, cause",
    [
        (one_column("31", "old", "45"), "line 3.*categories="),
        (one_column("$5", "€7", "$9"), "line 3"),
        (one_column("0.5", "54%", "0.7"), "line 2"),
        (one_column("1.234", "12", "7", sep=";"), "decimal="),
        (one_column("02/01/1970", "03/01/1970", ""), "dayfirst="),
        (one_column("1970-01-02", "1970-01-03", "soon"), "line 4"),
        (one_column("[1, 2]", "[1, 2, 3]", "[3, 4]"), "'x'"),
        ("rank,userid,age\n1,3,50\n2,1,30\n3,2,40\n", "'rank'.*'userid'.*id_column="),
        ("id,user\n1,3\n2,1\n3,2\n", "id_column="),
        ("id,x\n7,1\n8,1\n", "id_column="),
        ("id,x\n1,1\nabout 3,1\n", "'about 3'"),
        ("height,weight\n1.71,60.5\n1.85,80.5\n", "id_column="),
        ("id,x\n1,5\n2,6\nSource: a survey\n", "line 4"),
        ("id\n1\n2\n", "a.csv"),
    ],
)
def test_what_is_in_doubt_is_asked(saved, text, cause):
    with pytest.raises(ValueError, match=cause):
        attributes(saved, text)


@pytest.mark.parametrize(
    "cells, options",
    [
        (["48009", "48009-1234", "01234"], {"categories": ["x"]}),
        (["48009", "SW1A", "01234"], {"categories": ["x"]}),
        (["7", "07", "7.0"], {"categories": ["X"]}),
    ],
)
def test_codes_stay_as_written(saved, cells, options):
    column = attributes(saved, one_column(*cells), **options)["x"]
    assert (column.dtype, column.tolist()) == ("category", cells)


def test_double_colons_separate_cells_of_text(saved):
    text = "1::Heat, The (1995)::Action|Crime::7\n3::Up: A Tale::Comedy::9\n"
    assert attributes(saved, text, drop_columns=["3"]).to_numpy().tolist() == [
        ["Heat, The (1995)", "Action|Crime"],
        ["Up: A Tale", "Comedy"],
    ]


@pytest.mark.parametrize(
    "suffix, module", [("xlsx", "openpyxl"), ("parquet", "pyarrow")]
)
def test_a_workbook_or_parquet_file_gives_what_its_frame_gives(
    tmp_path, suffix, module
):
    pytest.importorskip(module)
    frame = pd.DataFrame(
        {
            "name": ["Cy", "Ann", "Bo"],
            "node": [3, 1, 2],
            "joined": pd.to_datetime(["2024-03-01", None, "2024-01-02"]),
            "share": [0.5, 1.234, NAN],
            "town": ["Oslo", None, "New York"],
        }
    )
    path = tmp_path / f"a.{suffix}"
    (frame.to_excel if suffix == "xlsx" else frame.to_parquet)(path, index=False)
    read = with_attribute_file(GRAPH, path, id_column="node", drop_columns=["name"])
    expected = GRAPH.with_attributes(frame.drop(columns="name"), ids="node")
    pd.testing.assert_frame_equal(*(g.attributes[0].values for g in (read, expected)))


@pytest.mark.parametrize(
    "edges, text, labels",
    [
        ([(1, 2)], "2 0\n1 7\n2 7\n", [(2, 0), (1, 7), (2, 7)]),
        ([(1, 2)], "node,label\n2,None\n1,1.50\n", [(2, "None"), (1, "1.50")]),
        ([(1, 2)], 'id,label\n2,"a\nb"\n1,c\n', [(2, "a\nb"), (1, "c")]),
        ([("a", "b")], "b,red\na,blue\n", [("b", "red"), ("a", "blue")]),
        ([("1", "2")], "id,label\n2,\n1,3\n", [("1", 3)]),
    ],
)
def test_labels_are_read_as_written(saved, edges, text, labels):
    known = read_labels(Graph.from_edges(edges), saved(text, "l.csv"))
    assert list(known.items()) == labels


def test_a_word_for_missing_is_an_unknown_label(saved):
    with pytest.warns(UserWarning, match="NA"):
        known = read_labels(GRAPH, saved("id,label\n1,4\n2,NA\n3,5\n", "l.csv"))
    assert known.to_dict() == {1: 4, 3: 5}


def test_labels_of_one_type_get_its_ids(saved):
    shop = Graph.from_edges([(1, 1), (2, 1)], types=("user", "item"))
    frame = read_labels(shop, saved("user_id,label\n2,a\n", "l.csv"))
    assert frame.index.tolist() == [("user", 2)]
