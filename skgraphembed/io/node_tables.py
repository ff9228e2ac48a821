"""Tables with a row for each node: which column holds the ids, and what the rest is."""

import re
from collections.abc import Container, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .._utils.errors import OptionError, RowError
from ..graph.names import bare, is_id_name, position
from .cells import is_number
from .delimited import HEAD_ROWS, DelimitedText
from .header import find_header
from .id_cells import MEND_OR_TEXT, TOTAL, plain_ids, read_ids
from .keys import with_types
from .table import Column, Table, is_parquet, read_content, read_parquet
from .text import PathLike
from .writing import unguarded

#: The names that pandas and spreadsheets give to a column that counts the rows.
_is_row_number = re.compile(r"index|idx|level0|no|nr|row|unnamed0\d*").fullmatch


@dataclass(frozen=True)
class NodeTable:
    """The ids in a file, and its other columns."""

    ids: pd.Index
    #: Cells of text, or from Parquet a Series of values.
    columns: dict[Hashable, Any]
    #: The text that the cells come from, if any.
    table: Table | None
    #: The first rows of `columns`, with numbers as numbers.
    head: pd.DataFrame


def read_node_table(
    path: PathLike,
    *,
    id_column: Column | None = None,
    text_ids: bool = False,
    sep: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    nodes: Container[str] = (),
) -> NodeTable:
    """Read a table of nodes. A column "type" before the ids makes them pairs.

    A first row that starts with one of the known `nodes` is no header.
    """
    if is_parquet(path):
        frame, table = read_parquet(path), None
        columns, head = dict(frame.items()), frame.head(HEAD_ROWS)
        keys = _key_columns(path, head, id_column)
        *types, ids = (columns[name].tolist() for name in keys)
        ids = list(map(str, ids)) if text_ids else ids
    else:
        text = DelimitedText(path, read_content(path, encoding, sheet), sep)
        table = _read_table(text, id_column, nodes)
        columns, head = dict(table.columns), table.head()
        keys = _key_columns(path, head, id_column)
        with table.errors_by_line():
            *types, ids = (_read_ids(table, name, text_ids) for name in keys)
    if types:
        ids = with_types(types[0], ids, text_ids)

    # Row numbers and empty margins say nothing of a node.
    unused = [*keys, *filter(_counts_rows, head.columns[:1])]
    for name in head.filter(like="Unnamed: "):
        if _counts_rows(name) or head[name].isna().all():
            unused.append(name)
    name = keys[-1] if isinstance(keys[-1], str) else "id"
    return NodeTable(
        pd.Index(ids, name=name, tupleize_cols=False),
        {name: cells for name, cells in columns.items() if name not in unused},
        table,
        head.drop(columns=unused),
    )


def _read_table(
    text: DelimitedText, id_column: Column | None, nodes: Container[str]
) -> Table:
    def are_names(cells: list[str]) -> bool:
        if isinstance(id_column, str):
            return position(id_column, cells) is not None
        return any(map(is_id_name, cells))

    def is_header(cells: list[str]) -> bool:
        if cells[0] in nodes:
            return False
        # Any numbers here are years or count from 0, which is no chance if many do.
        if not 0 < len(list(filter(is_number, cells))) < 4:
            return True
        if id_column is None:
            problem = f"Is {cells[:9]} in {text.path} a header, or the row of a node?"
            remedy = "Give {} a name if it is a header, and a position if not."
            raise OptionError(problem, remedy, "id_column")
        return False

    header = True if isinstance(id_column, str) else is_header
    return Table.below(find_header(text, are_names, header), text)


def _counts_rows(name: Hashable) -> bool:
    return bool(_is_row_number(bare(name)))


def _key_columns(path: PathLike, head: pd.DataFrame, given: Column | None) -> list:
    """Return the column of the ids, after that of their types if any."""
    names = list(head.columns)
    if given is None:
        found = _id_columns(head)
    elif given in names:
        found = [given]
    else:
        at = position(given, names) if isinstance(given, str) else given
        found = [] if at is None else names[at : at + 1]
    if len(found) != 1:
        raise OptionError(
            f"Which column of {path} holds the ids of the nodes? It has {names[:20]}.",
            "Name it with {}, by name or position from 0, or add one if there is none.",
            "id_column",
        )
    at = names.index(found[0])
    pair = names[at - 1 : at + 1]
    return pair if list(map(bare, pair)) == ["type", "id"] else found


def _id_columns(head: pd.DataFrame) -> list:
    """Return the column named as ids are, or else the first. Several mean doubt."""
    # An empty margin has no name.
    columns = [x for x in head if "Unnamed" not in str(x) or head[x].notna().any()]
    first = columns[:1]
    named = [name for name in head if is_id_name(str(name))]
    if named and named[:1] == first:
        return first
    if named:
        plain = [name for name in named if bare(name) in ("id", "node", "nodeid")]
        rivals = [x for x in first if not _counts_rows(x) and _could_be_ids(head[x])]
        return plain or named + rivals
    if first and _counts_rows(first[0]) and head[first[0]].dtype.kind == "i":
        return first + [name for name in columns[1:] if _could_be_ids(head[name])]
    # Fractions are no ids.
    return [x for x in first if head[x].dtype.kind != "f" or not (head[x] % 1).any()]


def _could_be_ids(column: pd.Series) -> bool:
    return column.dtype.kind != "f" and column.astype(str).is_unique


def _read_ids(table: Table, name: Hashable, text_ids: bool) -> np.ndarray:
    names = list(map(unguarded, table.columns[name].to_pylist()))
    # We quote the strings that we write, so a spreadsheet has not added those.
    last_line = table.text.content[-1_000_000:].rstrip().rpartition(b"\n")[2]
    as_written = text_ids or last_line.startswith(b'"')
    if not as_written and re.fullmatch(TOTAL, str(names[-1]), re.IGNORECASE):
        raise RowError(len(names) - 1, "is this a row of totals?", *MEND_OR_TEXT)
    cells = pa.chunked_array([names], pa.string())
    ids = np.asarray(read_ids({name: cells}, as_written)[name])
    return plain_ids(ids.tolist(), text_ids) if as_written else ids
