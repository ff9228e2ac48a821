"""Files of vectors: word2vec's text format, and tables."""

import json
import re
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from .._utils.errors import OptionError, RowError
from ..graph.names import is_id_name
from .cells import matches, read_number_columns
from .delimited import DelimitedText
from .export import column_names, fitted_table
from .header import Header
from .keys import digit_types, exportable, from_keys, to_keys, with_text_ids
from .node_tables import NodeTable, read_node_table
from .table import WORKBOOKS, Table, is_parquet, parquet_dataset
from .text import PathLike, format_suffix, read_utf8
from .writing import SEPARATORS, replacing, spreadsheet_cells, write_lines

#: Ids that would not come back from a table of text, and from word2vec's format.
_is_no_cell = re.compile(r"\A\Z|\A\s|\s\Z|[\r\n\0\ud800-\udfff]").search
_is_no_word = re.compile(r"\A\Z|[\s\0\ud800-\udfff]").search
_OTHER_FORMATS = {".bin", ".json", ".kv", ".npy", ".npz", ".pkl", ".zip", *WORKBOOKS}
#: In Parquet all types share one column of ids, so a note says whose are strings.
_TEXT_TYPES = b"skgraphembed.text_types"


def write_vectors(embedder: Any, path: PathLike) -> None:
    """Write each node's id and vector to a file.

    The file appears whole or not at all, and ids that it cannot hold are refused first.

    Parameters
    ----------
    embedder : fitted node embedder
        Its ids, or those of each type, must be all strings or all integers.
    path : path
        A name that ends in .csv, .tsv or .parquet gives a table. Any other gives
        word2vec's text format, in which ids cannot hold spaces. Add .gz, .bz2 or .xz
        to compress text. A `DaskEmbedding` writes a folder of Parquet files.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from skgraphembed import Graph, Node2Vec, read_vectors, write_vectors
    >>> model = Node2Vec().fit(Graph.from_edges([("New York", "Oslo")]))
    >>> with TemporaryDirectory() as folder:
    ...     write_vectors(model, f"{folder}/vectors.csv")
    ...     read_vectors(f"{folder}/vectors.csv").nodes_.tolist()
    ['New York', 'Oslo']
    """
    if hasattr(embedder, "write_vectors"):  # Its vectors are on a cluster.
        embedder.write_vectors(path)
        return
    nodes, vectors = fitted_table(embedder)
    keys, suffix = writable_ids(nodes, path), format_suffix(path)
    if suffix == ".parquet":
        table = id_table(nodes)
        for name, column in zip(column_names(embedder), vectors.T, strict=True):
            table = table.append_column(name, pa.array(column))
        with replacing(path) as partial:
            pyarrow.parquet.write_table(table, partial)
        return
    sep = SEPARATORS.get(suffix, " ")
    header = ["type", "id"][-len(keys) :] + column_names(embedder)
    if sep == " ":
        # word2vec's format has no quotes, so a leading zero says that ids such as 10
        # are strings. Other readers do not mind it.
        zero = "0" if "" in digit_types(nodes) else ""
        header = [f"{zero}{len(vectors)}", str(vectors.shape[1])]
    # Nine digits are exact for float32, and this is several times faster than to_csv.
    line = sep.join(["%s"] * len(keys) + ["%.9g"] * vectors.shape[1]) + "\n"
    rows = zip(*keys, map(np.ndarray.tolist, vectors), strict=True)
    lines = (line % (*key, *vector) for *key, vector in rows)
    write_lines(chain([sep.join(header) + "\n"], lines), path)


def id_table(nodes: np.ndarray) -> pa.Table:
    """Return the columns that name nodes in Parquet, with the note on their types."""
    types, ids = exportable(nodes)
    if len(set(map(type, ids))) > 1:
        ids = list(map(str, ids))
    columns = {"type": types, "id": ids} if types else {"id": ids}
    note = {_TEXT_TYPES: json.dumps(sorted(digit_types(nodes)))}
    return pa.table(columns, metadata=note)


def writable_ids(nodes: np.ndarray, path: PathLike) -> list[list]:
    """Return the columns that name nodes in this format, or raise if it cannot."""
    suffix, last = format_suffix(path), Path(path).suffix.lower()
    if {suffix, last} & _OTHER_FORMATS or (suffix == ".parquet" and last != suffix):
        raise ValueError(f"Write vectors as .txt, .csv, .tsv or .parquet, not {last}.")
    types, ids = exportable(nodes)
    keys = [types, ids] if types else [ids]
    if suffix == ".parquet":
        return keys
    is_unfit = _is_no_cell if suffix in SEPARATORS else _is_no_word
    unfit = next(filter(is_unfit, map(str, chain(*keys))), None)
    if unfit is not None:
        raise ValueError(
            f"{path} cannot hold the id {unfit!r}. A .csv file holds spaces within "
            "ids, and a .parquet file any text."
        )
    return (
        list(map(spreadsheet_cells, keys)) if suffix in SEPARATORS else [to_keys(nodes)]
    )


