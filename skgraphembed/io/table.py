"""Delimited text as rows of cells, with errors that give the line."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from .._utils.parameters import BOOLEAN, NONE, Rule, check_parameters, integer
from .cells import SPREADSHEET_ERROR, is_number

#: How many rows are looked at to tell the separator and the columns.
HEAD_ROWS = 1000

_RULES = {
    "sep": Rule(
        'one character, or " " for any whitespace',
        lambda v: isinstance(v, str) and len(v) == 1 and v not in '"\r\n',
    )
    | NONE,
    "comments": Rule(
        'the characters that start a comment, such as "#"',
        lambda v: isinstance(v, str),
    )
    | BOOLEAN
    | NONE,
    "skip_lines": integer(0),
}
# Lines that a tab or a comma seems to split, though whitespace is their separator.
_SPACED = {
    "\t": re.compile(r"\d+ +\d+(\s+[\d.]+)?"),
    ",": re.compile(r"[^\s,]+ +[^\s,]+ +\d+,\d+"),
}


class Row(NamedTuple):
    """A line's number, from 1, and its trimmed cells up to the last filled one."""

    line: int
    cells: list[str]


class Table:
    """The lines of a file. Comments and empty rows are blanked, so numbers hold."""

    #: Whether double quotes enclose a cell, or are characters like any other.
    quoted = True

    def __init__(
        self,
        name: object,
        text: str,
        sep: str | None = None,
        comments: str | bool | None = None,
        skip_lines: int = 0,
    ) -> None:
        check_parameters(
            {"sep": sep, "comments": comments, "skip_lines": skip_lines}, _RULES
        )
        if hint := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):  # Excel's
            sep, skip_lines = sep or hint[1], max(skip_lines, 1)
        if skip_lines:
            *skipped, text = (text + "\n").split("\n", skip_lines)
            text = "\n" * len(skipped) + text
        # With a line 0 in front, every line follows a line end and is quick to find.
        self.name, self.text = name, f"\n{text}\n"
        self.comments: dict[int, str] = {}
        marks = comments if isinstance(comments, str) else "#%"
        if comments is not False and any(mark in text for mark in marks):
            self._take_comments(marks)
        self.sep = sep or self._separator()
        if self.sep == " ":
            self.text = self.text.replace("\t", " ")
        empty_row = rf'\n(?=[^\w\n])(?:[ \t{re.escape(self.sep)}]|"")++(?=\n)'
        self.text = re.sub(empty_row, "\n", self.text)

    def _take_comments(self, marks: str) -> None:
        line = position = 0

        def take(match: re.Match) -> str:
            nonlocal line, position
            line += self.text.count("\n", position, match.end())
            position, self.comments[line] = match.end(), match[1]
            return "\n"

        comment = rf"\n *+(?!{SPREADSHEET_ERROR})([{re.escape(marks)}].*)"
        self.text = re.sub(comment, take, self.text)

    def _separator(self) -> str:
        """Of those that split half of the lines, the one with the steadiest count."""
        found = islice(re.finditer(".+", self.text), HEAD_ROWS)
        unquoted = (re.sub('"[^"]*"', "_", line[0]).strip(" ") for line in found)
        lines = [
            line for line in unquoted if re.search(r"[\s;,|]", line) and line.strip()
        ]
        steadiness = {" ": 0}
        for sep in "\t;,|":
            split = [line for line in lines if sep in line]
            spaced = sep in _SPACED and any(map(_SPACED[sep].fullmatch, lines))
            # The last lines count too, or a long title would outvote a short table.
            splits = 2 * len(split) >= len(lines) or split[-2:] == lines[-2:]
            if split and splits and not spaced:
                steadiness[sep] = max(Counter(s.count(sep) for s in split).values())
        return max(steadiness, key=steadiness.__getitem__)

    def _reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        return csv.reader(
            lines,
            delimiter=self.sep,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )

    def _lines(self, start: int) -> Iterator[str]:
        return map(itemgetter(0), islice(re.finditer(".*\n", self.text), start, None))

    def split(self, line: str) -> list[str]:
        """Return the cells of one line, such as a comment."""
        line = line.replace("\t", " ") if self.sep == " " else line
        return _trimmed(next(self._reader([line[:10_000]], strict=False)))

    def rows(self, start: int = 1, empty: bool = False) -> Iterator[Row]:
        """Yield the rows from line `start` on, without the empty ones unless asked."""
        reader, line = self._reader(self._lines(start)), start
        try:
            for cells in reader:
                if (cells := _trimmed(cells)) or empty:
                    yield Row(line, cells)
                line = start + reader.line_num
        except csv.Error as error:
            raise self.error(
                line, f"a quote is not closed where its cell ends ({error})."
            ) from None

    def rows_with(self, word: str) -> Iterator[list[str]]:
        """Yield the cells of each line in which `word` may end a cell."""
        text, ending = self.text, re.escape(re.split('["\n]', word)[-1] or '"')
        for match in re.finditer(rf"{ending}(?![^\W_]).*", text):
            yield self.split(text[text.rfind("\n", 0, match.start()) + 1 : match.end()])

    @cached_property
    def head(self) -> list[Row]:
        """The first rows."""
        return list(islice(self.rows(), HEAD_ROWS))

    def cells(self, start: int) -> tuple[np.ndarray, np.ndarray]:
        """Return all cells from line `start` on, and how many each row has."""
        cells: list[str] = []
        # Extending one list leaves the garbage collector no rows to visit.
        grown = map(cells.__iadd__, self._reader(self._lines(start)))
        try:
            ends = np.fromiter(map(len, grown), np.intp)
        except csv.Error:
            max(self.rows(start))  # fails again, and knows the line
            raise
        return np.fromiter(cells, object, len(cells)), np.diff(ends, prepend=0)

    def records(self, start: int, dtype: list, expected: str | None = None) -> Any:
        """Parse each line from `start` on as a record of `dtype`.

        Fields of bytes get UTF-8. If a line does not fit, say that it is not what was
        `expected`, or return None.
        """
        text = self.text
        if any(np.dtype(field[1]).kind == "S" for field in dtype):
            text = text.encode().decode("latin-1")  # NumPy stores each code as a byte
        if self.sep == " " and ("  " in text or "\n " in text):
            text = re.sub(" (?<=[ \n] )", "", text)  # to NumPy each space ends a cell
        lines = text.split("\n")[start:]
        if (records := self._load(lines, dtype)) is not None or expected is None:
            return records
        while len(lines) > 1:
            half = len(lines) // 2
            if self._load(lines[:half], dtype) is None:
                lines = lines[:half]
            else:
                start, lines = start + half, lines[half:]
        raise self.error(start, f"expected {expected}.")

    def _load(self, lines: list[str], dtype: Any) -> np.ndarray | None:
        if not any(lines):
            return np.empty(0, dtype)
        try:
            # Before 2.3, NumPy only warns when it cuts 1.5 down to an integer.
            with warnings.catch_warnings(action="error", category=DeprecationWarning):
                records = np.loadtxt(
                    map(str.rstrip, lines, repeat(self.sep + " ")),
                    dtype,
                    comments=None,
                    delimiter=self.sep,
                    quotechar='"' if self.quoted else None,
                    ndmin=1,
                )
        except ValueError:
            return None
        # An open quote would have joined two lines.
        return records if len(records) == len(lines) - lines.count("") else None

    def line_of(self, start: int, row: int, empty: bool = True) -> int:
        """Return the line of a row, which is counted from 0 at line `start`."""
        return next(islice(self.rows(start, empty), row, None)).line

    def error(self, line: int, problem: str) -> ValueError:
        """Return an error that shows the line."""
        shown = self.comments.get(line) or next(self._lines(line)).rstrip("\n")
        shown = shown if len(shown) <= 60 else shown[:57] + "..."
        return ValueError(f"{self.name}, line {line} ({shown!r}): {problem}")

    def check_comments(self, width: int | None = None, integers: bool = False) -> None:
        """Raise for a comment such as ``#python,Ann``, which may be a row of ids.

        Rows have at most `width` cells. Among `integers`, most comments stand out.
        """
        for line, comment in self.comments.items():
            signed = self.comments.get(line + 1, "").startswith("# GMT")  # by NetworkX
            if signed or not re.match(r"[#%](?![\s#%]|$|MatrixMarket)", comment):
                continue
            first, *rest = self.split(comment) or [""]
            named = not is_number(first[1:]) and not first.endswith((":", "="))
            if integers and not (named and rest and is_number(rest[0])):
                continue
            if width is None or 0 < len(rest) < width:
                raise self.error(
                    line,
                    f"is this a comment, or an id that starts with {comment[0]}? Pass "
                    "comments=True to skip such lines or comments=False to read them.",
                )


def _trimmed(cells: list[str]) -> list[str]:
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells
