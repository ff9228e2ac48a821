"""Tell comments from rows whose first id starts with # or %."""

from .cells import is_number
from .delimited import DelimitedText
from .header import Header


def check_comments(text: DelimitedText, header: Header | None = None) -> None:
    """Ask about a comment that could be a row, such as ``#python,Ann``.

    Without a `header`, rows may have any number of cells.
    """
    rows = header.rows if header else text.head
    ids = {cell for row in rows[len(rows) // 2 :] for cell in row.cells[:2]}
    are_numbers = bool(ids) and all(map(is_number, ids))
    first_line = rows[0].line if rows else 0
    for line, comment in text.comments():
        cells = text.split(comment.lstrip("#%"))
        n_cells = len(text.split(comment))
        if header and header.width:
            fewest = header.width if text.sep == " " else 2
            if cells == header.names or not fewest <= n_cells <= header.width:
                continue
        if comment.lstrip("#%")[:1] not in ("", " "):
            # Among numbers, "#from,to" is a remark and "#1,2" a row switched off.
            n_numbers = sum(1 for cell in cells[:2] if is_number(cell))
            could_be_row = not are_numbers or n_numbers == 1
        else:
            # "# some words" is prose, unless spaces separate and "#" could be an id.
            is_among_rows = line > first_line or not ids.isdisjoint(cells[:1])
            has_words = header is not None and text.sep == " " and not are_numbers
            could_be_row = has_words and is_among_rows
        if could_be_row:
            raise text.error(
                line,
                f"is this a comment, or an id that starts with {comment[0]}?",
                "Pass {} to skip such lines or {} to read them.",
                ("comments", True),
                ("comments", False),
            )
