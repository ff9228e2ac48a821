"""Tell a table's title, comments and header from its rows.

A line that could be a row is never skipped without a question. A row is *full* if it
has as many cells as the table, and a *value* is a cell that is a number or a date.
"""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from .cells import is_date, is_missing, is_number
from .delimited import DelimitedText, Row

#: A header is looked for in so many of the first rows.
_TITLE_ROWS = 30
_is_year = re.compile(r"(19|20)\d\d").fullmatch


class Conventions(NamedTuple):
    """What one kind of table, such as that of edges, is known to look like."""

    #: How many of its first columns hold ids.
    n_ids: int
    #: Whether these cells are the usual names of its columns.
    are_names: Callable[[list[str]], bool]
    #: Whether a first row is a header, if nothing in the file says. By default we ask.
    is_header: Callable[[list[str]], bool] | None = None


class Header(NamedTuple):
    """The names of the columns, if any, their number, and the first rows below."""

    names: list[str]
    width: int
    rows: list[Row]


def find_header(
    text: DelimitedText, conventions: Conventions, header: bool | None
) -> Header:
    """Return the header. `header` says whether there is one, if the caller knows."""
    rows, width = text.head, _usual_width(text.head)
    if not rows:
        return Header([], 0, [])
    # A sentence has any number of cells between its spaces.
    full = [
        at
        for at, row in enumerate(rows)
        if len(row.cells) == width or (len(row.cells) > width and text.sep != " ")
    ]
    if header is not False:
        for at in full[:_TITLE_ROWS]:
            if _is_clearly_header(text, conventions, at):
                above = [rows[other] for other in full if other < at]
                _check_title(text, conventions, above, at)
                return Header(rows[at].cells, len(rows[at].cells), rows[at + 1 :])
        names = _names_in_comment(text, conventions, width)
        if names:
            return Header(names, width, rows)
        at = full[0]
        if header or _settle_first_row(text, conventions, at):
            return Header(rows[at].cells, len(rows[at].cells), rows[at + 1 :])

    # Without a header to end the title, each line must be plainly no row.
    start = 0
    while start < full[0] and _is_title(text, conventions, rows[start], rows[full[0]]):
        start += 1
    first = rows[start]
    if start < full[0] and (first.n_written < width or text.sep == " "):
        raise text.error(
            first.line,
            f"expected {width} cells, as in the rows below, got {len(first.cells)}.",
            "Mend the line, or skip it with {}.",
            ("skip_lines", first.line),
        )
    return Header([], width, rows[start:])


def _usual_width(rows: list[Row]) -> int:
    """Return the number of filled columns in most rows. A tie goes to the later."""
    counts = Counter(row.n_written for row in reversed(rows) if len(row.cells) > 1)
    usual = max(counts, key=counts.__getitem__, default=1)
    return max((len(row.cells) for row in rows if row.n_written == usual), default=1)


def _is_clearly_header(text: DelimitedText, conventions: Conventions, at: int) -> bool:
    """Whether a row has usual names, or text above numbers or dates, and no ids."""
    row, below = text.head[at], text.head[at + 1 :]
    values = [cell for cell in row.cells if _is_value(cell)]
    if not _could_be_names(values):
        return False
    if len(values) > 1 and row.cells == ["", *values]:
        # pandas writes ",0,1" above its index. An empty margin would go on below.
        return bool(below and below[0].cells[0])
    has_usual_names = conventions.are_names(row.cells)
    # A row with one number, or with a word such as NA, may be an edge with a bad cell.
    may_be_bad_row = len(values) == 1 or any(c and is_missing(c) for c in row.cells)
    stands_out = _is_text_above_values(row.cells, below) and not may_be_bad_row
    # Two signs settle it. One will do unless the row's words are ids elsewhere.
    if has_usual_names and stands_out:
        return True
    return (has_usual_names or stands_out) and not _has_id(text, conventions, row)


def _check_title(
    text: DelimitedText, conventions: Conventions, above: list[Row], at: int
) -> None:
    """Ask about a full row above a header, unless both are beyond doubt."""
    (line, names, _), below = text.head[at], text.head[at + 1 :]
    for row in above:
        is_no_row = _is_text_above_values(row.cells, below)
        if all(row.cells[:2]) and not (is_no_row and conventions.are_names(names)):
            raise text.error(
                row.line,
                f"this looks like a row, but line {line} like the header.",
                "If it is a title, delete it or pass {}. With no header, pass {}.",
                ("skip_lines", line - 1),
                ("header", False),
            )


def _names_in_comment(
    text: DelimitedText, conventions: Conventions, width: int
) -> list[str]:
    """Return a header such as ``# source target``, as SNAP and NumPy write it."""
    found: list[str] = []
    for line, comment in text.comments():
        if line > text.head[0].line:
            break
        names = text.split(comment.lstrip("#% "))
        if len(names) != width or any(map(_is_value, names)):
            continue
        # Between spaces, any sentence is text above the numbers.
        words = text.sep != " " and all(map(str.isidentifier, names))
        labels = words and _is_text_above_values(names, text.head)
        if conventions.are_names(names) or labels:
            found = names
    return found


