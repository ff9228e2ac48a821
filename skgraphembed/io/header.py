"""Where the edges of an edge list begin, and what its columns are called."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from .cells import is_number
from .table import Row, Table

#: A column's name or its position from 0.
Column = str | int

# Exports say "FromNodeId" or "edge_weight" as often as "from" or "weight".
_ENDING = "(node|vertex)?(id|name)?"
_ROLES = {
    "source": f"(node|id)?(source|src|from|origin|sender|citing|start(?=.)){_ENDING}",
    "target": "(node|id)?(target|tgt|trg|dst|dest|destination|to|receiver|recipient"
    f"|cited|end(?=.)){_ENDING}",
    "weight": "(edge)?(weights?|wt|w)",
    "id": "(edge|row)?(id|key)",
    "other": "|index|unnamed0|year|ts|date|(date|unix)?time(stamp)?|created(at)?",
}
_TITLE_ROWS = 30
_MAX_COLUMNS = 1000


class Header(NamedTuple):
    """The names of the columns, if any, their number, and the first rows of edges."""

    names: list[str] | None
    width: int
    edges: list[Row]


def role(name: str) -> str | None:
    """Return what a column of this name usually holds."""
    bare = re.sub(r"[\W_]", "", name.casefold())
    return next((r for r, names in _ROLES.items() if re.fullmatch(names, bare)), None)


def position(name: str, names: list[str]) -> int | None:
    """Find a column by its name, in another letter case if need be."""
    if name not in names:
        name, names = name.strip().casefold(), [other.casefold() for other in names]
    return names.index(name) if name in names else None


class HeaderFinder:
    """Tells titles, the header and edges apart, given the columns the user chose."""

    def __init__(self, table: Table, source: Column | None, target: Column | None):
        self.table, self.rows = table, table.head
        self.named = [name for name in (source, target) if isinstance(name, str)]
        if max(len(row.cells) for row in self.rows) < 2:
            problem = "expected two ids. Name the character between them with sep=."
            raise table.error(self.rows[0].line, problem)
        widths = Counter(len(row.cells) for row in self.rows if len(row.cells) > 1)
        self.width = max(widths, key=lambda w: (widths[w], w))
        if self.width > _MAX_COLUMNS:
            raise ValueError(
                f"{table.name} has {self.width:,} columns, and an edge list at most "
                f"{_MAX_COLUMNS:,}. For lists of neighbours use read_adjlist."
            )
        filled = [i for i in range(self.width) if any(column(self.rows, i))]
        self.ends = [end for end in (source, target) if isinstance(end, int)]
        self.ends += [i for i in filled if i not in self.ends][: 2 - len(self.ends)]

    def find(self, header: bool | None) -> Header:
        """Return the header. `header` says whether there is one, if the user knows."""
        if header is not False and (found := self._in_comment() or self._by_names()):
            return found
        rows = self.rows
        # The first row as wide as the table is its header or its first edge.
        at = next(
            (i for i, row in enumerate(rows[:_TITLE_ROWS]) if not self._is_title(row)),
            0,
        )
        first, below = rows[at], rows[at + 1 :]
        if header is None:
            header = bool(self.named) or self._is_header(first, below)
        if header:
            return Header(first.cells, max(self.width, len(first.cells)), below)
        # With no header to end a title, a short line of names may be an edge.
        if not self._numeric(below):
            at = next(i for i, row in enumerate(rows) if i == at or row.cells[1:])
        return Header(None, self.width, rows[at:])

    def _names_ends(self, cells: list[str]) -> bool:
        if self.named:
            return all(position(name, cells) is not None for name in self.named)
        return {"source", "target"} <= set(map(role, cells))

    def _in_comment(self) -> Header | None:
        """Find a header such as ``# source target``, as SNAP and NumPy write it."""
        above = [line for line in self.table.comments if line < self.rows[0].line]
        if not above or any(self._names_ends(r.cells) for r in self.rows[:_TITLE_ROWS]):
            return None
        for line in reversed(above[-_TITLE_ROWS:]):
            names = self.table.split(self.table.comments[line].lstrip("#% "))
            # Prose such as "# from Ann to Bob" names nothing.
            prose = self.table.sep == " " and role(names[0] if names else "") is None
            if len(names) == self.width and self._names_ends(names) and not prose:
                del self.table.comments[line]
                return Header(names, self.width, self.rows)
        return None

    def _by_names(self) -> Header | None:
        for at, (line, names) in enumerate(self.rows[:_TITLE_ROWS]):
            prose = self.table.sep == " " and len(names) > self.width
            if prose or not self._names_ends(names):
                continue
            for row in self.rows[:at]:
                if len(row.cells) >= self.width and self._is_edge(row):
                    raise self.table.error(
                        row.line,
                        f"this looks like an edge, but line {line} like the header. "
                        f"Pass skip_lines={line - 1} if it is, or header=False.",
                    )
            return Header(names, len(names), self.rows[at + 1 :])
        return None

    def _is_title(self, row: Row) -> bool:
        filled = len(list(filter(None, row.cells)))
        wordy = len(row.cells) > self.width and self.table.sep == " "
        return (filled < 2 or len(row.cells) < self.width or wordy) and not (
            self._is_edge(row)
        )

    def _is_header(self, first: Row, below: list[Row]) -> bool:
        counted = first.cells == list(map(str, range(self.width)))  # pandas' names
        if counted and below and not any(map(is_number, self._ids(below[0]))):
            raise self._ask(first)
        if self._is_edge(first) or any(map(is_number, self._ids(first))):
            return False
        for at, name in enumerate(first.cells):
            values = list(filter(None, column(below, at)))
            if name and not is_number(name) and values and all(map(is_number, values)):
                return True
        if any(is_number(c) and not re.match(r"(19|20)\d\d\b", c) for c in first.cells):
            return False  # a weight, where a year could name a column
        pair = re.fullmatch(r"(id|node|vertex)\W?_?1 \1\W?_?2", self._text(first))
        if pair and not any(pair[1] in self._text(row) for row in below):
            return True
        raise self._ask(first)

    def _ask(self, row: Row) -> ValueError:
        return self.table.error(
            row.line,
            "is this a header or an edge? Pass header=True or header=False, and "
            "skip_lines= if a title comes first.",
        )

    def _text(self, row: Row) -> str:
        return " ".join(self._ids(row)).casefold()

    def _ids(self, row: Row) -> list[str]:
        return [row.cells[at] for at in self.ends if at < len(row.cells)]

    def _numeric(self, rows: list[Row]) -> bool:
        return all(is_number(cell) for row in rows for cell in self._ids(row))

    def _is_edge(self, row: Row) -> bool:
        """Whether the row's ids are numbers, or a name among them comes again."""
        names = [cell for cell in self._ids(row) if cell and not is_number(cell)]
        return not names or any(map(self._recurs, names))

    def _recurs(self, name: str) -> bool:
        rows = (Row(0, cells) for cells in self.table.rows_with(name))
        return len(list(islice((r for r in rows if name in self._ids(r)), 2))) > 1


def column(rows: list[Row], at: int) -> list[str]:
    """Return the cells at one position, empty where a row is too short."""
    return [row.cells[at] if at < len(row.cells) else "" for row in rows]
