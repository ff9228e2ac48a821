"""Files of vectors: word2vec's text format, and tables."""

import csv
import json
import re
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._utils.extras import import_extra
from ..graph.names import is_id_name
from .cells import is_number
from .export import column_names, fitted_table
from .formats import check_format
from .keys import digit_types, exportable, from_keys, to_keys, with_text_ids
from .node_tables import read_node_table
from .table import Table
from .text import WORKBOOKS, PathLike, format_suffix, open_file, read_text
from .writing import SEPARATORS, replacing, spreadsheet_cells, write_lines

_TABLES = {*SEPARATORS, ".parquet"}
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
    if hasattr(embedder, "write_vectors"):  # its vectors are on a cluster
        embedder.write_vectors(path)
        return
    nodes, table = fitted_table(embedder)
    keys, suffix = writable_ids(nodes, path), format_suffix(path)
    names = ["type", "id"][-len(keys) :]
    if suffix == ".parquet":
        ids = pd.DataFrame(dict(zip(names, keys, strict=True)))
        frame = ids.join(pd.DataFrame(table, columns=column_names(embedder)))
        _write_parquet(frame, digit_types(nodes), path)
        return
    sep, header = SEPARATORS.get(suffix, " "), names + column_names(embedder)
    if sep == " ":
        # word2vec's format has no quotes. Other readers do not mind a leading zero.
        header = [
            "0" * ("" in digit_types(nodes)) + str(len(table)),
            str(table.shape[1]),
        ]
    # Nine digits are exact for float32, and this is several times faster than to_csv.
    line = sep.join(["%s"] * len(keys) + ["%.9g"] * table.shape[1]) + "\n"
    rows = zip(*keys, map(np.ndarray.tolist, table), strict=True)
    lines = (line % (*key, *vector) for *key, vector in rows)
    write_lines(chain([sep.join(header) + "\n"], lines), path)


def _write_parquet(frame: pd.DataFrame, text_types: set[str], path: PathLike) -> None:
    arrow, parquet = (import_extra(m, "tables") for m in ("pyarrow", "pyarrow.parquet"))
    table = arrow.Table.from_pandas(frame, preserve_index=False)
    note = {_TEXT_TYPES: json.dumps(sorted(text_types))}
    with replacing(path) as partial:
        parquet.write_table(table.replace_schema_metadata(note), partial)


def writable_ids(nodes: np.ndarray, path: PathLike) -> list[list]:
    """Return the columns that name nodes in this format, or raise if it cannot."""
    suffix, last = format_suffix(path), Path(path).suffix.lower()
    if {suffix, last} & _OTHER_FORMATS or suffix == ".parquet" != last:
        raise ValueError(
            f"Vectors are written as .txt, .csv, .tsv or .parquet, not as {last}."
        )
    keys = list(
        filter(None, exportable(nodes) if suffix in _TABLES else [to_keys(nodes)])
    )
    if suffix == ".parquet":
        import_extra("pyarrow", "tables")
        mixed = len(set(map(type, keys[-1]))) > 1
        return [keys[0], list(map(str, keys[1]))] if mixed else keys
    unfit = r"\A\Z|\A\s|\s\Z|[\r\n\0\ud800-\udfff]"
    for name in filter(re.compile(unfit).search, map(str, chain(*keys))):
        raise ValueError(
            f"A text file cannot hold the id {name!r}, which is empty, padded or not "
            "one line of text. Rename it, or use to_dataframe."
        )
    if suffix in SEPARATORS:
        return list(map(spreadsheet_cells, keys))
    for name in filter(re.compile(r"\s").search, keys[0]):
        raise ValueError(
            f"word2vec's format cannot hold the space in the id {name!r}. Write to a "
            "file whose name ends in .csv instead."
        )
    return keys


