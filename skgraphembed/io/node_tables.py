"""Tables with a row for each node: which column holds the ids, and what the rest is."""

import re
from collections.abc import Container, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .._utils.errors import OptionError, RowError
from ..graph.names import bare, is_id_name, position
from .cells import is_number
from .delimited import HEAD_ROWS, DelimitedText
from .formats import check_format
from .header import Conventions
from .id_cells import MEND_OR_TEXT, TOTAL, plain_ids, read_ids
from .keys import with_types
from .table import Column, Table, is_parquet, read_content, read_parquet, read_table
from .text import PathLike
from .writing import is_formula

#: A row of so many numbers does not count from 0 by chance.
_MANY_NUMBERS = 4
_is_row_number = re.compile(r"index|idx|level0|no|nr|row|unnamed\d+").fullmatch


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
        if frame.empty:
            raise ValueError(f"{path} holds no rows.")
    else:
        content = read_content(path, encoding, sheet)
        check_format(path, content)
        is_header = partial(_is_header, path, id_column, nodes)
        conventions = Conventions(1, partial(_are_names, id_column), is_header)
        header = True if isinstance(id_column, str) else None
        table = read_table(DelimitedText(path, content, sep), conventions, header)
        columns, head = dict(table.columns), table.head()

    keys = _key_columns(path, head, id_column)
    if table:
        with table.errors_by_line():
            ids = _read_keys(table, keys, text_ids)
    else:
        *types, ids = (columns[name].tolist() for name in keys)
        ids = list(map(str, ids)) if text_ids else ids
        ids = with_types(types[0], ids, text_ids) if types else ids

    # The row numbers that pandas saves say nothing of a node, and nor do margins.
    unused = [*keys, *(name for name in head if _is_no_attribute(head, name))]
    name = keys[-1] if isinstance(keys[-1], str) else "id"
    return NodeTable(
        pd.Index(ids, name=name, tupleize_cols=False),
        {name: cells for name, cells in columns.items() if name not in unused},
        table,
        head.drop(columns=unused),
    )


def _are_names(id_column: Column | None, cells: list[str]) -> bool:
    if isinstance(id_column, str):
        return position(id_column, cells) is not None
    return any(map(is_id_name, cells))


def _is_header(
    path: PathLike, id_column: Column | None, nodes: Container[str], cells: list[str]
) -> bool:
    """Settle a first row that could be either. Most tables of nodes have a header."""
    n_numbers = sum(1 for cell in cells if is_number(cell))
    if cells[0] in nodes or (n_numbers and id_column is not None):
        return False
    if 0 < n_numbers < _MANY_NUMBERS:
        raise OptionError(
            f"Is {cells} in {path} a header, or the row of a node?",
            "Pass {} if it is a header, or {} if not.",
            ("id_column", cells[0]),
            ("id_column", 0),
        )
    return True


def _is_no_attribute(head: pd.DataFrame, name: Hashable) -> bool:
    if str(name).startswith("Unnamed: ") and head[name].isna().all():
        return True
    is_first = name == head.columns[0] or str(name).startswith("Unnamed: 0")
    return is_first and bool(_is_row_number(bare(name)))


def _key_columns(path: PathLike, head: pd.DataFrame, given: Column | None) -> list:
    """Return the column of the ids, after that of their types if any."""
    names = list(head.columns)
    plain = list(map(bare, names))
    typed = [at + 1 for at in range(len(names)) if plain[at : at + 2] == ["type", "id"]]
    if given is None:
        found = [names[at] for at in typed] or _id_columns(head)
    elif given in names:
        found = [given]
    else:
        at = position(given, names) if isinstance(given, str) else given
        found = [] if at is None else names[at : at + 1]
    if len(found) != 1:
        raise OptionError(
            f"Which column of {path} holds the ids of the nodes? It has {names[:20]}, "
            f"and its first row is {head.iloc[0, :20].astype(str).tolist()}.",
            "Name it with {}, by name or position from 0, or add one if there is none.",
            "id_column",
        )
    at = names.index(found[0])
    return names[at - 1 : at + 1] if at in typed else found


def _id_columns(head: pd.DataFrame) -> list:
    """Return the columns that by their names or their place may hold the ids."""
    first = next((name for name in head if head[name].notna().any()), head.columns[0])
    named = [name for name in head if is_id_name(str(name))]
    plainly_named = [name for name in named if bare(name) in ("id", "node", "nodeid")]
    if first in named:
        return [first]
    if len(plainly_named) == 1:
        return plainly_named
    named = [name for name in named if _could_be_ids(head[name])]
    if _is_row_number(bare(first)) and head[first].dtype.kind == "i":
        return named or [name for name in head if _could_be_ids(head[name])] or [first]
    if named:
        return [*named, first] if _could_be_ids(head[first]) else named
    has_fractions = head[first].dtype.kind == "f" and (head[first] % 1 > 0).mean() > 0.5
    return [] if has_fractions else [first]


def _could_be_ids(column: pd.Series) -> bool:
    return column.dtype.kind != "f" and column.astype(str).is_unique


def _read_keys(table: Table, keys: list, text_ids: bool) -> Any:
    """Return the ids in a table of text, with their types if `keys` has two columns."""
    *types, names = (_unguarded(table.columns[key]) for key in keys)
    # We quote the strings that we write, so those were not added by a spreadsheet.
    last_line = table.text.content[-1_000_000:].rstrip().rpartition(b"\n")[2]
    is_quoted = last_line.startswith(b'"')
    last = [str(cells[-1].as_py()) for cells in (*types, names)]
    if not (is_quoted or text_ids) and re.fullmatch(TOTAL, last[0], re.IGNORECASE):
        raise RowError(len(names) - 1, "is this a row of totals?", *MEND_OR_TEXT)
    as_text = text_ids or is_quoted or bool(types)
    ids = np.asarray(read_ids({keys[-1]: names}, as_text)[keys[-1]])
    if types:
        type_names = read_ids({keys[0]: types[0]}, True)[keys[0]]
        return with_types(type_names, ids, text_ids)
    return plain_ids(ids.tolist(), text_ids) if as_text else ids


def _unguarded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Remove the apostrophes that keep a spreadsheet from running ids as formulas."""
    names = [
        name[1:] if name and name[0] == "'" and is_formula(name) else name
        for name in cells.to_pylist()
    ]
    return pa.chunked_array([names], pa.string())
