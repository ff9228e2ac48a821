"""Dask's collections on one cluster, with a block of each array on each worker."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

import numpy as np

from .._utils.extras import import_extra
from .._utils.threads import running

#: A cluster that starts without workers adds them by the number of waiting tasks.
_BLOCKS_TO_GROW = 8


class Cluster:
    """A client, and the order in which its workers take the blocks of an array."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._dask = import_extra("dask", "dask")
        self._arrays = import_extra("dask.array", "dask")
        self._least_blocks = 1 if client.nthreads() else _BLOCKS_TO_GROW

    def n_blocks(self) -> int:
        """Return into how many blocks to cut a table: usually one for each worker."""
        return max(self._least_blocks, len(self.workers()))

    def workers(self) -> list[str]:
        """Return the workers' addresses, in the order in which they take blocks."""
        self.client.wait_for_workers(1, timeout="5 minutes")
        return sorted(self.client.nthreads())

    def delayed(self, function: Callable, *args: Any) -> Any:
        """Return a `Delayed` call, which will have all of a worker's threads."""
        call = self._dask.delayed(partial(_on_all_threads, function), pure=False)
        return call(*args, dask_key_name=_key(function))

    def map_blocks(self, function: Callable, *args: Any, chunks: tuple) -> Any:
        """Start on the array whose every block is a call of the function."""
        call, meta = partial(_on_all_threads, function), np.empty((0, 0), np.float32)
        with self._a_block_each():
            array = self._arrays.map_blocks(
                call, *args, chunks=chunks, meta=meta, name=_key(function)
            )
        return self.persist(array)

    def rechunk(self, array: Any, chunks: tuple) -> Any:
        """Start on the same array in other blocks."""
        with self._a_block_each():
            array = array.rechunk(chunks, method="tasks")
        return self.persist(array)

    def persist(self, collection: Any) -> Any:
        """Start on a collection. Optimizing it would drop the places of its blocks."""
        return self.client.persist(collection, optimize_graph=False)

    def compute(self, collection: Any) -> Any:
        """Fetch the value of a collection, or of a list of them."""
        return self.client.compute(collection, sync=True)

    @contextmanager
    def _a_block_each(self) -> Iterator[None]:
        """Ask for block i of the arrays defined inside to be made on worker i.

        Left alone, Dask makes most blocks beside their largest input, the graph.
        """
        place = partial(_worker_of_block, self.workers())
        with self._dask.annotate(workers=place, allow_other_workers=True):
            yield


def _worker_of_block(workers: list[str], key: Any) -> list[str]:
    match key:
        case (_, int(row), int(column)):
            return [workers[(row + column) % len(workers)]]
    return []  # a piece of a block, which is cut where that is


def _key(function: Callable) -> str:
    """Name a task without the hash that Dask would make of all its arguments."""
    return f"{getattr(function, '__name__', 'call').strip('_')}-{uuid4().hex}"


def _on_all_threads(function: Callable, *args: Any) -> Any:
    with running(n_jobs=-1):
        return function(*args)
