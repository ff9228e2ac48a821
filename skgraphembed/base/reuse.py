"""Compute each result once: per process, and across processes through a folder."""

import hashlib
import os
import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import joblib
import numpy as np
from filelock import FileLock

Result = TypeVar("Result")

#: The most that one process keeps for reuse.
MAX_BYTES = 2**29

# Results are kept pickled, so that no two callers ever share a mutable array.
_kept: OrderedDict[str, bytes] = OrderedDict()
_key_locks: WeakValueDictionary[str, Any] = WeakValueDictionary()
_guard = threading.Lock()


def reuse(recipe: Any, compute: Callable[[], Result], memory: Any = None) -> Result:
    """Return `compute()`, or a copy of the earlier result of an equal `recipe`.

    Threads, and processes that share the folder `memory`, wait for one another.
    """
    folder = memory.location if isinstance(memory, joblib.Memory) else memory
    name = joblib.hash((recipe, _code_digest()), hash_name="sha1")
    path = None if folder is None else Path(folder).expanduser() / "skgraphembed" / name
    key = str(path or name)
    with _guard:
        key_lock = _key_locks.setdefault(key, threading.RLock())
    with key_lock:
        with _guard:
            if stored := _kept.get(key):
                _kept.move_to_end(key)
        if stored:
            return pickle.loads(stored)
        result = compute() if path is None else _through_disk(path, compute)
        _keep(key, result)
        return result


def forget() -> None:
    """Drop what this process keeps for reuse."""
    with _guard:
        _kept.clear()


def _keep(key: str, result: Any) -> None:
    arrays: list[pickle.PickleBuffer] = []
    pickle.dumps(result, protocol=5, buffer_callback=arrays.append)  # copies nothing
    if sum(array.raw().nbytes for array in arrays) > MAX_BYTES:
        return
    stored = pickle.dumps(result, protocol=5)
    with _guard:
        _kept[key] = stored
        while sum(map(len, _kept.values())) > MAX_BYTES:
            _kept.popitem(last=False)


def _through_disk(path: Path, compute: Callable[[], Result]) -> Result:
    path.parent.mkdir(parents=True, exist_ok=True)
    # The system frees the lock when its holder dies, and only whole files are renamed.
    with FileLock(path.with_suffix(".lock")):
        try:
            with path.open("rb") as file:
                return pickle.load(file)
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):
            pass
        result = compute()
        partial = path.with_suffix(".partial")
        with partial.open("wb") as file:
            pickle.dump(result, file, protocol=5)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        return result


@cache
def _code_digest() -> str:
    """Fingerprint our source, so that a folder never serves another release's work."""
    digest = hashlib.sha1(np.__version__.encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()
