"""Tell a table's title and header from its rows.

1. The header is the first row that has known names, or text above numbers or dates.
   What stands above it is a title.
2. Failing that, a comment above the rows may hold the names.
3. Failing that, the first row must be plainly data, or we ask. A title above it is
   then one cell, or between spaces words above rows of numbers.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import filterfalse
from typing import NamedTuple

from ..graph.names import names_ends
from .cells import is_date, is_missing, is_number
from .delimited import DelimitedText, Row

#: A header is looked for in so many of the first rows.
_TITLE_ROWS = 30
#: An id is looked for in about a million rows, as each search takes time.
_SEARCHED_BYTES = 2**24

#: Says something about the cells of a row.
RowTest = Callable[[list[str]], bool]


class Header(NamedTuple):
    """The names of the columns, if any, their number, and the first rows below."""

    names: list[str]
    width: int
    rows: list[Row]


def find_header(
    text: DelimitedText, are_names: RowTest, header: bool | RowTest | None
) -> Header:
    """Return the header of a table. `are_names` knows the usual names of its columns.

    `header` says whether there is one, or tells it from a first row that could be data.
    """
    rows, width = text.head, _usual_width(text.head)
    if not rows:
        return Header([], 0, [])
    # A row with fewer cells may be a title, and between spaces so may one with more.
    most = width if text.sep == " " else float("inf")
    full = [at for at, row in enumerate(rows) if width <= len(row.cells) <= most]

    names: list[str] = []
    if header is not False:
        for at in full[:_TITLE_ROWS]:
            if _is_header(text, at, are_names):
                _check_title(text, [rows[above] for above in full if above < at], at)
                return _header_at(at, rows)
        names = _names_in_comment(text, rows[full[0] :], are_names)
        if not names and (header is True or _settle_first_row(text, full[0], header)):
            return _header_at(full[0], rows)

    # Without a header to end the title, its lines must be plainly no rows.
    title, body = rows[: full[0]], rows[full[0] :]
    are_sentences = text.sep == " " and without_title(rows)[0].line >= body[0].line
    if are_sentences or all(_is_caption(text, row) for row in title):
        rows = body
    if rows[0].n_written < width:
        problem = f"expected {width} cells, as in the rows below."
        remedy = "Mend the line, or skip it with {}.", ("skip_lines", rows[0].line)
        raise text.error(rows[0].line, problem, *remedy)
    return Header(names, width, rows)


def without_title(rows: list[Row]) -> list[Row]:
    """Leave out the first lines if they are words, and the rows start with numbers."""
    numbered = [bool(is_number(row.cells[0])) for row in rows]
    start = numbered.index(True) if any(numbered) else 0
    # A word before a number, as in "hub 1 2", is an id, and "1;2" is a bad row.
    is_title = not any(
        re.match(r"\d|\S+ \d+( |$)", " ".join(row.cells)) for row in rows[:start]
    )
    has_numbered_rows = all(numbered[start:]) and len(rows) > 2 * start
    return rows[start:] if is_title and has_numbered_rows else rows


def _is_caption(text: DelimitedText, row: Row) -> bool:
    """Whether a line is one cell of words, which is no id."""
    cells = _ids(row.cells)
    return len(cells) == 1 and not cells[0][0].isdigit() and not _shares_id(text, row)


def _header_at(at: int, rows: list[Row]) -> Header:
    return Header(rows[at].cells, len(rows[at].cells), rows[at + 1 :])


def _usual_width(rows: list[Row]) -> int:
    """Return the number of filled columns in most rows. A tie goes to the later."""
    counts = Counter(row.n_written for row in reversed(rows) if len(row.cells) > 1)
    usual = max(counts, key=counts.__getitem__, default=1)
    return max((len(row.cells) for row in rows if row.n_written == usual), default=1)


def _is_header(text: DelimitedText, at: int, are_names: RowTest) -> bool:
    row, below = text.head[at], text.head[at + 1 :]
    if not _could_be_names(row.cells):
        return False
    if row.cells[:3] == ["", "0", "1"]:  # So pandas names its index and its columns.
        return bool(below and below[0].cells[0])
    has_names, stands_out = are_names(row.cells), _is_above_values(row.cells, below)
    # Two signs settle it. One will do unless the row's words are ids elsewhere.
    if has_names and stands_out:
        return True
    return (has_names or stands_out) and not _shares_id(text, row)


def _check_title(text: DelimitedText, title: list[Row], at: int) -> None:
    """Ask about a line above the header that would fit among the rows below it."""
    for row in title:
        if all(row.cells[:2]) and not _is_above_values(row.cells, text.head[at + 1 :]):
            line = text.head[at].line
            raise text.error(
                row.line,
                f"this looks like a row, but line {line} like the header.",
                "If it is a title, pass {}. If there is no header, pass {}.",
                ("skip_lines", line - 1),
                ("header", False),
            )


def _names_in_comment(text: DelimitedText, rows: list[Row], are_names: RowTest) -> list:
    """Return a header such as ``# source target``, as SNAP and NumPy write it."""
    found, width = [], _usual_width(rows)
    for line, comment in text.comments():
        if line > rows[0].line:
            break
        names = text.split(comment.lstrip("#% "))
        # Between spaces, any sentence would be text above the numbers.
        are_words = text.sep != " " and all(map(str.isidentifier, names))
        stands_out = are_words and _is_above_values(names, rows)
        if len(names) == width and (are_names(names) or stands_out):
            found = names
    return found