def load_vectors(
    path: PathLike, text_ids: bool, encoding: str, **options: Any
) -> tuple[Any, np.ndarray]:
    """Return the ids in a file, and their vectors, which nobody can change."""
    tabular = format_suffix(path) in {*_TABLES, *WORKBOOKS}
    tabular |= Path(path).expanduser().is_dir()  # of Parquet files
    if tabular or any(value is not None for value in options.values()):
        frame = read_node_table(path, text_ids=text_ids, encoding=encoding, **options)
        ids = frame.index
        for name in filter(is_id_name, map(str, frame.columns)):
            problem = f"{path} has ids in {ids.name!r} and in {name!r}."
            raise ValueError(
                f"{problem} Delete the column that does not name the nodes."
            )
        for name, cells in frame.select_dtypes(exclude="number").items():
            row = next((i for i, x in enumerate(cells) if not is_number(str(x))), 0)
            raise ValueError(
                f"{path}: the vector of {ids[row : row + 1].tolist()[0]!r} holds "
                f"{cells.iloc[row]!r} in column {name!r}, which is no plain number."
            )
        if ids.name == "id" and not isinstance(ids[0], str):
            ids = with_text_ids(ids, _written_as_text(path, encoding))
    else:
        ids, frame = _word2vec(path, text_ids, encoding)
    with np.errstate(over="ignore"):
        vectors = np.array(frame, np.float32, order="C")
    vectors.flags.writeable = False
    return ids, vectors


def _written_as_text(path: PathLike, encoding: str) -> set[str]:
    """Return the types whose ids were strings, if `write_vectors` wrote this table."""
    if (suffix := format_suffix(path)) == ".parquet":
        if not (file := Path(path).expanduser()).is_file():
            return set()
        notes = import_extra("pyarrow.parquet", "tables").read_schema(file).metadata
        return set(json.loads((notes or {}).get(_TEXT_TYPES, "[]")))
    if (sep := SEPARATORS.get(suffix)) is None:
        return set()
    with open_file(path, "r", encoding) as lines:
        # We quote strings alone. Programs that quote numbers quote the header too.
        header = next(lines).removeprefix("\ufeff")
        if header.startswith(f"id{sep}"):
            return {""} if all(line[0] in '"\n' for line in lines) else set()
        if header.startswith(f"type{sep}id{sep}"):
            quoted = map(re.compile(f'"(.*?)"{sep}"').match, lines)
            return {match[1] for match in quoted if match}
    return set()


def _word2vec(
    path: PathLike, text_ids: bool, encoding: str
) -> tuple[Any, pd.DataFrame]:
    check_format(path, text := read_text(path, encoding, growth=5))
    table = Table(path, text, " ", comments=False)
    del text
    table.quoting = csv.QUOTE_NONE
    if not table.head:
        raise ValueError(f"{path} holds no vectors.")
    (start, first), n_rows = table.head[0], None
    width = max(1, len(first) - 1)
    sizes = len(first) == 2 and all(map(str.isdecimal, first))
    if sizes and 0 < int(first[1]) <= len(table.text) and table.head[1:]:
        (n_rows, width), start = map(int, first), start + 1
        text_ids |= first[0].startswith("0")
    frame = table.frame(start, width + 1, {0: object})
    keys = frame.pop(0).tolist()
    for _, cells in frame.select_dtypes(exclude="number").items():
        bad = pd.to_numeric(cells, errors="coerce").isna() & (cells != "nan")
        if bad.any():
            problem = f"expected an id and {width} numbers such as -1.5."
            remedy = "If this is a table, end its name in .csv or pass {}.", "sep"
            raise table.error(table.line_of(start, bad.argmax()), problem, *remedy)
    if n_rows not in (None, len(keys)):
        raise ValueError(f"{path} holds {len(keys)} of {n_rows} vectors.")
    fractions = list(filter(re.compile(r"-?\d\.\d+(e[-+]\d+)?").fullmatch, keys))
    if 2 * len(fractions) > len(keys) and not text_ids:
        problem = f"is {fractions[0]} an id?"
        mend = "Put a column of ids first, or pass {} if it is.", ("text_ids", True)
        raise table.error(table.line_of(start, 0), problem, *mend)
    return from_keys(keys, text_ids), frame
