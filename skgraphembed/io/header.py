"""Where the edges of an edge list begin, and what its columns are called."""

import re
from collections import Counter
from typing import Any, NamedTuple

from ..graph.names import (
    are_twins,
    bare,
    is_id_name,
    is_named_as,
    is_usual_pair,
    named_triple,
    position,
    standard_role,
)
from .cells import is_date, is_number, is_stray
from .table import Row, Table, column

#: A column's name or its position from 0.
Column = str | int

_TITLE_ROWS = 30
_MAX_COLUMNS = 1000


class Header(NamedTuple):
    """The names of the columns, if any, their number, and the first rows of edges."""

    names: list[str]
    width: int
    edges: list[Row]


class HeaderFinder:
    """Tells titles, comments, the header and edges apart, given the user's columns."""

    def __init__(self, table: Table, types: Any, *chosen: Column | None):
        self.table, self.rows, self.types = table, table.head, types
        self.named = [name for name in chosen if isinstance(name, str)]
        widths = Counter(len(row.cells) for row in self.rows if len(row.cells) > 1)
        if not widths:
            remedy = "Name the character between them with {}.", "sep"
            raise table.error(self.rows[0].line, "expected two ids.", *remedy)
        self.width = max(widths, key=lambda w: (widths[w], w))
        if self.width > _MAX_COLUMNS:
            raise ValueError(
                f"{table.name} has a line of {self.width:,} cells, and an edge list at "
                f"most {_MAX_COLUMNS:,} columns. Put each edge on a line of its own, "
                "or for lists of neighbours use read_adjlist."
            )
        if (
            self.rows[0].cells[1:] == column(self.rows[1:], 0)
            and self.width > 2
            and all(is_number(c) for r in self.rows[1:] for c in r.cells[1:] if c)
            and not is_number(self.rows[0].cells[0])
        ):
            raise ValueError(
                f"{table.name} is a matrix with the ids at its top and side. Read it "
                "with pandas.read_csv(path, index_col=0), and pass that as the graph."
            )
        filled = [at for at in range(self.width) if column(self.rows, at)]
        self.ends = [end for end in chosen[:2] if isinstance(end, int)]
        self.ends += [at for at in filled if at not in self.ends][: 2 - len(self.ends)]

    def find(self, header: bool | None) -> Header:
        """Return the header. `header` says whether there is one, if the user knows."""
        rows = self.rows
        if header is not False and (found := self._by_names(header)):
            return found
        # The first row as wide as the table is its header or its first edge.
        tables = (i for i, r in enumerate(rows[:_TITLE_ROWS]) if not self._is_title(r))
        at = next(tables, 0)
        first, below = rows[at], rows[at + 1 :]
        if header or (header is None and (self.named or self._is_header(first, below))):
            return Header(first.cells, max(self.width, len(first.cells)), below)
        if at and header is None and self._may_name_too_few(rows[at - 1], rows[at:]):
            self._check_long_enough(rows[at - 1], rows[at:])
        # With no header to end a title, a short line of names may be an edge.
        if not self._numeric(below):
            at = next(i for i, row in enumerate(rows) if i == at or row.cells[1:])
        return Header([], self.width, rows[at:])

    def _names_ends(self, cells: list[str]) -> bool:
        if self.named:
            return all(position(name, cells) is not None for name in self.named)
        usual = {"source", "target"} <= set(map(standard_role, cells))
        kinds = self.types or ("user", "item")
        typed = all(any(is_named_as(cell, kind) for cell in cells) for kind in kinds)
        return bool(usual or typed or named_triple(cells)) and not _has_weight(cells)

    def _by_names(self, header: bool | None) -> Header | None:
        """Find the row that names the columns, unless that would skip an edge."""
        for at, row in enumerate(self.rows[:_TITLE_ROWS]):
            if self.table.sep == " " and len(row.cells) > self.width:
                continue  # prose
            below = self.rows[at + 1 :]
            named = self._names_ends(row.cells)
            if not named and not (at and self._is_label(row, below)):
                continue
            # Words such as "from" and "to" can be ids.
            doubtful = not self.named and _fits(row, below) and self._recurs(row)
            if doubtful and header and at:
                break
            for other in self.rows[:at]:
                unlike = named and (self.named or not _fits(other, below))
                full = len(other.cells) >= self.width and all(self._ids(other))
                if full and (not unlike or self._is_edge(other)):
                    raise self.table.ask(
                        other.line,
                        f"this may be an edge, but line {row.line} may be the header.",
                        "Pass {} if it is, or else {}, or name the columns with {}.",
                        *(("skip_lines", row.line - 1), ("header", False), "source"),
                    )
            if doubtful and not header:
                raise self._ask(row)
            if named:
                self._check_long_enough(row, below)
                return Header(row.cells, len(row.cells), below)
            break
        return self._in_comment()

    def _may_name_too_few(self, above: Row, rows: list[Row]) -> bool:
        """Whether a short line is no title. Between spaces, any title has cells."""
        if self.table.sep != " ":
            return len(above.cells) > 1
        row_names = len(set(column(rows, 0))) == len(rows) > 1
        one_short = len(above.cells) == self.width - 1 > 1
        return row_names and one_short and above.line == rows[0].line - 1

    def _check_long_enough(self, names: Row, below: list[Row]) -> None:
        if below and (width := min(len(row.cells) for row in below)) > len(names.cells):
            raise self.table.ask(
                names.line,
                f"this header names {len(names.cells)} columns, but the rows have "
                f"{width}, as when R writes row names.",
                "Add the missing names, or pass {} and give {} and {} by position.",
                *(("skip_lines", names.line), "source", "target"),
            )

    def _in_comment(self) -> Header | None:
        """Find a header such as ``# source target``, as SNAP and STRING write it."""
        above = [line for line in self.table.comments if line < self.rows[0].line]
        for line in reversed(above[-_TITLE_ROWS:]):
            names = self.table.split(self.table.comments[line].lstrip("#% "))
            if len(names) != self.width:
                continue
            if self.table.sep == " ":  # prose such as "# from Ann to Bob" names nothing
                first = standard_role(names[0]) or self.named
                ids = all(map(is_id_name, names[:2]))
                found = ids or (first and self._names_ends(names))
            else:
                words = all(map(str.isidentifier, names)) and line == above[-1]
                labels = words and not _fits(Row(line, names), self.rows)
                found = self._names_ends(names) or labels
            if found or (are_twins(*names[:2]) and not self._recurs(Row(line, names))):
                del self.table.comments[line]
                return Header(names, self.width, self.rows)
        return None

    def _is_title(self, row: Row) -> bool:
        wordy = len(row.cells) > self.width and self.table.sep == " "
        short = len(row.cells) < self.width or len(list(filter(None, row.cells))) < 2
        return (short or wordy) and not self._is_edge(row)

    def _is_header(self, first: Row, below: list[Row]) -> bool:
        ids = self._ids(first)
        counted = list(map(str, range(self.width)))  # pandas' names
        if first.cells == ["", *counted[:-1]] and self.width > 2:  # beside its index
            return True
        if (
            first.cells == counted
            and below
            and not any(map(is_number, self._ids(below[0])))
        ):
            raise self._ask(first)
        if self._is_edge(first) or any(map(is_number, ids)):
            return False
        if not _fits(first, below) and not any(map(is_stray, ids)):
            return True
        if _has_weight(first.cells) or any(map(is_date, first.cells)):
            return False
        if is_usual_pair(ids):
            return True
        pair = re.fullmatch(r"(id|node|vertex)1(?:\1)2", bare("".join(ids)))
        if pair and not any(pair[1] in bare("".join(self._ids(row))) for row in below):
            return True
        raise self._ask(first)

    def _ask(self, row: Row) -> ValueError:
        remedy = "Pass {} or {}, and {} if a title comes first."
        options = ("header", True), ("header", False), "skip_lines"
        return self.table.ask(
            row.line, "is this a header or an edge?", remedy, *options
        )

    def _ids(self, row: Row) -> list[str]:
        return [row.cells[at] for at in self.ends if at < len(row.cells)]

    def _numeric(self, rows: list[Row]) -> bool:
        return all(is_number(cell) for row in rows for cell in self._ids(row))

    def _is_label(self, row: Row, below: list[Row]) -> bool:
        """Whether a row is two words that only numbers follow."""
        words = [name for name in self._ids(row) if name and not is_number(name)]
        numbers = len(words) == 2 and len(below) > 1 and self._numeric(below)
        return numbers and not self._recurs(row)

    def _is_edge(self, row: Row) -> bool:
        return self._numeric([row]) or self._recurs(row)

    def _recurs(self, row: Row) -> bool:
        """Whether a name among the row's ids is an id in a different row."""
        text, ids = self.table.text, self._ids(row)
        for name in (name for name in ids if name and not is_number(name)):
            ending = re.escape(re.split('["\n]', name)[-1] or '"')
            after = rf' *["\n\t{re.escape(self.table.sep)}]'
            for match in re.finditer(rf"{ending}(?<!\w{ending})(?={after}).*", text):
                line = text[text.rfind("\n", 0, match.start()) + 1 : match.end()]
                its = self._ids(Row(0, self.table.split(line)))
                if name in its and its != ids:
                    return True
        return False


def _has_weight(cells: list[str]) -> bool:
    """Whether a number is no year, nor the 0 by which pandas names a column."""
    return any(is_number(c) and not re.match(r"0$|(19|20)\d\d\b", c) for c in cells)


def _fits(row: Row, below: list[Row]) -> bool:
    """Whether a row has no other text above a column of numbers or of dates."""
    return not any(
        (values := column(below, at)) and all(map(is_value, values))
        for at, cell in enumerate(row.cells)
        for is_value in (is_number, is_date)
        if cell and not is_value(cell) and not is_number(cell)
    )