def _settle_first_row(text: DelimitedText, at: int, is_header: RowTest | None) -> bool:
    """Return whether a first row without any sign of a header is one, or ask."""
    row, last = text.head[at], text.head[-1]
    is_numbered = all(map(_is_value, _ids(row.cells) + _ids(last.cells)[:1]))
    if is_numbered or not _could_be_names(row.cells):
        return False
    if is_header:
        return is_header(row.cells)
    if not names_ends(row.cells) and _shares_id(text, row):
        return False
    raise text.error(
        row.line,
        "is this a header, or a row like the others?",
        "Pass {} or {}, and {} if a title comes first.",
        ("header", True),
        ("header", False),
        "skip_lines",
    )


def _is_value(cell: str) -> bool:
    return bool(is_number(cell) or is_date(cell))


def _could_be_names(cells: list[str]) -> bool:
    """Whether any numbers in a row are years, or count from 0 as pandas' names do."""
    values = list(filter(_is_value, cells))
    are_years = all(re.fullmatch(r"(19|20)\d\d", value) for value in values)
    return are_years or values == list(map(str, range(len(values))))


def _is_above_values(cells: list[str], below: list[Row]) -> bool:
    """Whether a row of names has a word above a column of numbers or dates."""
    # A row with one number, or with a word such as NA, may be an edge with a bad cell.
    if sum(map(_is_value, cells)) == 1 or any(map(is_missing, filter(None, cells))):
        return False
    for at, name in enumerate(cells):
        if name and not _is_value(name):
            column = [row.cells[at] for row in below if at < len(row.cells)]
            filled = [cell for cell in column if not is_missing(cell)]
            if filled and all(map(_is_value, filled)):
                return True
    return False


def _ids(cells: list[str]) -> list[str]:
    """Return the cells in which ids usually stand. They may follow an empty margin."""
    return [cell for cell in cells if cell][:2]


def _shares_id(text: DelimitedText, row: Row) -> bool:
    """Whether a word of a row is an id in another, which is no copy of it."""
    for word in filterfalse(_is_value, _ids(row.cells)):
        # Only the lines that hold the word are split, to keep this quick.
        pattern = re.compile(rb"%b(?!\w).*" % re.escape(word.encode()))
        for match in pattern.finditer(text.content, 0, _SEARCHED_BYTES):
            start = text.content.rfind(b"\n", 0, match.start()) + 1
            cells = text.split(
                text.content[start : match.end()].decode(errors="ignore")
            )
            if word in _ids(cells) and cells != row.cells:
                return True
    return False
