"""Compute each result once: per process, or across processes through a folder."""

import hashlib
import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import joblib
import numpy as np
from filelock import FileLock
from scipy import sparse

from .threads import after_fork

Result = TypeVar("Result")
#: A pickle, then the memory of its arrays, which is shared and never copied.
Entry = list[memoryview]

#: The most that one process keeps for reuse, unless the newest result alone is more.
MAX_BYTES = 2**29

_entries: OrderedDict[str, Entry] = OrderedDict()
_key_locks: WeakValueDictionary[str, Any] = WeakValueDictionary()
_guard = threading.Lock()


def _new_locks() -> None:
    """The threads that held the old ones do not exist in a forked child."""
    global _guard, _key_locks
    _guard, _key_locks = threading.Lock(), WeakValueDictionary()


after_fork(_new_locks)


def clear_cache() -> None:
    """Free the fits that this process keeps for reuse.

    Fitted models are not affected, nor is a folder given as ``memory=``.

    Examples
    --------
    >>> from skgraphembed import clear_cache
    >>> clear_cache()
    """
    with _guard:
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
    with _guard:
        key_lock = _key_locks.setdefault(key, threading.RLock())
    with key_lock, ExitStack() as held:
        entry = _recall(key) or _read(path)
        if path and not entry:
            # The system frees the lock if its holder dies. Where a folder has no
            # locks, several processes may compute the same result.
            with suppress(OSError, NotImplementedError):
                path.parent.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(path.with_suffix(".lock")))
            entry = _read(path)
        if not entry:
            _trim(spare=0)  # an oversized result must not weigh on the next fit
            result = compute()
            entry = _entry(result)
            if not entry:
                return result
            if not (path and _write(path, entry)):  # then the process holds it
                with _guard:
                    _entries[key] = entry
                _trim(spare=1)
        return pickle.loads(entry[0], buffers=entry[1:])


def _entry(result: Any) -> Entry | None:
    buffers: list[pickle.PickleBuffer] = []
    try:
        head = pickle.dumps(result, protocol=5, buffer_callback=buffers.append)
    except Exception:  # a subclass may keep what cannot be pickled
        return None
    return [memoryview(head), *(buffer.raw().toreadonly() for buffer in buffers)]


def _recall(key: str) -> Entry | None:
    with _guard:
        if key in _entries:
            _entries.move_to_end(key)
        return _entries.get(key)


def _trim(spare: int) -> None:
    """Drop the oldest results beyond the bound, but not the `spare` newest."""
    with _guard:
        while len(_entries) > spare and _n_bytes() > MAX_BYTES:
            _entries.popitem(last=False)


def _n_bytes() -> int:
    return sum(len(part) for entry in _entries.values() for part in entry)


def _path(recipe: str, memory: Any) -> Path | None:
    folder = memory.location if isinstance(memory, joblib.Memory) else memory
    if folder is None:
        return None
    name = hashlib.sha1(f"{recipe} {_code_digest()}".encode()).hexdigest()
    # Where joblib.Memory keeps its own entries, so that its clear() removes ours.
    return Path(folder).expanduser() / "joblib" / "skgraphembed" / name


def _read(path: Path | None) -> Entry | None:
    """Return a stored entry, unless it is missing or differs from its checksum."""
    if path is not None:
        with suppress(OSError), path.open("rb") as file:
            if _checksum(file) == path.with_suffix(".sha1").read_bytes():
                file.seek(0)
                return [memoryview(part) for part in pickle.load(file)]
    return None


def _write(path: Path, entry: Entry) -> bool:
    """Store an entry whole or not at all, and say which."""
    partial = path.with_suffix(".partial")
    try:
        with partial.open("w+b") as file:
            pickle.dump(list(map(pickle.PickleBuffer, entry)), file, protocol=5)
            file.seek(0)
            path.with_suffix(".sha1").write_bytes(_checksum(file))
        partial.replace(path)
    except OSError:
        with suppress(OSError):
            partial.unlink()
        return False
    return True


def _checksum(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha1").hexdigest().encode()


@cache
def _code_digest() -> str:
    """Fingerprint our source, so that a folder never serves another release's work."""
    digest = hashlib.sha1(np.__version__.encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()