def _settle_first_row(text: DelimitedText, conventions: Conventions, at: int) -> bool:
    """Return False if the first full row is clearly no header. Otherwise ask."""
    row, below = text.head[at], text.head[at + 1 :]
    if not _could_be_names([cell for cell in row.cells if _is_value(cell)]):
        return False
    for place, cell in _ids(row, conventions):
        column = _column(below, place)
        if _is_value(cell) and (not column or any(map(_is_value, column))):
            return False
    if not conventions.are_names(row.cells) and _has_id(text, conventions, row):
        return False
    if conventions.is_header:
        return conventions.is_header(row.cells)
    raise text.error(
        row.line,
        "is this a header, or a row like the others?",
        "Pass {} or {}, and {} if a title comes first.",
        ("header", True),
        ("header", False),
        "skip_lines",
    )


def _is_title(
    text: DelimitedText, conventions: Conventions, row: Row, first: Row
) -> bool:
    """Whether a line above a table without a header is one cell, or a sentence."""
    cells = [cell for cell in row.cells if cell]
    sentence = text.sep == " " and all(map(_is_value, first.cells))
    if _is_value(cells[0]) or conventions.are_names(cells):
        return False
    if len(cells) > 1:
        return sentence
    # One cell of several numbers is a row with another separator.
    numbers = all(map(is_number, re.split(r"[\s,;|]+", cells[0])))
    return not (numbers or _has_id(text, conventions, row))


def check_comments(text: DelimitedText, header: Header | None = None) -> None:
    """Ask about a comment that could be a row, such as ``#python,Ann``.

    Without a `header`, rows may have any number of cells.
    """
    rows = header.rows if header else text.head
    ids = [cell for row in rows[len(rows) // 2 :] for cell in row.cells[:2]]
    numbered = bool(ids) and all(map(is_number, ids))
    for line, comment in text.comments():
        if _could_be_row(text, header, line, comment, numbered):
            raise text.error(
                line,
                f"is this a comment, or an id that starts with {comment[0]}?",
                "Pass {} to skip such lines or {} to read them.",
                ("comments", True),
                ("comments", False),
            )


def _could_be_row(
    text: DelimitedText, header: Header | None, line: int, comment: str, numbered: bool
) -> bool:
    """Whether a comment could be a row. `numbered` says that the ids are numbers."""
    cells, unmarked = text.split(comment), comment.lstrip("#%")
    if header and header.width:
        is_header = text.split(unmarked) == header.names
        if is_header or not _could_fill(text, header, cells):
            return False
    if unmarked[:1] not in ("", " "):
        # Among numbers, "#from,to" is a remark and "#1,2" a row that was switched off.
        numbers = [bool(is_number(cell)) for cell in text.split(unmarked)[:2]]
        return not numbered or numbers in ([False, True], [True, False])
    # "# some words" is prose, unless spaces separate and "#" could be an id.
    if header is None or text.sep != " " or numbered:
        return False
    is_above_rows = bool(header.rows) and line < header.rows[0].line
    return not is_above_rows or text.occurs_elsewhere(cells[1], cells, 2)


def _could_fill(text: DelimitedText, header: Header, cells: list[str]) -> bool:
    """Whether cells are as many as a row's, with numbers where the rows have them."""
    fewest = header.width if text.sep == " " else 2
    if not fewest <= len(cells) <= header.width:
        return False
    # The two ids may be anything. A cell that is left out is no number, as text is not.
    left_out = ["text"] * (header.width - len(cells))
    return not _is_text_above_values(["", "", *cells[2:], *left_out], header.rows)


def _is_value(cell: str) -> bool:
    return bool(is_number(cell) or is_date(cell))


def _could_be_names(values: list[str]) -> bool:
    """Whether the numbers in a row are years, or count from 0 as pandas' names do."""
    return values == list(map(str, range(len(values)))) or all(map(_is_year, values))


def _column(rows: list[Row], at: int) -> list[str]:
    cells = (row.cells[at] for row in rows if at < len(row.cells))
    return [cell for cell in cells if not is_missing(cell)]


def _is_text_above_values(cells: list[str], below: list[Row]) -> bool:
    for at, cell in enumerate(cells):
        if not (is_missing(cell) or _is_value(cell)):
            column = _column(below, at)
            if column and all(map(_is_value, column)):
                return True
    return False


def _ids(row: Row, conventions: Conventions) -> list[tuple[int, str]]:
    """Return the places and cells of a row's ids, which may follow an empty margin."""
    filled = [(at, cell) for at, cell in enumerate(row.cells) if cell]
    return filled[: conventions.n_ids]


def _has_id(text: DelimitedText, conventions: Conventions, row: Row) -> bool:
    """Whether a word where the ids stand is an id in another row too."""
    ids = _ids(row, conventions)
    n_columns = ids[0][0] + conventions.n_ids
    words = (cell for _, cell in ids if not _is_value(cell))
    return any(text.occurs_elsewhere(word, row.cells, n_columns) for word in words)
