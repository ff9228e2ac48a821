"""The cells of a table of nodes as numbers, dates, vectors or text."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._utils.errors import OptionError
from ..graph.times import as_times
from .cells import as_numbers
from .table import HEAD_ROWS, Table

_MISSING = ["", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none"]
_UNIT = r"[$€£¥%]"
_REAL = r"[-+]?\d+(\.\d*)?(e[-+]?\d+)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
#: What most values of a column look like if it is of each kind, in the order tried.
_PATTERNS = {
    "date": rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?)([ t].*)?"
    rf"|(\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ]\d\d+( .*)?",
    "vector": rf"(?=[\[(]|.*\..*\.)[\[(]?\s*{_REAL}([,;\s]+{_REAL})+\s*[\])]?",
    "number": rf"[-+]?{_UNIT}?\s?-?[\d.,\s']*\d(e[-+]?\d+)?\s?{_UNIT}?",
}
_is_code = re.compile(r"\d+(-\d+)?").fullmatch


def parse_values(
    frame: pd.DataFrame,
    names: dict[int, Any],
    verbatim: Sequence[int],
    decimal: str | None,
    dayfirst: bool | None,
    table: Table,
    start: int,
) -> None:
    """Convert in place the columns that pandas left as text, but for `verbatim`.

    The frame holds the rows of `table` from line `start` on.
    """

    def blame(row: int, *problem: Any) -> ValueError:
        return table.error(table.line_of(start, row), *problem)

    numbers = {}
    for at in [at for at in frame if frame[at].dtype.kind == "O"]:
        cells = frame[at].astype(str).str.strip().str.normalize("NFC")
        frame[at] = cells.mask(cells == "")
        filled = cells[~cells.str.lower().isin(_MISSING)]
        kind = None if at in verbatim else _kind(filled.unique().tolist())
        if kind == "number":
            numbers[at] = _without_unit(filled, blame)
        elif kind == "date":
            frame[at] = _dates(filled, dayfirst, f"{table.name}, column {names[at]!r}")
        elif kind == "vector":
            frame[at] = _vectors(filled, blame)
        elif kind == "code":
            frame[at] = filled.astype("category")
    if not numbers:
        return
    cells = pd.concat(numbers)  # one decimal mark holds for all columns
    values = as_numbers(
        cells.to_numpy(object),
        decimal,
        table.sep,
        lambda place, *problem: blame(cells.index[place][1], *problem),
    )
    for (at, row), cell in cells[np.isnan(values)].items():
        raise blame(
            row,
            f"{cell!r} stands among the numbers of column {names[at]!r}.",
            "Mend it, or pass {} if it groups thousands, or {} if they are codes.",
            *("decimal", ("categories", names[at])),
        )
    ends = np.cumsum(list(map(len, numbers.values())))[:-1]
    for (at, filled), part in zip(numbers.items(), np.split(values, ends), strict=True):
        frame[at] = pd.Series(part, filled.index)


def _kind(distinct: list[str]) -> str | None:
    """Return what most values are, so that one bad cell makes no text of a column."""
    if all(map(_is_code, distinct)) and any("-" in cell for cell in distinct):
        return "code"  # such as the postcodes 48009 and 48009-1234
    some = distinct[:: 1 + len(distinct) // HEAD_ROWS]
    for kind, pattern in _PATTERNS.items():
        matches = filter(re.compile(pattern, re.IGNORECASE).fullmatch, some)
        if 2 * len(list(matches)) > len(some):
            return kind
    return None if distinct else "number"


def _without_unit(cells: pd.Series, blame: Callable) -> pd.Series:
    """Drop the currency or percent sign, which all cells but zeros must share."""
    if not re.search(_UNIT, "".join(cells.tolist())):
        return cells
    units = cells[cells != "0"].str.extract(f"({_UNIT})", expand=False).fillna("")
    for row in units.index[units != units.iloc[0]]:
        problem = f"{cells[row]!r} has another unit than {cells[units.index[0]]!r}."
        raise blame(row, f"{problem} Write the column in one unit.")
    return cells.str.replace(rf"\s?{_UNIT}\s?", "", regex=True)


def _dates(cells: pd.Series, dayfirst: bool | None, where: str) -> pd.Series:
    try:
        return pd.Series(as_times(cells, dayfirst)[0], cells.index)
    except OptionError as error:
        options = ("dayfirst", True), ("dayfirst", False)
        problem = f"{where}: {error.args[0]}"
        raise OptionError(problem, "Pass {} or {}.", *options) from None
    except ValueError as error:
        remedy = "If they are no dates, pass {}.", "categories"
        raise OptionError(f"{where}: {error}", *remedy) from None


def _vectors(cells: pd.Series, blame: Callable) -> pd.Series:
    vectors = []
    for row, cell in cells.items():
        try:
            vectors.append(np.array(re.findall(r"[^][(),;\s]+", cell), float))
        except ValueError:
            raise blame(row, f"{cell[:30]!r} stands among vectors. Mend it.") from None
    return pd.Series(vectors, cells.index, object)
