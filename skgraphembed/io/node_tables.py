"""Tables with a row for each node, such as its vector, its attributes or its label."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import numpy as np
import pandas as pd

from .._utils.errors import OptionError
from ..graph import Graph
from ..graph.matching import mostly_distinct, share_of_nodes, type_named
from ..graph.names import bare, is_id_name, position
from .cells import MEND, as_nodes, is_number, is_total, plain_ids
from .formats import check_format
from .header import Column
from .keys import with_types
from .node_values import parse_values
from .table import HEAD_ROWS, Row, Table, column
from .text import PathLike, format_suffix, read_parquet, read_text
from .writing import FORMULA

_ID_NAMES = "id", "node", "nodeid"
_is_fraction = re.compile(r"-?\d*[.,]\d*[1-9]\d*(e-\d+)?|-?\de-\d+").fullmatch


def with_attribute_file(
    graph: Graph, path: PathLike, node_type: Any = None, **options: Any
) -> Graph:
    """Return the graph with a file's attributes. Options are `read_node_table`'s."""
    frame, node_type = _read_for(graph, path, node_type, options)
    return graph.with_attributes(frame, node_type=node_type)


def read_labels(
    graph: Graph, path: PathLike, node_type: Any = None, **options: Any
) -> pd.DataFrame:
    """Return a file's labels as written, indexed by the graph's ids, which may repeat.

    A column of nothing but integers holds integers, and an empty cell is NaN.
    """
    frame, node_type = _read_for(graph, path, node_type, options | {"as_text": True})
    if graph.index.paired and type(frame.index[0]) is not tuple:
        pairs = [(node_type, key) for key in frame.index.tolist()]
        frame.index = pd.Index(pairs, name=frame.index.name, tupleize_cols=False)
    for name, cells in frame.select_dtypes(exclude=["number", "bool"]).items():
        if cells.dtype != "category" and set(map(type, cells.dropna())) == {str}:
            texts = cells.dropna().unique().tolist()
            labels = dict(zip(texts, plain_ids(texts).tolist(), strict=True))
            plain = np.fromiter((labels.get(x, np.nan) for x in cells), object)
            frame[name] = plain if cells.hasnans else plain.tolist()
    return frame


def _read_for(
    graph: Graph, path: PathLike, node_type: Any, options: dict
) -> tuple[pd.DataFrame, Any]:
    """Return a table whose ids are spelled as the graph's, and its nodes' type."""
    frame, index = read_node_table(path, **options), graph.index
    if frame.columns.empty:
        raise ValueError(f"{path} has no column besides its ids.")
    if type(frame.index[0]) is tuple:
        return frame, node_type
    if index.paired and node_type is None:
        only = index.type_names[0] if len(index.type_names) == 1 else None
        if (node_type := type_named(frame.index.name, index) or only) is None:
            raise OptionError(
                f"Whose rows are in {path}: {' or '.join(index.type_names)}?",
                "Say so, as in {}.",
                ("attributes", f"{index.type_names[0]}={path}"),
            )
    keys = index.keys[
        index.rows_of(node_type if node_type in index.type_names else None)
    ]
    told = options.get("id_column")
    if not isinstance(told, str) and frame.index.name in set(map(str, keys.tolist())):
        frame = read_node_table(
            path, header=False, **options
        )  # its first row is a node
    if frame.index.dtype.kind == "i" and set(map(type, keys.tolist())) == {str}:
        frame.index = frame.index.map(str)
    _check_ids_are_nodes(path, frame, keys, told is not None)
    return frame, node_type


def _check_ids_are_nodes(
    path: PathLike, frame: pd.DataFrame, keys: np.ndarray, told: bool
) -> None:
    """Raise if no id is a node, or if the first column was taken and another fits."""
    ids, remedy = frame.index, ("Name their column with {}.", "id_column")
    if not (share := share_of_nodes(ids.to_series(), keys)):
        problem = f"No id in {path}, such as {ids[:3].tolist()}, is a node."
        raise OptionError(f"{problem} Those look like {keys[:3].tolist()}.", *remedy)
    if keys.dtype != object and isinstance(ids[0], str):
        odd = next((x for x in ids if plain_ids([x]).dtype == object), ids[0])
        raise ValueError(f"{path} has the id {odd!r}, but the graph's are integers.")
    for name, cells in () if told else frame.items():
        # A few ages may name distinct nodes by chance, but not all of the graph's.
        doubtful = not is_id_name(ids.name) or len(frame) > len(keys) / 2
        if not (doubtful and mostly_distinct(cells)) or cells.tolist() == ids.tolist():
            continue
        if share_of_nodes(cells, keys) >= max(share, 0.5):
            problem = f"Are the ids in {path} in the column {ids.name!r} or {name!r}?"
            raise OptionError(problem, *remedy)


def read_node_table(
    path: PathLike,
    id_column: Column | None = None,
    text_ids: bool = False,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    *,
    header: bool = True,
    categories: Sequence[Column] = (),
    drop_columns: Sequence[Column] = (),
    dayfirst: bool | None = None,
    as_text: bool = False,
) -> pd.DataFrame:
    """Return a table indexed by id. A column "type" before the ids makes them pairs.

    Cells become numbers, dates and vectors, except in `categories` or with `as_text`.
    `header=False` says that there is none, whatever the first row looks like.
    """
    is_parquet = format_suffix(path) == ".parquet" or Path(path).expanduser().is_dir()
    if is_parquet:
        frame = read_parquet(path)
        # A few rows as text, so that the column of ids is chosen as in any file.
        text = frame.head(50).to_csv(index=False, lineterminator="\n")
        table = Table(path, text, ",", comments=False)
        names, rows = list(map(str, frame)), table.head[1:]
    else:
        check_format(path, text := read_text(path, encoding, 5, sheet))
        table = Table(path, text, sep or _double_colon(text), comments=False)
        names, rows = _header(table, id_column)
        if not header:
            names, rows = [], table.head[-len(rows) - bool(names) :]
    del text
    width = max(len(row.cells) for row in table.head)
    keys = _key_columns(table, names, rows, id_column)
    codes, dropped = (
        _places(each, names, width) for each in (categories, drop_columns)
    )
    if is_parquet:
        frame.columns = range(len(names))
        *types, ids = (frame[at].tolist() for at in keys)
        ids = list(map(str, ids)) if text_ids else ids
        ids = with_types(types[0], ids, text_ids) if types else ids
    else:
        # Where commas may be decimal marks, pandas must not take 1.234 for a fraction.
        unparsed = as_text or decimal == "," or table.sep == ";"
        texts = range(width) if unparsed else [*keys, *codes]
        frame = table.frame(rows[0].line, width, dict.fromkeys(texts, object))
        ids = _ids(table, rows[0].line, frame, keys, text_ids)
    # A row count that pandas saved says nothing of a node.
    dropped += [at for at, name in enumerate(names) if name.startswith("Unnamed: 0")]
    dropped += [0] * (len(names) > 0 and _is_unnamed(names[0]))
    frame = frame.drop(columns=list({*keys, *dropped}))
    labels = {at: names[at] if names[at : at + 1] else at for at in range(width)}
    if not is_parquet:
        verbatim = list(frame) if as_text else codes
        parse_values(frame, labels, verbatim, decimal, dayfirst, table, rows[0].line)
    margins = [at for at in frame if labels[at] in ("", at) and frame[at].isna().all()]
    frame = frame.astype({at: "category" for at in codes if at in frame})
    name = str(labels[keys[-1]] or "id") if names else "id"
    frame.index = pd.Index(ids, name=name, tupleize_cols=False)
    return frame.drop(columns=margins).rename(columns=labels)


def _double_colon(text: str) -> str | None:
    """Return "::" if it splits the first lines alike, as in MovieLens."""
    lines = (line[0] for line in islice(re.finditer(".+", text), HEAD_ROWS))
    counts = {line.count("::") * bool(re.match(r"[\w ]+::", line)) for line in lines}
    return "::" if len(counts) == 1 and 0 not in counts else None


def _places(given: Sequence[Column], names: list[str], width: int) -> list[int]:
    """Return the places of those of these columns that the table has."""
    names = names or list(map(str, range(width)))
    found = (position(str(name), names) for name in given)
    return [at for at in found if at is not None]


def _header(table: Table, id_column: Column | None) -> tuple[list[str], list[Row]]:
    """Return the names, which a title may come before, and the first rows."""
    rows = table.head
    at = int(np.argmax([len(row.cells) for row in rows] or [0]))
    (line, cells), *below = rows[at:] or [Row(1, [])]
    numbers = list(filter(is_number, cells))
    ids = [any(map(is_id_name, row.cells)) for row in rows[at : at + 2]]
    named = isinstance(id_column, str) or cells[:1] == [""] or ids == [True, False]
    if numbers and not (named and "".join(numbers).isdigit()):
        counted = numbers == list(map(str, range(len(numbers))))  # as pandas names them
        fractions = any(_is_fraction(cell) for row in below for cell in row.cells)
        if not (counted and fractions) or id_column is not None:
            return [], rows
        if len(numbers) < 4 and is_number(below[0].cells[0]) is None:
            remedy = "Pass {} if it is a header, or {} if not."
            options = ("id_column", cells[0]), ("id_column", 0)
            raise table.ask(line, "is this a header or a node?", remedy, *options)
        if len(numbers) == len(cells) < 4:
            return [], rows
    if not below:
        raise ValueError(f"{table.name} holds no vectors or other rows.")
    return cells, below


def _is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"|index|idx|level0|no|nr|row|unnamed0\d*", bare(name)))


def _key_columns(
    table: Table, names: list[str], rows: list[Row], given: Column | None
) -> list[int]:
    """Return the position of the ids, after that of their types if any."""
    width = max(len(row.cells) for row in table.head)
    values = [column(rows, at) for at in range(width)]
    first = next((at for at in range(width) if values[at]), 0)
    distinct = [at for at in range(width) if len(set(values[at])) == len(rows)]
    plain = list(map(bare, names))
    typed = [at + 1 for at in range(width) if plain[at : at + 2] == ["type", "id"]]
    named = [at for at, name in enumerate(names) if is_id_name(name)]
    counted = bool(names) and _is_unnamed(names[first])
    if given is not None:
        at = position(given, names) if isinstance(given, str) else given
        found = [at] if at is not None and at in range(width) else []
    elif typed or first in named:
        found = typed or [first]
    elif len(standard := [at for at in named if plain[at] in _ID_NAMES]) == 1:
        found = standard
    else:
        found = [at for at in named if at in distinct]
        could_be_ids = first in distinct and _are_ids(values[first])
        if not found and counted and "".join(values[first]).isdigit():  # row numbers?
            found = [at for at in distinct if _are_ids(values[at])]
        elif not (found and counted) and (could_be_ids or not found):
            fractions = sum(map(bool, map(_is_fraction, values[first])))
            found += [first] * (2 * fractions <= len(rows))
    if len(found) != 1:
        question = "which is the column of ids?"
        remedy = "Name it with {}, by name or position from 0."
        raise table.ask(table.head[0].line, question, remedy, "id_column")
    return [found[0] - 1, *found] if found == typed else found


def _are_ids(cells: list[str]) -> bool:
    """Whether pandas would have saved these from integers or text, not from floats."""
    return not any(is_number(cell) and re.search("[.,e]", cell) for cell in cells)


def _ids(
    table: Table, start: int, frame: pd.DataFrame, keys: list[int], text_ids: bool
) -> Any:
    unguard = re.compile("^'" + FORMULA).sub
    *types, cells = ([unguard("", cell) for cell in frame[at]] for at in keys)

    def blame(row: int, *problem: Any) -> ValueError:
        return table.error(table.line_of(start, row), *problem)

    # We quote the ids that we write, so an unquoted one was added later.
    last = table.text.rstrip().rpartition("\n")[2]
    for cell in (each[-1].strip() for each in [*types, cells]):
        if is_total(cell) and f'"{cell}"' not in last and not text_ids:
            raise blame(len(cells) - 1, "is this a row of totals?", *MEND)
    as_text = text_ids or bool(types) or last.startswith('"')
    with catch_warnings(action="ignore"):  # ids that look alike are the graph's matter
        [ids] = as_nodes([np.array(cells, object)], as_text, blame)
    if types:
        return with_types(types[0], ids.tolist(), text_ids)
    return plain_ids(ids.tolist(), text_ids) if as_text else np.asarray(ids)
