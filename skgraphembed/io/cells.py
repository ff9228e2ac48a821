"""The text of cells as numbers, and the words that stand for a missing value."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._utils.errors import RowError

#: In any letter case, these are missing values among numbers, dates and labels.
MISSING = "", "?", "-", "na", "n/a", "#n/a", "nan", "null", "\\n"
SPREADSHEET_ERROR = r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|SPILL|VALUE)!)"
UNIT = "[$€£¥%]"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"

# These two tell what a cell looks like. They do not say that it can be read.
is_number = re.compile(
    rf"[-+]?(?:{UNIT}\s?-?)?[.,]?\d(?:[.,]?\d|[\s']\d{{3}})*\.?(?:e[-+]?\d+)?(?:\s?{UNIT})?",
    re.IGNORECASE,
).fullmatch
is_date = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d\d(?:\d\d)?)(?:[ t].*)?"
    rf"|(?:\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ]\d\d+(?: .*)?",
    re.IGNORECASE,
).fullmatch


def is_missing(cell: str) -> bool:
    """Whether a cell is a word for a missing value."""
    return cell.lower() in MISSING


def without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the cells with null for each word for a missing value."""
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), pa.array(MISSING)), None, cells)


def matches(cells: Any, pattern: str) -> np.ndarray:
    """Return which cells match a regular expression from their start to their end."""
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$")
    return np.asarray(found.fill_null(False))


def as_integers(cells: pa.ChunkedArray) -> np.ndarray | None:
    """Return integers if they give the same text back, so that 007 is not 7."""
    try:
        cells[:100].cast(pa.int64())  # A cast that fails still reads every cell.
        integers = cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    # Only a cell that starts with a sign or a zero can be another spelling.
    doubtful = cells.filter(pc.less(cells, "1"))
    respelled = doubtful.cast(pa.int64()).cast(doubtful.type)
    if cells.null_count or not respelled.equals(doubtful):
        return None
    return integers.to_numpy()


def as_floats(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """Read cells with this decimal mark. Those that are no such numbers become null."""
    grouping = "[,' \xa0\u202f]" if decimal == "." else "[.' \xa0\u202f]"
    whole = rf"\d+|[1-9]\d{{0,2}}({grouping}\d{{3}})+"
    number = rf"[-+]?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?"
    numbers = pc.if_else(matches(cells, number), cells, None)
    numbers = pc.replace_substring_regex(numbers, grouping, "")
    return pc.replace_substring(numbers, ",", ".").cast(pa.float64())


def read_numbers(cells: pa.ChunkedArray, decimal: str | None, sep: str) -> np.ndarray:
    """Return floats, with NaN for null, by the decimal mark that fits every cell."""
    # Semicolons are the sign of a country in which 1.200 may well be 1200.
    if decimal == "." or (decimal is None and sep != ";"):
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64()).to_numpy()
    readings = [as_floats(cells, mark) for mark in decimal or ".,"]
    best = min(readings, key=lambda numbers: numbers.null_count)
    if best.null_count > cells.null_count:
        row = pc.index(pc.and_(best.is_null(), cells.is_valid()), True).as_py()
        problem = f"{cells[row].as_py()!r} is not a number with this file's decimals."
        raise RowError(row, problem, "Mend it, or pass {}.", "decimal")
    for other in readings:
        if other.null_count == best.null_count and not other.equals(best):
            row = pc.index(pc.not_equal(other, best), True).as_py()
            problem = f"which is the decimal mark in {cells[row].as_py()!r}?"
            raise RowError(row, problem, "Name it with {}.", "decimal")
    return best.to_numpy()


def read_number_columns(
    columns: list[pa.ChunkedArray], decimal: str | None, sep: str
) -> np.ndarray:
    """Return a row of floats for each column. One decimal mark holds for all."""
    chunks = [chunk for column in columns for chunk in column.chunks]
    try:
        numbers = read_numbers(pa.chunked_array(chunks), decimal, sep)
    except RowError as error:
        raise RowError(error.row % len(columns[0]), *error.args) from None
    return numbers.reshape(len(columns), -1)
