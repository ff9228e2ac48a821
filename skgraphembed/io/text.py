"""Open a file by its name, and decode its text."""

import io
import os
import re
import zipfile
from pathlib import Path
from typing import IO, Any

from .._utils.errors import OptionError
from .._utils.memory import require_memory

PathLike = str | os.PathLike


def format_suffix(path: PathLike) -> str:
    """Return the suffix that names the format: ``.csv`` for ``a.CSV.gz``."""
    return Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", os.fspath(path).lower())).suffix


def archive_members(path: PathLike) -> list[zipfile.Path]:
    """List the files in a zip archive, without the hidden ones that macOS adds."""
    archive = zipfile.ZipFile(Path(path).expanduser())
    files = (zipfile.Path(archive, name) for name in archive.namelist())
    return [file for file in files if file.is_file() and file.name[0] != "."]


def open_file(path: Any, mode: str, **options: Any) -> IO:
    """Open a local file, which is compressed if its name says so."""
    import smart_open  # It is slow to import.

    if str(path).lower().endswith(".zip"):
        files = archive_members(path)
        if len(files) != 1:
            raise ValueError(f"{path} holds {len(files)} files. Unpack one.")
        path = files[0]
    if isinstance(path, zipfile.Path):
        return path.open(mode, **options)  # type: ignore[call-overload]
    return smart_open.open(Path(path).expanduser().absolute(), mode, **options)


def read_utf8(
    path: Any, encoding: str = "utf-8", bytes_per_character: int = 10
) -> bytes:
    """Return a file's text in UTF-8, with plain line ends and no byte-order mark.

    It is refused as soon as `bytes_per_character` would not fit in memory.
    """
    content = io.BytesIO()
    try:
        with open_file(path, "r", encoding=encoding) as file:
            block = file.read(2**22).removeprefix("\ufeff")
            while block:
                if "\0" in block:
                    raise UnicodeError
                content.write(block.encode())
                needed = bytes_per_character * content.tell()
                require_memory(needed, f"Reading {path}", "Split the file.")
                block = file.read(2**22)
    except UnicodeError:
        problem = f"{path} is not {encoding} text. Is it binary, or its suffix wrong?"
        remedy = "If it is other text, pass for example {}.", ("encoding", "cp1252")
        raise OptionError(problem, *remedy) from None
    return content.getvalue()
