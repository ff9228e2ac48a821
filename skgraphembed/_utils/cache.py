"""Compute each result once: per process, or across processes through a folder."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np
from filelock import FileLock
from scipy import sparse

from .threads import lock_for

Result = TypeVar("Result")
#: A pickle, then the memory of its arrays, which is shared and never copied.
Entry = list[memoryview]

#: The most that one process keeps for reuse, unless the newest result alone is more.
MAX_BYTES = 2**29

#: The entries that this process holds, in the order of their last use.
_entries: dict[str, Entry] = {}


def clear_cache() -> None:
    """Free the fits that this process keeps for reuse.

    Fitted models are not affected, nor is a folder given as ``memory=``.

    Examples
    --------
    >>> from skgraphembed import clear_cache
    >>> clear_cache()
    """
    with lock_for(__name__):
        _entries.clear()


def fingerprint(value: Any) -> str | None:
    """Name a parameter by its content, or return None if it could change unseen."""
    if isinstance(value, np.ndarray) or sparse.issparse(value):
        return joblib.hash(value, hash_name="sha1")
    if type(value) in (list, tuple):
        parts = list(map(fingerprint, value))
        return None if None in parts else repr((type(value).__name__, parts))
    if isinstance(value, np.generic):
        value = value.item()
    return repr(value) if value is None or np.isscalar(value) else None


def reuse(recipe: str, compute: Callable[[], Result], memory: Any = None) -> Result:
    """Return `compute()`, or the earlier result of an equal `recipe`.

    Its arrays are read-only, so that no caller can damage another's. Threads, and
    processes that share the folder `memory`, wait for one another.
    """
    path = _path(recipe, memory)
    key = str(path or recipe)
    with lock_for(key), ExitStack() as held:
        if path:
            # The system frees the lock if its holder dies. Where a folder has no
            # locks, several processes may compute the same result.
            with suppress(OSError, NotImplementedError):
                path.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(path.with_suffix(".lock")))
            entry = _read(path)
            if entry:
                return _result_of(entry)
        entry = _entries.get(key)
        if not entry:
            _trim(spare=0)  # An oversized result must not weigh on the next fit.
            result = compute()
            entry = _entry(result)
            if not entry:
                return result
        if not (path and _write(path, entry)):
            _hold(key, entry)
    return _result_of(entry)


def _result_of(entry: Entry) -> Any:
    return pickle.loads(entry[0], buffers=entry[1:])


def _entry(result: Any) -> Entry | None:
    buffers: list[pickle.PickleBuffer] = []
    try:
        head = pickle.dumps(result, protocol=5, buffer_callback=buffers.append)
    except Exception:  # a subclass may keep what cannot be pickled
        return None
    return [memoryview(head), *(buffer.raw().toreadonly() for buffer in buffers)]


def _hold(key: str, entry: Entry) -> None:
    with lock_for(__name__):
        _entries.pop(key, None)
        _entries[key] = entry
        _trim(spare=1)


def _trim(spare: int) -> None:
    """Drop the oldest results beyond the bound, but not the `spare` newest."""
    with lock_for(__name__):
        while len(_entries) > spare and _n_bytes() > MAX_BYTES:
            del _entries[next(iter(_entries))]


def _n_bytes() -> int:
    return sum(len(part) for entry in _entries.values() for part in entry)


def _path(recipe: str, memory: Any) -> Path | None:
    folder = memory.location if isinstance(memory, joblib.Memory) else memory
    if folder is None:
        return None
    name = hashlib.sha1(f"{recipe} {_code_digest()}".encode()).hexdigest()
    # Where joblib.Memory keeps its own entries, so that its clear() removes ours.
    return Path(folder).expanduser() / "joblib" / "skgraphembed" / name


def _read(path: Path) -> Entry | None:
    """Return a stored entry, unless it is missing or differs from its checksum."""
    with suppress(OSError), path.open("rb") as file:
        if _checksum(file) == path.with_suffix(".sha1").read_bytes():
            file.seek(0)
            return [memoryview(part) for part in pickle.load(file)]
    return None


def _write(path: Path, entry: Entry) -> bool:
    """Store an entry, and say whether that worked."""
    with suppress(OSError):
        path.unlink(missing_ok=True)  # Another process may be reading that file.
        with path.open("x+b") as file:
            pickle.dump(list(map(pickle.PickleBuffer, entry)), file, protocol=5)
            file.seek(0)
            path.with_suffix(".sha1").write_bytes(_checksum(file))
        return True
    with suppress(OSError):
        path.unlink()
    return False


def _checksum(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha1").hexdigest().encode()


@cache
def _code_digest() -> str:
    """Fingerprint our source, so that a folder never serves another release's work."""
    digest = hashlib.sha1(np.__version__.encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()
