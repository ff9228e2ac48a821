"""The columns of an edge list: a sample to settle their roles, then those in use."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..graph.roles import Roles
from ..graph.times import as_times, in_zone
from .cells import as_nodes, as_numbers, is_number, lookalikes, plain_ids
from .header import Header
from .table import BLOCK, Row, Table, column

# Longer ids take less memory as strings than in cells of one size.
_MAX_ID_BYTES = 128
_is_padded = re.compile(r"0\d+").fullmatch


def column_labels(header: Header) -> list:
    """Return a distinct name for each column, or without a header its position."""
    if not header.names:
        return list(range(header.width))
    names = header.names + [""] * (header.width - len(header.names))
    return [
        f"{name or 'Unnamed'}: {at}" if not name or names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]


def sample(header: Header, rows: list[Row]) -> pd.DataFrame:
    """Return some rows, with columns of numbers as numbers."""
    padded = [(row.cells + [""] * header.width)[: header.width] for row in rows]
    cells = pd.DataFrame(padded, columns=column_labels(header), dtype=object)
    return pd.DataFrame({name: _typed(each) for name, each in cells.items()})


def _typed(cells: pd.Series) -> pd.Series:
    """Half of a column decides, so that one bad weight does not hide the others."""
    cells = cells.where(cells != "")
    texts = cells.dropna()
    numbers = texts[[bool(is_number(t)) and not _is_padded(t) for t in texts]]
    if not len(numbers) or 2 * len(numbers) < len(texts):
        return cells
    # Roughly: without units, and with the last mark for the decimal one.
    plain = numbers.str.replace(r"[^\d.,eE+-]|[.,](?=.*[.,])", "", regex=True)
    return pd.to_numeric(plain.str.replace(",", "."), "coerce").reindex(cells.index)


def parse(
    table: Table,
    header: Header,
    roles: Roles,
    others: list,
    decimal: str | None,
    dayfirst: bool | None,
    text_ids: bool,
) -> pd.DataFrame:
    """Return the columns that have roles, checked, and the `others` as categories."""
    labels, start = column_labels(header), header.edges[0].line
    ends = [labels.index(name) for name in (roles.source, roles.target)]
    weight, time, relation = (
        None if name is None else labels.index(name)
        for name in (roles.weight, roles.time, roles.relation)
    )

    def blame(bad: Any, *problem: Any) -> ValueError:
        row = int(bad.argmax()) if np.ndim(bad) else bad
        return table.error(table.line_of(start, row), *problem)

    # pandas finds numbers by itself. Columns that are not used are cut to one byte.
    unused = set(range(header.width)) - {*ends, weight, time}
    dtypes: dict[Any, Any] = dict.fromkeys(unused, "S1")
    dtypes |= {labels.index(name): "category" for name in others}
    if relation is not None:
        dtypes[relation] = object
    if weight is not None and (decimal or table.sep == ";"):  # 1.200 may be 1200
        dtypes[weight] = object
    frame, cells = _with_whole_ids(table, header, ends, dtypes, text_ids)
    _check_rows(table, header, frame, dict(zip(ends, cells, strict=True)), blame)

    found = {name: frame[labels.index(name)] for name in others}
    if cells[0].dtype.kind != "i":
        for at, ids in zip(ends, cells, strict=True):
            _check_filled(ids, labels[at], blame)
        apart = roles.source_type != roles.target_type
        groups = [[each] for each in cells] if apart else [cells]
        cells = [each for group in groups for each in as_nodes(group, text_ids, blame)]
    found |= {roles.source: cells[0], roles.target: cells[1]}
    if weight is not None:
        found[roles.weight] = _weights(frame[weight], decimal, table.sep, blame)
    if time is not None:
        found[roles.time] = in_zone(*as_times(frame[time], dayfirst))
    if relation is not None:
        found[roles.relation] = _relations(frame[relation], text_ids, blame)
    return pd.DataFrame(found, copy=False)


def _with_whole_ids(
    table: Table, header: Header, ends: list[int], dtypes: dict, text_ids: bool
) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """Parse with the fastest form of ids that alters none: integers, bytes or text."""
    first = [cell for at in ends for cell in column(header.edges, at)]
    digits = "".join(first).replace("-", "").isdigit() and not text_ids
    size = 8 * ((max(map(len, map(str.encode, ["", *first]))) + 1) // 8 + 1)
    kinds: list[Any] = [None] if digits and not _has_odd_integers(table) else []
    kinds += [f"S{n}" for n in (size, 3 * size) if n <= _MAX_ID_BYTES]
    for kind in [*kinds, "O"]:
        of_ends = dict.fromkeys(ends if kind else (), kind)
        frame = table.frame(header.edges[0].line, header.width, dtypes | of_ends)
        cells = [frame.pop(at).to_numpy(kind) for at in ends]
        if all(_is_uncut(each) if kind else each.dtype.kind == "i" for each in cells):
            break
    return frame, cells


def _has_odd_integers(table: Table) -> bool:
    """Whether a cell is like 007, +7 or -0, which pandas would read as 7, 7 and 0."""
    opens_cell = np.zeros(256, bool)
    opens_cell[list(f'\n\t "{table.sep}'.encode())] = True
    for at in range(0, len(table.text), BLOCK):  # a pattern takes four times as long
        block = table.text[max(at - 2, 0) : at + BLOCK + 2]
        text = np.frombuffer(f"0{block}".encode(), np.uint8)  # 0 precedes the first
        earlier, before, first, second = text[:-3], text[1:-2], text[2:-1], text[3:]
        odd = (first == ord("0")) & _is_digit(second) & ~_is_digit(before)
        odd |= (first == ord("+")) | ((first == ord("-")) & (second == ord("0")))
        if table.sep != " ":  # not the hour in 2024-03-01 08:00
            odd &= (before != ord(" ")) | ~_is_digit(earlier)
        if opens_cell[before[odd]].any():
            return True
    return False


def _is_digit(characters: np.ndarray) -> np.ndarray:
    return characters - ord("0") < 10  # those below wrap around


def _is_uncut(cells: np.ndarray) -> bool:
    """Whether no cell fills its bytes, which may mean that it was cut short."""
    size = cells.itemsize
    return cells.dtype.kind != "S" or not cells.view(bool)[size - 1 :: size].any()


def _check_rows(
    table: Table, header: Header, frame: pd.DataFrame, ids: dict, blame: Any
) -> None:
    last = frame.get(header.width - 1)  # between spaces, a gap shifts the other cells
    if table.sep == " " and last is not None and last.dtype.kind in "OS":
        for row in np.flatnonzero(last == (b"" if last.dtype.kind == "S" else "")):
            raise blame(row, f"expected {header.width} cells, got fewer.")
    kind = next(iter(ids.values())).dtype.kind
    if kind != "i" and max(ids) < len(header.names):
        spell: Any = str if kind == "O" else str.encode
        same = (cells == spell(header.names[at]) for at, cells in ids.items())
        if (again := np.logical_and(*same)).any():
            remedy = "Delete it, or pass {} and {} if it is an edge."
            options = ("skip_lines", header.edges[0].line - 1), ("header", False)
            raise blame(again, "this repeats the header.", remedy, *options)


def _check_filled(ids: np.ndarray, name: Any, blame: Any) -> None:
    if (empty := ids == (b"" if ids.dtype.kind == "S" else "")).any():
        raise blame(
            empty,
            f"an id is missing in column {name!r}, as in {empty.sum():,} of "
            f"{len(ids):,} rows. Fill them in or delete them. To leave them out, pass "
            f"pandas.read_csv(path).dropna(subset=[{name!r}]) to Graph.from_dataframe.",
        )


def _relations(cells: pd.Series, text_ids: bool, blame: Any) -> pd.Categorical:
    numbers, texts = pd.factorize(cells)
    merged, distinct = pd.factorize(texts.str.strip())
    numbers, names = merged[numbers], distinct.tolist()
    if "" in names:
        raise blame(numbers == names.index(""), "the relation is missing.")
    # A stray spelling would take its edges out of `select` unseen.
    dotted = sorted({f"{name}." for name in names}.intersection(names))
    if not text_ids and (alike := lookalikes(names) or dotted):
        problem = f"the relation {alike[-1]!a} looks like another."
        remedy = "Respell it, or pass {} if they differ.", ("text_ids", True)
        raise blame(numbers == names.index(alike[-1]), problem, *remedy)
    return pd.Categorical.from_codes(numbers, plain_ids(names, text_ids))


def _weights(cells: pd.Series, decimal: str | None, sep: str, blame: Any) -> np.ndarray:
    weights = as_numbers(cells, decimal, sep, blame)
    if (bad := ~((weights >= 0) & (weights < np.inf))).any():
        text = str(cells.iloc[bad.argmax()])
        problem = f"the weight {text!r} is not a plain, finite number of at least 0."
        remedy = "Mend it, or pass {} to ignore weights or {} if it has thousands."
        raise blame(bad, problem, remedy, ("weight", False), "decimal")
    return weights
