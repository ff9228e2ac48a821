"""A file's text, or the reason why it has none."""

import lzma
import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import pandas as pd

from .._utils.errors import OptionError
from .._utils.extras import import_extra
from .._utils.memory import require_memory
from .formats import BINARY, format_of

PathLike = str | os.PathLike

WORKBOOKS = (".xlsx", ".xlsm")
_DAMAGE = (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def format_suffix(path: PathLike) -> str:
    """Return the suffix that names the format: ``.csv`` for ``a.CSV.gz``."""
    return Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", os.fspath(path).lower())).suffix


def members(archive: zipfile.ZipFile) -> list[zipfile.Path]:
    """List the files in a zip archive, without the hidden ones that macOS adds."""
    files = (zipfile.Path(archive, name) for name in archive.namelist())
    return [file for file in files if file.is_file() and file.name[0] != "."]


def open_file(path: Any, mode: str, encoding: str = "utf-8", **options: Any) -> IO:
    """Open a local file, which is compressed if its name says so."""
    import smart_open  # slow to import

    options["encoding"] = None if "b" in mode else encoding
    if str(path).lower().endswith(".zip"):
        if len(files := members(zipfile.ZipFile(Path(path).expanduser()))) != 1:
            raise ValueError(f"{path} holds {len(files)} files. Unpack one.")
        path = files[0]
    if isinstance(path, zipfile.Path):
        return path.open("rb") if "b" in mode else path.open(**options)
    return smart_open.open(Path(path).expanduser().absolute(), mode, **options)


def read_text(
    path: Any, encoding: str = "utf-8", growth: int = 15, sheet: str | None = None
) -> str:
    """Return a file's text, unless `growth` bytes for each character will not fit.

    The cells of a workbook come as text between tabs.
    """
    chunks, size = [], 0
    try:
        if format_suffix(str(path)) in WORKBOOKS:
            return _sheet(path, sheet).to_csv(
                sep="\t", header=False, index=False, lineterminator="\n"
            )
        with open_file(path, "r", encoding) as file:
            while chunk := file.read(2**24):
                if "\0" in chunk:
                    raise UnicodeError
                chunks.append(chunk)
                size += len(chunk)
                require_memory(growth * size, f"Reading {path}", "Split the file.")
    except UnicodeError:
        with open_file(path, "rb") as file:
            if kind := format_of(file.read(4096).decode("latin-1"), BINARY):
                raise ValueError(f"{path} is {kind}") from None
        raise OptionError(
            f"{path} is not {encoding} text.",
            "Save it as UTF-8 text or CSV, or name its encoding, such as {} or {}.",
            ("encoding", "cp1252"),
            ("encoding", "utf-16"),
        ) from None
    except _DAMAGE as error:
        if getattr(error, "errno", None):  # the system's own message is clear
            raise
        raise ValueError(f"{path} is damaged or misnamed: {error}.") from None
    return "".join(chunks).removeprefix("\ufeff")


def _sheet(path: PathLike, name: str | None) -> pd.DataFrame:
    import_extra("openpyxl", "tables")
    with zipfile.ZipFile(path := Path(path).expanduser()) as archive:
        size = sum(member.file_size for member in archive.infolist())
    require_memory(10 * size, f"Reading {path}", "Save it as CSV.")
    sheets = pd.read_excel(path, None, header=None, dtype=object, na_filter=False)
    # A sheet of one column is a note, unless there is no other.
    tables = [title for title, cells in sheets.items() if cells.shape[1] > 1]
    filled = tables or [title for title, cells in sheets.items() if cells.size]
    if name is None and len(filled) < 2:
        return sheets[filled[0]] if filled else pd.DataFrame()
    if name not in sheets:
        raise OptionError(f"{path} has the sheets {filled}.", "Pass {}.", "sheet")
    return sheets[name]


def read_parquet(path: PathLike) -> pd.DataFrame:
    """Return a Parquet file or folder. An index that is no mere count is a column."""
    dataset = import_extra("pyarrow.dataset", "tables")
    file = Path(path).expanduser().absolute()
    try:
        parts = dataset.dataset(file, format="parquet")
        cells = parts.count_rows() * len(parts.schema)
    except ValueError as error:
        raise ValueError(f"{path} is damaged or misnamed: {error}") from None
    require_memory(20 * cells, f"Reading {path}", "Split the file.")
    frame = pd.read_parquet(file)
    counted = frame.index.equals(pd.RangeIndex(len(frame))) and not frame.index.name
    names = [name or "" for name in frame.index.names]
    return frame if counted else frame.reset_index(names=names, allow_duplicates=True)
