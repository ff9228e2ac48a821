"""The rows of an edge list as arrays.

NumPy parses regular files without making a string of each cell. Anything else goes to
the csv module, which reads the same edges or finds the line at fault.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..graph.ids import number_ids
from .cells import are_weights, number_cells, parse_weights
from .columns import Columns
from .header import Header, column
from .table import Table

# Longer ids take less memory as strings than in cells of one size.
_MAX_ID_BYTES = 128


class Edges(NamedTuple):
    """The ids, the numbers of each edge's source and target in turn, the weights."""

    nodes: np.ndarray
    ends: np.ndarray
    weights: np.ndarray | None


@dataclass
class EdgeParser:
    """Parses the rows below the header."""

    table: Table
    header: Header
    columns: Columns
    decimal: str | None
    text_ids: bool

    def parse(self) -> Edges:
        """Return the edges, or raise an error that gives a bad line."""
        return self._regular() or self._irregular()

    @property
    def _start(self) -> int:
        return self.header.edges[0].line

    def _regular(self) -> Edges | None:
        body = ("\n" + self.table.text.split("\n", self._start)[-1]).encode()
        # Between semicolons, 1.200 may be more than a thousand.
        local = self.decimal or (self.table.sep == ";" and b"." in body)
        if b'"' in body or b"\0" in body or (local and self.columns.weight is not None):
            return None
        sample = [c for at in self.columns[:2] for c in column(self.header.edges, at)]
        digits = "".join(sample).isdigit() and body.isascii() and not self.text_ids
        if digits and not _respells_integers(body, self.table.sep):
            ends, weights = self._load("i8")
            return None if ends is None else Edges(*number_ids(ends), weights)
        size = 8 * (max(len(cell.encode()) for cell in sample) // 7 + 1)
        ends, weights = (
            self._load(f"S{size}") if size <= _MAX_ID_BYTES else (None, None)
        )
        if ends is None or not (numbered := _number_bytes(ends)):
            return None
        spellings, numbers = numbered
        names = self.header.names or []
        if any(name in spellings for name in names):  # the header may come again
            return None

        def blame(at: int, problem: str) -> ValueError:
            row = int(np.argmax(numbers == at)) // 2
            line = self.table.line_of(self._start, row, empty=False)
            return self.table.error(line, problem)

        nodes, trimmed = number_cells(spellings, self.text_ids, blame)
        return Edges(nodes, trimmed[numbers], weights)

    def _load(self, id_type: str) -> tuple[np.ndarray | None, np.ndarray | None]:
        """Return the ends and the weights, or no ends if a line does not fit."""
        source, target, weight = self.columns
        kinds = {source: id_type, target: id_type, weight: "f8"}
        dtype = [(str(at), kinds.get(at, "U1")) for at in range(self.header.width)]
        if (records := self.table.records(self._start, dtype)) is None:
            return None, None
        weights = None if weight is None else records[str(weight)].copy()
        if weights is not None and not are_weights(weights).all():
            return None, None
        ends = np.column_stack([records[str(source)], records[str(target)]])
        return ends.ravel(), weights

    def _irregular(self) -> Edges:
        table, (names, width, _), columns = self.table, self.header, self.columns
        cells, widths = table.cells(self._start)
        filled = np.flatnonzero(widths)
        firsts, widths = (widths.cumsum() - widths)[filled], widths[filled]

        def blame(row: int, problem: str) -> ValueError:
            return table.error(table.line_of(self._start, filled[row]), problem)

        # Trailing separators leave empty cells, which do not count.
        while len(long := np.flatnonzero(widths > width)):
            last = cells[firsts[long] + widths[long] - 1].tolist()
            if (lengths := np.fromiter(map(len, map(str.strip, last)), int)).any():
                raise blame(
                    long[lengths > 0][0],
                    f"expected {width} cells, got more. Put an id that holds the "
                    "separator in double quotes, or name another with sep=.",
                )
            widths[long] -= 1
        needed = 1 + max(at or 0 for at in columns)
        if table.sep == " ":  # a missing cell would shift the others unseen
            needed, widths = width, widths - (cells[firsts + widths - 1] == "")
        for row in np.flatnonzero(widths < needed).tolist():
            raise blame(row, f"expected {width} cells, got {widths[row]}.")
        ends = cells[firsts[:, None] + columns[:2]]
        if names and max(columns[:2]) < len(names):
            again = np.flatnonzero(ends[:, 0] == names[columns.source])
            for row in again[ends[again, 1] == names[columns.target]]:
                raise blame(row, "this repeats the header. Delete the line.")
        weights = None
        if columns.weight is not None:
            texts = cells[firsts + columns.weight].tolist()
            weights = parse_weights(texts, self.decimal, table.sep, blame)
        nodes, numbers = number_cells(
            ends.ravel().tolist(), self.text_ids, lambda at, why: blame(at // 2, why)
        )
        return Edges(nodes, numbers, weights)


def _respells_integers(body: bytes, sep: str) -> bool:
    """Whether a cell has a sign or a leading zero, which an integer would lose."""
    text = np.frombuffer(body, np.uint8)
    before, first, second = text[:-2], text[1:-1], text[2:]
    opens = (before <= ord(" ")) | (before == ord(sep))
    padded = (first == ord("0")) & (second >= ord("0")) & (second <= ord("9"))
    signed = (first == ord("+")) | (first == ord("-"))
    return bool((opens & (padded | signed)).any())


def _number_bytes(cells: np.ndarray) -> tuple[list[str], np.ndarray] | None:
    """Number cells by a hash of their bytes; None if one was cut or two collide."""
    if cells.view(np.uint8)[cells.itemsize - 1 :: cells.itemsize].any():
        return None
    words = cells.view(np.uint64).reshape(len(cells), -1)
    hashes = np.zeros(len(cells), np.uint64)
    for word in words.T:
        hashes = (hashes ^ (hashes >> 29) ^ word) * 0x9E3779B97F4A7C15
    distinct, numbers = number_ids(hashes.view(np.int64))
    spellings = np.empty(len(distinct), cells.dtype)
    spellings[numbers] = cells
    if not np.array_equal(spellings[numbers].view(np.uint64), words.ravel()):
        return None
    return list(map(bytes.decode, spellings.tolist())), numbers