def load_vectors(
    path: PathLike, text_ids: bool, encoding: str, decimal: str | None, **layout: Any
) -> tuple[Any, np.ndarray]:
    """Return the ids in a file, and their vectors, which nobody can change."""
    is_table = format_suffix(path) in {*SEPARATORS, *WORKBOOKS} or is_parquet(path)
    if is_table or decimal or any(value is not None for value in layout.values()):
        nodes = read_node_table(path, text_ids=text_ids, encoding=encoding, **layout)
        ids, numbers = _table_vectors(path, nodes, decimal)
    else:
        ids, numbers = _word2vec_vectors(path, text_ids, encoding)
    with np.errstate(over="ignore"):
        vectors = np.array(numbers, np.float32, order="C")
    vectors.flags.writeable = False
    return ids, vectors


def _table_vectors(
    path: PathLike, nodes: NodeTable, decimal: str | None
) -> tuple[Any, Any]:
    ids = nodes.ids
    others = [name for name in nodes.columns if is_id_name(str(name))]
    if others:
        raise ValueError(f"{path} has ids in {others[0]!r} too. Delete that column.")
    if ids.name == "id" and not isinstance(ids[0], str):
        ids = with_text_ids(ids, _types_written_as_text(path, nodes))
    if nodes.table:
        return ids, _matrix(nodes.table, list(nodes.columns.values()), decimal)
    frame = pd.DataFrame(nodes.columns)
    others = list(frame.select_dtypes(exclude="number"))
    if others:
        raise ValueError(f"The column {others[0]!r} of {path} holds no numbers.")
    return ids, frame


def _types_written_as_text(path: PathLike, nodes: NodeTable) -> set[str]:
    """Return the types whose ids were strings, if `write_vectors` wrote this table."""
    if nodes.table is None:
        notes = parquet_dataset(Path(path).expanduser()).schema.metadata or {}
        return set(json.loads(notes.get(_TEXT_TYPES, "[]")))
    # We quote strings alone. Programs that quote numbers quote the header too.
    content, sep = nodes.table.text.content, nodes.table.text.sep.encode()
    if content.startswith(b"id" + sep) and not re.search(rb'\n[^"\n]', content):
        return {""}
    if content.startswith(b"type%bid%b" % (sep, sep)):
        quoted = re.findall(rb'\n"([^"\n]*)"%b"' % re.escape(sep), content)
        return {name.decode() for name in set(quoted)}
    return set()


def _word2vec_vectors(
    path: PathLike, text_ids: bool, encoding: str
) -> tuple[Any, np.ndarray]:
    content = read_utf8(path, encoding, bytes_per_character=5)
    text = DelimitedText(path, content, " ", verbatim=True)
    rows, n_vectors = text.head, None
    first = rows[0].cells if rows else []
    if len(first) < 2:
        problem = f"{path} holds no vectors in word2vec's format."
        raise OptionError(
            problem, "For a table, end its name in .csv or pass {}.", "sep"
        )
    width = len(first) - 1
    if width == 1 and all(map(str.isdecimal, first)) and rows[1:]:
        rows, (n_vectors, width) = rows[1:], map(int, first)
        text_ids |= first[0].startswith("0")
    table = Table.below(Header([], 1 + width, rows), text)
    keys, *columns = table.columns.values()
    if n_vectors not in (None, len(keys)):
        raise ValueError(f"{path} holds {len(keys)} of {n_vectors} vectors.")
    if matches(keys, r"-?\d\.\d+(e[-+]\d+)?").mean() > 0.5 and not text_ids:
        problem = f"The lines of {path} start with fractions, not with ids."
        raise OptionError(problem, "Pass {} if they are ids.", ("text_ids", True))
    return from_keys(keys.to_pylist(), text_ids), _matrix(table, columns, ".")


def _matrix(table: Table, columns: list, decimal: str | None) -> np.ndarray:
    """Read columns of numbers as a matrix, in which no cell may be empty."""
    if not columns:
        raise ValueError(f"{table.text.path} holds ids, but no vectors.")
    with table.errors_by_line():
        for cells in columns:
            if cells.null_count:
                raise RowError(np.argmax(cells.is_null()), "a number is missing.")
        return read_number_columns(columns, decimal, table.text.sep).T
