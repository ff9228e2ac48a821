"""Delimited text as a DataFrame, with errors that give the line."""

import csv
import io
import re
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._utils.errors import OptionError
from .._utils.lazy import lazy
from .._utils.parameters import BOOLEAN, NONE, Rule, check_parameters, instance, integer
from .cells import SPREADSHEET_ERROR

#: How many rows are looked at to tell the separator and the columns.
HEAD_ROWS = 1000
BLOCK = 2**18  # characters that stay in the processor's cache
_MAX_LINE, _MAX_COLUMNS = 1_000_000, 20_000
_BREAK_IT = "Are its line breaks missing? For lists of neighbours use read_adjlist."

_RULES = {
    "sep": Rule(
        'the characters between cells, or " " for any whitespace',
        lambda v: isinstance(v, str) and bool(re.fullmatch(r'[^"\r\n]|[:|;]+', v)),
    )
    | NONE,
    "comments": instance("the characters that start a comment", str) | BOOLEAN | NONE,
    "skip_lines": integer(0),
}
# Lines that a tab or a comma seems to split, though whitespace is their separator.
_SPACED = {"\t": r"\d+ +\d+(\s+[\d.]+)?", ",": r"[^\s,]+ +[^\s,]+ +\d+,\d+"}


class Row(NamedTuple):
    """A line's number, from 1, and its trimmed cells up to the last filled one."""

    line: int
    cells: list[str]


