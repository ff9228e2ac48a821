"""Text from and to files, which are compressed if their name says so."""

import bz2
import gzip
import lzma
import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from .._utils.memory import require_memory

PathLike = str | os.PathLike

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
_CHUNK = 2**24


def format_suffix(path: PathLike) -> str:
    """Return the suffix that names the format: ``.csv`` for ``a.CSV.gz``."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in _OPENERS else name).suffix


def members(archive: zipfile.ZipFile) -> list[zipfile.Path]:
    """List the files in a zip archive, without the hidden ones that macOS adds."""
    files = (zipfile.Path(archive, name) for name in archive.namelist())
    return [file for file in files if file.is_file() and file.name[0] != "."]


def read_text(
    path: PathLike | zipfile.Path, encoding: str = "utf-8", growth: int = 20
) -> str:
    """Return a file's text, unless `growth` bytes for each character will not fit."""
    chunks, size = [], 0
    try:
        with _opened(path, encoding) as file:
            while chunk := file.read(_CHUNK):
                chunks.append(chunk)
                size += len(chunk)
                require_memory(growth * size, f"Reading {path}", "Split the file.")
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text. Save it as UTF-8 text or CSV, or name "
            'its encoding, such as encoding="cp1252" or encoding="utf-16".'
        ) from None
    except _DAMAGE as error:
        if getattr(error, "errno", None):  # the system's own message is clear
            raise
        raise ValueError(f"{path} is damaged or misnamed: {error}.") from None
    return "".join(chunks).removeprefix("\ufeff")


@contextmanager
def _opened(path: PathLike | zipfile.Path, encoding: str) -> Iterator[IO[str]]:
    if isinstance(path, zipfile.Path):
        with path.open(encoding=encoding) as file:
            yield file
    elif (path := Path(path).expanduser()).suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            if len(files := members(archive)) != 1:
                raise ValueError(f"{path} holds {len(files)} files. Unpack one.")
            with files[0].open(encoding=encoding) as file:
                yield file
    else:
        with _opener(path)(path, "rt", encoding=encoding) as file:
            yield file


def _opener(path: Path) -> Any:
    return _OPENERS.get(path.suffix.lower(), open)


def check_writable(path: PathLike) -> Path:
    """Return the file that `path` leads to, or raise if it cannot be replaced."""
    target = Path(path).expanduser().resolve()
    if os.fspath(path).endswith(os.sep) or (target.exists() and not target.is_file()):
        raise ValueError(f"Cannot write to {path}: it is a folder or a device.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist.")
    if not all(os.access(p, os.W_OK) for p in (target.parent, target) if p.exists()):
        raise PermissionError(f"Cannot write {path}: it or its folder is read-only.")
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[str]]:
    """Open a new file that takes the place of `path` only once it is whole."""
    target = check_writable(path)
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as raw:
            if target.exists():
                shutil.copymode(target, partial)
            opener = _opener(Path(path))
            with opener(partial, "wt", encoding="utf-8", newline="") as file:
                yield file
            os.fsync(raw.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
