"""The one reader of tables, whether of edges, attributes, labels or vectors."""

import zipfile
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._utils.errors import OptionError, RowError
from .._utils.extras import import_extra
from .._utils.memory import require_memory
from .cells import UNIT, as_floats, as_integers, matches
from .delimited import HEAD_ROWS, DelimitedText
from .header import Header
from .text import PathLike, format_suffix, read_utf8

#: A column's name, or its position from 0.
Column = str | int

WORKBOOKS = ".xlsx", ".xlsm"
_MAX_COLUMNS = 20_000


@dataclass(frozen=True)
class Table:
    """Columns of text by their names, or without a header by their positions."""

    columns: dict[Hashable, pa.ChunkedArray]
    text: DelimitedText
    first_line: int

    @classmethod
    def below(cls, header: Header, text: DelimitedText) -> "Table":
        """Parse the rows below a header."""
        if not header.rows:
            raise ValueError(f"{text.path} holds no rows.")
        start = header.rows[0].line
        if header.width > _MAX_COLUMNS:
            problem = f"a table has at most {_MAX_COLUMNS:,} columns."
            raise text.error(start, f"{problem} Are the line breaks missing?")
        columns = text.columns(start, header.width)
        labelled = dict(zip(_labels(header), columns, strict=True))
        if not header.names:  # A spreadsheet may have an empty margin at its left.
            labelled = dict(dropwhile(_is_empty, labelled.items()))
        table = cls(labelled, text, start)
        with table.errors_by_line():
            _check_header_is_not_repeated(header.names, columns)
        return table

    def head(self) -> pd.DataFrame:
        """Return the first rows, in which a column of mostly numbers holds numbers."""
        columns = self.columns.items()
        return pd.DataFrame({name: typed(cells[:HEAD_ROWS]) for name, cells in columns})

    @contextmanager
    def errors_by_line(self) -> Iterator[None]:
        """Turn an error about a row of the table into one about a line of the file."""
        try:
            yield
        except RowError as error:
            row = next(islice(self.text.rows(self.first_line), error.row, None))
            raise self.text.error(row.line, *error.args) from None


def _check_header_is_not_repeated(names: list[str], columns: list) -> None:
    """Refuse files that were joined end to end, each with its header."""
    named = zip(columns, names[:2], strict=False)
    same = [pc.equal(cells, name) for cells, name in named if name]
    row = pc.index(reduce(pc.and_, same), True).as_py() if same else -1
    if row >= 0:
        raise RowError(row, "this repeats the header. Delete the line.")


def _is_empty(column: tuple[Hashable, pa.ChunkedArray]) -> bool:
    return column[1].null_count == len(column[1])


def _labels(header: Header) -> list:
    """Return a distinct name for each column, or without a header its position."""
    names = header.names
    if not names:
        return list(range(header.width))
    return [
        name if name and names.count(name) == 1 else f"{name or 'Unnamed'}: {at}"
        for at, name in enumerate(names)
    ]


def typed(cells: pa.ChunkedArray) -> pd.Series:
    """Return numbers if half of the cells are, so that one bad cell hides no column.

    This is enough to see what a column could hold. It checks nothing.
    """
    integers = as_integers(cells)
    if integers is not None:
        return pd.Series(integers)
    amounts = pc.replace_substring_regex(cells, rf"\s?{UNIT}\s?", "")
    numbers = pc.coalesce(as_floats(amounts, "."), as_floats(amounts, ","))
    is_code = matches(cells, r"0\d+").any()
    n_numbers, n_filled = pc.count(numbers).as_py(), pc.count(cells).as_py()
    if is_code or not n_numbers or 2 * n_numbers < n_filled:
        return cells.to_pandas()
    return numbers.to_pandas()


def read_content(path: PathLike, encoding: str, sheet: str | None) -> bytes:
    """Return a file's text in UTF-8. A workbook's cells come as text between tabs."""
    if format_suffix(path) not in WORKBOOKS:
        return read_utf8(path, encoding)
    cells = _read_sheet(Path(path).expanduser(), sheet)
    return cells.to_csv(
        sep="\t", header=False, index=False, lineterminator="\n"
    ).encode()


def _read_sheet(path: Path, name: str | None) -> pd.DataFrame:
    import_extra("openpyxl", "tables")
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    require_memory(10 * size, f"Reading {path}", "Save it as CSV.")
    sheets = pd.read_excel(path, None, header=None, dtype=object, na_filter=False)
    # A sheet of one column is a note.
    tables = [title for title, cells in sheets.items() if cells.shape[1] > 1]
    if name is None and len(tables) < 2:
        name = (tables or list(sheets))[0]
    if name not in sheets:
        raise OptionError(f"{path} has the sheets {list(sheets)}.", "Pass {}.", "sheet")
    return sheets[name]


def is_parquet(path: PathLike) -> bool:
    """Whether a path names a Parquet file, or a folder of them."""
    return format_suffix(path) == ".parquet" or Path(path).expanduser().is_dir()


def parquet_dataset(path: PathLike) -> Any:
    """Return Arrow's dataset of a Parquet file or folder, with every file's columns."""
    from pyarrow.dataset import dataset  # It is slow to import.

    parts = dataset(path, partitioning="hive")
    # By itself, Arrow would read only the columns that the first file has.
    schemas = [part.physical_schema for part in parts.get_fragments()]
    schema = pa.unify_schemas([parts.schema, *schemas], promote_options="permissive")
    return parts.replace_schema(schema)


def read_parquet(path: PathLike) -> pd.DataFrame:
    """Return a Parquet file or folder. An index that is no mere count is a column."""
    parts = parquet_dataset(Path(path).expanduser().absolute())
    n_cells = parts.count_rows() * len(parts.schema)
    require_memory(20 * n_cells, f"Reading {path}", "Split the file.")
    if not n_cells:
        raise ValueError(f"{path} holds no rows.")
    frame = parts.to_table().to_pandas()
    if frame.index.equals(pd.RangeIndex(len(frame))) and not frame.index.name:
        return frame
    names = [name or f"Unnamed: {at}" for at, name in enumerate(frame.index.names)]
    return frame.reset_index(names=names, allow_duplicates=True)
