"""The rows of an edge list as a checked DataFrame of sources, targets and weights."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .cells import as_nodes, as_numbers
from .columns import Columns
from .table import Table

# Longer ids take less memory as strings than in cells of one size.
_MAX_ID_BYTES = 128


def parse_edges(
    table: Table, columns: Columns, apart: bool, decimal: str | None, text_ids: bool
) -> pd.DataFrame:
    """Return the table with ids and weights. If `apart`, each end has its own ids."""
    (names, width, rows), ends, weight = columns.header, columns.ends, columns.weight

    def blame(bad: Any, *problem: Any) -> ValueError:
        row = int(bad.argmax()) if np.ndim(bad) else bad
        return table.error(table.line_of(rows[0].line, row), *problem)

    dtypes: dict[Any, Any] = dict.fromkeys(range(width), "S1")  # unused, so cut short
    dtypes |= dict.fromkeys(columns.called("type"), "category")
    dtypes = {at: dtypes[at] for at in dtypes if at not in (*ends, columns.third)}
    if weight is not None and (decimal or table.sep == ";"):  # 1.200 may be 1200
        dtypes[weight] = object
    sample = [cell for at in ends for cell in columns.values[at]]
    for kind in _id_dtypes(table, sample, text_ids):
        of_ends = dict.fromkeys(ends if kind else (), kind)
        frame = table.frame(rows[0].line, width, dtypes | of_ends)
        cells = [frame.pop(at).to_numpy(kind) for at in ends]
        if all(map(_are_whole, cells)) and (
            kind or {c.dtype.kind for c in cells} == {"i"}
        ):
            break

    last = frame.get(width - 1)  # between spaces, a missing cell shifts the others
    if table.sep == " " and last is not None and last.dtype.kind in "OS":
        for row in np.flatnonzero(last == (b"" if last.dtype.kind == "S" else "")):
            raise blame(row, f"expected {width} cells, got fewer.")
    if kind and names:
        spell: Any = str if kind == "O" else str.encode
        source, target = (spell(columns.name(at)) for at in ends)
        if (again := (cells[0] == source) & (cells[1] == target)).any():
            remedy = "Delete it, or pass {} and {} if it is an edge."
            options = ("skip_lines", rows[0].line - 1), ("header", False)
            raise blame(again, "this repeats the header.", remedy, *options)
    if weight is not None:
        weights = as_numbers(frame[weight], decimal, table.sep, blame)
        if (bad := ~((weights >= 0) & (weights < np.inf))).any():
            text = str(frame[weight].iloc[bad.argmax()])
            problem = (
                f"the weight {text!r} is not a plain, finite number of at least 0."
            )
            remedy = "Mend it, or pass {} to ignore weights or {} if it has thousands."
            raise blame(bad, problem, remedy, ("weight", False), "decimal")
        frame[weight] = weights
    if kind:
        groups = [[each] for each in cells] if apart else [cells]
        cells = [each for group in groups for each in as_nodes(group, text_ids, blame)]
    frame[ends[0]], frame[ends[1]] = cells
    return frame


def _id_dtypes(table: Table, sample: list[str], text_ids: bool) -> list[str | None]:
    """List the ways to parse ids, fastest first. None leaves integers to pandas."""
    start = rf'[\s"{re.escape(table.sep)}]'
    # It would read these as 7, 7 and 0: 007, +7, -0.
    lossy = rf"0(?<={start}0)\d", rf"\+(?<={start}.)", rf"-0(?<={start}..)(?![.,]\d)"
    digits = "".join(sample).replace("-", "").isdigit() and not text_ids
    exact = digits and not any(re.search(pattern, table.text) for pattern in lossy)
    size = 8 * ((max(map(len, map(str.encode, ["", *sample]))) + 1) // 8 + 1)
    sizes = [f"S{n}" for n in (size, 3 * size) if n <= _MAX_ID_BYTES]
    return [*[None] * exact, *sizes, "O"]


def _are_whole(cells: np.ndarray) -> bool:
    """Whether no cell fills its bytes, which may mean that it was cut short."""
    size = cells.itemsize
    return cells.dtype.kind != "S" or not cells.view(bool)[size - 1 :: size].any()
