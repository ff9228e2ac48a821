"""The threads and progress bars of the running fit.

`running` sets them once, so that no solver has to pass them along.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import joblib
import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the controller looks)
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Settings(NamedTuple):
    threads: int = 1
    verbose: bool = False
    pool: ThreadPoolExecutor | None = None


_SERIAL = _Settings()
_settings = ContextVar("settings", default=_SERIAL)


#: For each process id: a lock that guards the others, and those by name.
_locks: dict[int, tuple[Any, WeakValueDictionary]] = {}
#: Each running fit has a limit here. The first knows how many threads BLAS had.
_blas_limits: list[Any] = []
_controller = cache(ThreadpoolController)


def lock_for(name: Hashable) -> Any:
    """Return this process's lock of that name. A forked child inherits none."""
    fresh = threading.Lock(), WeakValueDictionary[Hashable, Any]()
    guard, locks = _locks.setdefault(os.getpid(), fresh)
    with guard:
        return locks.setdefault(name, threading.RLock())


class _Bar(tqdm):
    monitor_interval = 0  # Its monitor thread would outlive the fit.


#: Hold this to import a module during a fit, as progress bars do to write. A fork waits
#: for it, or its child could wait for ever for a module that is half imported.
importing = threading.RLock()
_Bar.set_lock(importing)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=importing.acquire,
        after_in_parent=importing.release,
        after_in_child=importing.release,
    )


@contextmanager
def _single_blas_thread() -> Iterator[None]:
    """Hold BLAS at one thread while any fit in this process runs.

    Its results depend on its thread count, and its idle threads spin against ours.
    """
    with lock_for("BLAS"):
        _blas_limits.append(_controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with lock_for("BLAS"):
            _blas_limits.pop().restore_original_limits()


def _share_of_a_worker() -> int | None:
    """Return the cores that this process was given, if it is one of several."""
    if "distributed" in sys.modules:
        with suppress(ValueError):  # Dask sets OMP_NUM_THREADS=1 whatever the share
            return sys.modules["distributed"].get_worker().state.nthreads
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if multiprocessing.parent_process() and share.isdigit() else None


def _threads_for(n_jobs: int | None) -> int:
    if n_jobs in (None, 1):
        return 1
    cores = min(joblib.cpu_count(), _share_of_a_worker() or sys.maxsize)
    return max(1, min(cores, n_jobs if n_jobs > 0 else cores + 1 + n_jobs))


@contextmanager
def running(n_jobs: int | None = None, verbose: bool | int = False) -> Iterator[None]:
    """Give the work inside `n_jobs` threads, and leave none behind."""
    threads = _threads_for(n_jobs)
    pool = ThreadPoolExecutor(threads) if threads > 1 else None
    token = _settings.set(_Settings(threads, bool(verbose), pool))
    try:
        with _single_blas_thread():
            yield
    finally:
        _settings.reset(token)
        if pool:
            pool.shutdown(cancel_futures=True)


def thread_count() -> int:
    """Return how many threads the running fit may use."""
    return _settings.get().threads


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map in order on the fit's threads. Keep items short: Ctrl-C waits for them."""
    pool, items = _settings.get().pool, list(items)
    return list(pool.map(work, items) if pool and len(items) > 1 else map(work, items))


def blocks(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into slices of at most `size`."""
    size = max(1, size)
    return [slice(at, min(at + size, length)) for at in range(0, length, size)]


def spans(costs: np.ndarray) -> list[slice]:
    """Cut the items into runs that each cost about 1. A dearer item stands alone."""
    cuts = np.flatnonzero(np.diff(np.cumsum(costs) // 1) + (costs[:-1] >= 1)) + 1
    return [slice(a, b) for a, b in pairwise([0, *cuts.tolist(), len(costs)]) if b > a]


def progress(label: str, total: int | None = None, unit: str = "step") -> tqdm:
    """Return a progress bar, shown if the running fit is verbose."""
    hidden = not _settings.get().verbose
    # leave=None keeps the outermost bar and clears those of its stages.
    return _Bar(
        desc=label,
        total=total,
        unit=unit,
        leave=None,
        disable=hidden,
        # Stacked bars need escape codes, which only a terminal reads.
        position=None if hidden or sys.stderr.isatty() else 0,
    )
