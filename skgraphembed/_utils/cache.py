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
from scipy import sparse

Result = TypeVar("Result")

#: The most that one process keeps for reuse, unless the newest result alone is more.
MAX_BYTES = 2**29

# Results are kept pickled, so that no two callers ever share a mutable array.
_kept: OrderedDict[str, bytes] = OrderedDict()
_key_locks: WeakValueDictionary[str, Any] = WeakValueDictionary()
_guard = threading.Lock()


def fingerprint(value: Any) -> str | None:
    """Name a parameter by its content, or return None if it could change unseen."""
    if isinstance(value, np.ndarray) or sparse.issparse(value):
        return joblib.hash(value, hash_name="sha1")
    if isinstance(value, np.generic):
        value = value.item()
    return repr(value) if value is None or np.isscalar(value) else None


def reuse(recipe: str, compute: Callable[[], Result], memory: Any = None) -> Result:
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
        _trim(spare=0)  # an oversized result must not weigh on the next fit
        result = compute() if path is None else _through_disk(path, compute)
        stored = pickle.dumps(result, protocol=5)
        with _guard:
            _kept[key] = stored
        _trim(spare=1)
        return result


def forget() -> None:
    """Drop what this process keeps for reuse."""
    with _guard:
        _kept.clear()


def _trim(spare: int) -> None:
    """Drop the oldest results beyond the bound, but not the `spare` newest."""
    with _guard:
        while len(_kept) > spare and sum(map(len, _kept.values())) > MAX_BYTES:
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
