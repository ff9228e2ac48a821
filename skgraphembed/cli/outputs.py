"""Progress on standard error, and tables for spreadsheets."""

import sys
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from ..io.text import format_suffix
from ..io.writing import SEPARATORS, spreadsheet_cells, write_lines


@dataclass(frozen=True)
class Progress:
    """Says what a command is doing, unless it is to be quiet."""

    quiet: bool

    @property
    def bars(self) -> bool:
        """Whether to draw progress bars, which would litter a log."""
        return not self.quiet and sys.stderr.isatty()

    def __call__(self, message: str) -> None:
        if not self.quiet:
            print(message, file=sys.stderr)


def separator_of(output: str) -> str:
    """Return the separator that a table's name asks for, or refuse the name."""
    sep = SEPARATORS.get(format_suffix(output))
    if sep is None or output.lower().endswith(".zip"):
        raise ValueError(f"The table is written as .csv or .tsv, not as {output}.")
    return sep


def write_table(table: pd.DataFrame, output: str) -> None:
    """Write a table whole or not at all. Its text stays text in a spreadsheet."""
    columns = (_cells(column) for _, column in table.items())
    rows = chain([spreadsheet_cells(list(table.columns))], zip(*columns, strict=True))
    sep = separator_of(output)
    write_lines((sep.join(row) + "\n" for row in rows), output)


def _cells(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "f":
        return column.map("{:.6g}".format).to_numpy()
    numbers, distinct = pd.factorize(column)
    # A missing value has the number -1, which picks the empty cell at the end.
    return np.array([*spreadsheet_cells(distinct.tolist()), ""], object)[numbers]
