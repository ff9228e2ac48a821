"""Tables with a row for each node, such as its vector or its attributes."""

import re
from typing import Any
from warnings import catch_warnings

import numpy as np
import pandas as pd

from .._utils.errors import OptionError
from ..graph import Graph
from ..graph.names import bare, is_id_name
from .cells import MEND, as_nodes, as_numbers, is_number, is_total, plain_ids
from .formats import check_format
from .header import Column, position
from .keys import with_types
from .table import Row, Table, column
from .text import PathLike, format_suffix, read_parquet, read_text
from .writing import FORMULA

_is_fraction = re.compile(r"-?\d*[.,]\d*[1-9]\d*(e-\d+)?|-?\de-\d+").fullmatch
_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none"]


def read_node_table(
    path: PathLike,
    id_column: Column | None = None,
    text_ids: bool = False,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> pd.DataFrame:
    """Return a table indexed by id. A column "type" before the ids makes them pairs."""
    if format_suffix(path) == ".parquet":
        frame = read_parquet(path)
        table, names = Table.of(path, frame), list(map(str, frame))
        keys = _key_columns(table, names, table.head[1:], id_column)
        frame.columns = range(len(names))
        *types, ids = (frame[at].tolist() for at in keys)
        ids = list(map(str, ids)) if text_ids else ids
        ids = with_types(types[0], ids, text_ids) if types else ids
    else:
        check_format(path, text := read_text(path, encoding, 5, sheet))
        table = Table(path, text, sep, comments=False)
        del text
        names, rows = _header(table, id_column)
        keys = _key_columns(table, names, rows, id_column)
        width = max(len(row.cells) for row in table.head)
        frame = table.frame(rows[0].line, width, dict.fromkeys(keys, object))
        ids = _ids(table, rows[0].line, frame, keys, text_ids)
        _parse_numbers(table, rows[0].line, frame, keys, decimal)
    labels = dict(enumerate(names))
    # Neither a row count that pandas saved nor a blank margin says anything of a node.
    counts = [0] * (len(names) > 0 and _is_unnamed(names[0]))
    counts += [at for at, name in labels.items() if name.startswith("Unnamed: 0")]
    blank = [at for at in frame if not labels.get(at) and frame[at].isna().all()]
    frame = frame.drop(columns=list({*keys, *counts, *blank}))
    name = labels.get(keys[-1]) or "id"
    frame.index = pd.Index(ids, name=name, tupleize_cols=False)
    return frame.rename(columns=labels)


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
    typed = [at + 1 for at in range(width) if names[at : at + 2] == ["type", "id"]]
    named = [at for at, name in enumerate(names) if is_id_name(name)]
    counted = bool(names) and _is_unnamed(names[first])
    if given is not None:
        at = position(given, names) if isinstance(given, str) else given
        found = [at] if at is not None and at in range(width) else []
    elif typed or first in named:
        found = typed or [first]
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


def _parse_numbers(
    table: Table, start: int, frame: pd.DataFrame, keys: list[int], decimal: str | None
) -> None:
    """Convert the columns of numbers that pandas left as text, and mark the gaps."""
    texts = [at for at in frame if at not in keys and frame[at].dtype.kind == "O"]
    cells = {at: frame[at].astype(str).str.strip() for at in texts}
    gaps = {at: cells[at].str.lower().isin(_MISSING) for at in texts}
    numeric = [at for at in texts if _mostly_numbers(cells[at][~gaps[at]])]
    for at in texts:
        frame[at] = cells[at].mask(cells[at] == "")
    if not numeric:
        return

    def blame(at: int, *problem: Any) -> ValueError:
        return table.error(table.line_of(start, at % len(frame)), *problem)

    # One decimal mark holds for all columns.
    joined = np.concatenate([cells[at].to_numpy(object) for at in numeric])
    numbers = as_numbers(joined, decimal, table.sep, blame)
    bad = np.isnan(numbers) & ~np.concatenate([gaps[at] for at in numeric])
    for at in np.flatnonzero(bad).tolist():
        problem = f"{joined[at]!r} stands among plain numbers."
        remedy = (
            "Mend it, or pass {} if it groups thousands. Spell categories as words."
        )
        raise blame(at, problem, remedy, "decimal")
    frame[numeric] = numbers.reshape(len(numeric), -1).T


def _mostly_numbers(cells: pd.Series) -> bool:
    """Whether a column holds numbers, so that one bad cell makes no category of it."""
    distinct = cells.unique().tolist()
    numbers = re.compile(r"[-+]?[\d.,\s]*\d(e[-+]?\d+)?", re.IGNORECASE).fullmatch
    counted = [x for x in distinct if numbers(x) and x.count(".") < 2]  # not 1.5.2024
    return not distinct or 2 * len(counted) > len(distinct)


def with_attribute_file(
    graph: Graph, path: PathLike, node_type: Any = None, **options: Any
) -> Graph:
    """Return the graph with the attributes in a table, whose ids it spells alike."""
    frame = read_node_table(path, **options)
    index, pairs = graph.index, type(frame.index[0]) is tuple
    if index.paired and node_type is None and not pairs:
        lone = index.type_names[0] if len(index.type_names) == 1 else None
        names = {bare(str(name)): kind for name, kind in index.type_columns.items()}
        label = bare(frame.index.name)
        node_type = names.get(label, names.get(label.removesuffix("id"), lone))
        if node_type is None:
            problem = (
                f"Whose attributes are in {path}: {' or '.join(index.type_names)}?"
            )
            example = "attributes", f"{index.type_names[0]}={path}"
            raise OptionError(problem, "Say so, as in {}.", example)
    keys = index.keys
    if node_type in index.type_names:
        keys = keys[index.codes == index.type_names.index(node_type)]
    if frame.index.name in set(map(str, keys.tolist())):
        raise ValueError(f"{path} needs a first row that names its columns.")
    if frame.index.dtype.kind == "i" and set(map(type, keys.tolist())) == {str}:
        frame.index = frame.index.map(str)
    if not pairs and not frame.index.isin(keys).any():
        problem = f"No id in {path}, such as {frame.index[:3].tolist()}, is a node."
        raise OptionError(problem, "Name their column with {}.", "id_column")
    return graph.with_attributes(frame, node_type=node_type)
