"""The text of attributes as numbers, dates, vectors or words."""

import re
from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._utils.errors import RowError
from ..graph.times import READING_OF_DAYFIRST, read_times
from .cells import UNIT, is_date, is_number, read_number_columns, without_missing
from .delimited import HEAD_ROWS

_REAL = r"[-+]?\d+(\.\d*)?(e[-+]?\d+)?"
_is_vector = re.compile(
    rf"(?=[\[(]|.*\..*\.)[\[(]?\s*{_REAL}([,;\s]+{_REAL})+\s*[\])]?", re.IGNORECASE
).fullmatch


def read_values(
    columns: dict[Hashable, pa.ChunkedArray],
    categories: Collection[Hashable],
    decimal: str | None,
    dayfirst: bool | None,
    sep: str,
) -> pd.DataFrame:
    """Read each column as what most of its cells are. Any other cell is an error."""
    values: dict[Hashable, Any] = {}
    numbers = {}
    for name, cells in columns.items():
        filled = without_missing(cells)
        kind = "text" if name in categories else _kind(filled.drop_null().unique())
        if kind == "number":
            numbers[name] = _without_unit(filled)
        elif kind == "date":
            values[name] = _dates(filled, dayfirst)
        elif kind == "vector":
            values[name] = _vectors(filled)
        else:
            values[name] = as_text(cells)
    if numbers:
        try:
            rows = read_number_columns(list(numbers.values()), decimal, sep)
        except RowError as error:
            problem, remedy, *options = error.args
            remedy += " Name columns of codes with {}."
            raise RowError(error.row, problem, remedy, *options, "categories") from None
        values |= zip(numbers, rows, strict=True)
    return pd.DataFrame({name: values[name] for name in columns})


def as_text(cells: pa.ChunkedArray) -> pd.Series:
    """Return cells as strings, with one Unicode form for each accented letter."""
    return cells.to_pandas().str.normalize("NFC")


def _kind(distinct: pa.Array) -> str:
    """Return what most values are, so that one bad cell makes no text of a column."""
    sample = distinct[:: 1 + len(distinct) // HEAD_ROWS].to_pylist()
    for kind, fits in ("date", is_date), ("vector", _is_vector), ("number", is_number):
        if 2 * sum(1 for cell in sample if fits(cell)) > len(sample):
            return kind
    return "text" if sample else "number"


def _without_unit(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Drop the currency or percent sign, which all cells but zeros must share."""
    units = pc.extract_regex(cells, f"(?P<unit>{UNIT})").drop_null()
    if not len(units):
        return cells
    unit = units[0]["unit"].as_py()
    lacks_unit = pc.and_not(pc.not_equal(cells, "0"), pc.match_substring(cells, unit))
    row = pc.index(lacks_unit, True).as_py()
    if row >= 0:
        raise RowError(row, f"this lacks the unit {unit}. Use one unit for all rows.")
    return pc.replace_substring_regex(cells, rf"[\s\xa0]?[{unit}][\s\xa0]?", "")


def _dates(cells: pa.ChunkedArray, dayfirst: bool | None) -> pd.Series:
    rows = np.flatnonzero(cells.is_valid())
    try:
        times = read_times(cells.drop_null(), READING_OF_DAYFIRST[dayfirst])
    except RowError as error:
        raise RowError(rows[error.row], *error.args) from None
    return pd.Series(times.values, rows).reindex(range(len(cells)))


def _vectors(cells: pa.ChunkedArray) -> pd.Series:
    vectors = {}
    for row, cell in cells.to_pandas().dropna().items():
        try:
            vectors[row] = np.array(re.findall(r"[^][(),;\s]+", cell), float)
        except ValueError:
            raise RowError(row, f"{cell[:30]!r} stands among vectors.") from None
    return pd.Series(vectors, dtype=object).reindex(range(len(cells)))