class Table:
    """The lines of a file. Comments and empty rows are blanked, so numbers hold."""

    quoting: Any = csv.QUOTE_MINIMAL

    def __init__(
        self,
        name: object,
        text: str,
        sep: str | None = None,
        comments: str | bool | None = None,
        skip_lines: int = 0,
        ragged: bool = False,
    ) -> None:
        check_parameters(locals(), _RULES)
        self.ragged = ragged  # rows of any length, which make no DataFrame
        for at in range(0, 0 if ragged else len(text) - _MAX_LINE, _MAX_LINE // 2):
            if text.find("\n", at, at + _MAX_LINE) < 0:
                length = f"over {_MAX_LINE:,} characters"
                raise ValueError(f"{name} has a line of {length}. {_BREAK_IT}")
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
        if len(self.sep) > 1:  # the fast parsers take one character
            self.text, self.sep = self.text.replace(self.sep, "\t"), "\t"
        gap = rf"[ \t{re.escape(self.sep)}]"
        last_cells = " ", "\t", self.sep, '""'
        if self.sep != " " and any(_holds(self.text, f"{c}\n") for c in last_cells):
            idle = rf'(?<!{gap})(?<!{gap}"")(?:{gap}|(?<={gap}|\n)"")++\n'
            self.text = re.sub(idle, "\n", self.text)  # trailing and empty cells

    def _take_comments(self, marks: str) -> None:
        line = position = 0

        def take(match: re.Match) -> str:
            nonlocal line, position
            if match[1] is None:
                return match[0]
            line += self.text.count("\n", position, match.end())
            position, self.comments[line] = match.end(), match[1]
            return "\n"

        comment = rf"\n *+(?!{SPREADSHEET_ERROR})([{re.escape(marks)}].*)"
        last = deque(re.finditer(comment, self.text), 1)
        end = last[0].end() if last else 0
        if (
            self.text.find('"', 0, end) >= 0
        ):  # a line within a quoted cell is no comment
            comment += r'|"(?<=[\s,;|]")(?:[^"]|"")*+"(?=[\s,;|])'
            end = len(self.text)
        self.text = re.sub(comment, take, self.text[:end]) + self.text[end:]

    def _separator(self) -> str:
        """Of those that split half of the lines, the one with the steadiest count."""
        found = islice(re.finditer("\n(.{1,10000})", self.text), HEAD_ROWS)
        unquoted = [re.sub('"[^"]*"', "_", line[1]).strip(" ") for line in found]
        if unquoted and all(re.fullmatch(r"\w+(::[\w.]+)+", s) for s in unquoted[-9:]):
            return "::"  # as in MovieLens
        lines = [s for s in unquoted if re.search(r"[\s;,|]", s) and s.strip()]
        steadiness = {" ": 0}
        for sep in "\t;,|":
            split = [line for line in lines if sep in line]
            spaced = any(map(re.compile(_SPACED.get(sep, "")).fullmatch, lines))
            # The last lines count too, or a long title would outvote a short table.
            splits = 2 * len(split) >= len(lines) or split[-2:] == lines[-2:]
            if split and splits and not spaced:
                steadiness[sep] = max(Counter(s.count(sep) for s in split).values())
        sep = max(steadiness, key=steadiness.__getitem__)
        spaces = {line.replace(f"{sep} ", sep).count(" ") for line in lines}
        if 0 < steadiness[sep] < len(lines) > 2 and len(spaces) == 1 and any(spaces):
            problem = f"Is {self.name} split by {sep!r} or by spaces?"
            raise OptionError(problem, "Pass {} or {}.", ("sep", sep), ("sep", " "))
        return sep

    def _lines(self, start: int) -> Iterator[re.Match]:
        return islice(re.finditer(".*\n", self.text), start, None)

    def _reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        if self.sep == " ":
            lines = (line.replace("\t", " ") for line in lines)
        dialect = {"delimiter": self.sep, "quoting": self.quoting, "strict": strict}
        return csv.reader(lines, skipinitialspace=True, **dialect)

    def split(self, line: str) -> list[str]:
        """Return the cells of one line, such as a comment."""
        return _trimmed(next(self._reader([line[:10_000]], strict=False)))

    def rows(self, start: int = 1) -> Iterator[Row]:
        """Yield the filled rows from line `start` on: a few, or to find a bad one."""
        reader, line = self._reader(match[0] for match in self._lines(start)), start
        try:
            for cells in reader:
                if cells := _trimmed(cells):
                    yield Row(line, cells)
                line = start + reader.line_num
        except csv.Error:
            if (length := len(next(self._lines(line))[0])) > csv.field_size_limit():
                problem = f"this line is {length:,} characters long, in too few cells."
            else:
                problem = "a quote is not closed where its cell ends."
            raise self.error(line, problem) from None

    @lazy
    def head(self) -> list[Row]:
        """The first rows."""
        rows = list(islice(self.rows(), HEAD_ROWS))
        for line, cells in rows:
            if len(cells) > _MAX_COLUMNS and not self.ragged:
                length = f"{len(cells):,} cells, and a table at most {_MAX_COLUMNS:,}"
                raise self.error(line, f"this is a line of {length}. {_BREAK_IT}")
        return rows

    def frame(self, start: int, width: int, dtypes: dict[int, Any]) -> pd.DataFrame:
        """Parse the rows from line `start` on. Missing cells are empty strings."""
        if self.quoting != csv.QUOTE_NONE and '"' in self.text:
            try:  # to pandas, a stray quote joins lines unseen
                deque(self._reader(match[0] for match in self._lines(start)), 0)
            except csv.Error:
                deque(self.rows(start), 0)  # fails again, and knows the line
        stream = _Stream(self.text, next(self._lines(start)).start())
        try:
            with warnings.catch_warnings(action="ignore"):  # of what is checked here
                frame = pd.read_csv(
                    stream,
                    sep=r"\s+" if self.sep == " " else self.sep,
                    names=range(width + 1),  # pandas may cut a long row in silence
                    dtype={**dtypes, width: "S1"},
                    index_col=False,
                    na_filter=False,
                    quoting=self.quoting,
                    skipinitialspace=True,
                )
            if not frame.pop(width).to_numpy("S1").view(bool).any():
                return frame
        except pd.errors.ParserError:
            pass
        self.check_width(self.rows(start), width)
        raise self.error(start, f"the rows from here on are no table of {width} cells.")

    def check_width(self, rows: Iterable[Row], width: int) -> None:
        """Raise for the first row that has more cells than the table."""
        for row in rows:
            if len(row.cells) > width:
                raise self.error(
                    row.line,
                    f"expected {width} cells, got more.",
                    "Put text that holds the separator in double quotes, or pass {}. "
                    "For lists of neighbours, use read_graph with {}.",
                    *("sep", ("format", "adjlist")),
                )

    def line_of(self, start: int, row: int) -> int:
        """Return the line of a row, which is counted from 0 at line `start`."""
        return deque(islice(self.rows(start), row + 1), 1)[0].line

    def error(self, line: int, problem: str, *remedy: Any) -> OptionError:
        """Return an error that shows the line. `remedy` is as for `OptionError`."""
        shown = self.comments.get(line) or next(self._lines(line))[0].rstrip("\n")
        shown = shown if len(shown) <= 60 else shown[:57] + "..."
        return OptionError(f"{self.name}, line {line} ({shown!r}): {problem}", *remedy)

    def ask(self, line: int, question: str, *remedy: Any) -> OptionError:
        """Return an error that shows the first rows as well."""
        first = [[cell[:30] for cell in row.cells[:20]] for row in self.head[:3]]
        return self.error(line, f"{question} The first rows are {first}.", *remedy)


class _Stream(io.TextIOBase):
    """Text from some position on, as a file. `io.StringIO` would copy all of it."""

    def __init__(self, text: str, position: int) -> None:
        self._text, self._position = text, position

    def read(self, size: int | None = -1) -> str:
        start = self._position
        self._position = len(self._text) if size is None or size < 0 else start + size
        return self._text[start : self._position]


def _holds(text: str, part: str) -> bool:
    """Like ``part in text``, which is slow for a part made of common characters."""
    if part[0] not in text:
        return False
    codes = part.encode()
    for at in range(0, len(text), BLOCK):
        block = np.frombuffer(text[at : at + BLOCK + len(part)].encode(), np.uint8)
        length = max(len(block) - len(codes) + 1, 0)
        matches = (block[i : i + length] == code for i, code in enumerate(codes))
        if reduce(np.logical_and, matches).any():
            return True
    return False


def column(rows: list[Row], at: int) -> list[str]:
    """Return the filled cells at one position."""
    return [cell for row in rows for cell in row.cells[at : at + 1] if cell]


def _trimmed(cells: list[str]) -> list[str]:
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells
