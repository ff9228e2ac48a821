"""Write files whole or not at all, and users' text as text."""

import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .text import PathLike, open_file

#: A spreadsheet would run these as formulas, unless an apostrophe comes first.
_is_formula = re.compile(r"'*(?:[=+@\t\r]|-(?!\d+$))").match
SEPARATORS = {".csv": ",", ".tsv": "\t"}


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
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a new file that takes the place of `path` only once it is whole."""
    target = check_writable(path)
    # It keeps the suffixes, by which writers compress.
    suffixes = "".join(Path(path).suffixes[-2:])
    partial = target.with_name(f".{secrets.token_hex(8)}.partial{suffixes}")
    try:
        with partial.open("xb") as raw:
            if target.exists():
                shutil.copymode(target, partial)
            yield partial
            os.fsync(raw.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def spreadsheet_cells(ids: list) -> list[str]:
    """Spell ids as cells of CSV. Text stays text, even if like a formula."""
    return [str(each) if type(each) is int else _quoted(str(each)) for each in ids]


def _quoted(text: str) -> str:
    guarded = "'" + text if _is_formula(text) else text
    return '"' + guarded.replace('"', '""') + '"'


def unguarded(cell: str | None) -> str | None:
    """Remove the apostrophe that keeps a spreadsheet from running a cell."""
    return cell.removeprefix("'") if cell and _is_formula(cell) else cell


def write_lines(lines: Iterable[str], path: PathLike) -> None:
    """Write a text file whole or not at all, compressed if its name says so."""
    with (
        replacing(path) as partial,
        open_file(partial, "w", encoding="utf-8", newline="") as file,
    ):
        file.writelines(lines)
