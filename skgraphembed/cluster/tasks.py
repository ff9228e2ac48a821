"""Tasks on one cluster, with a block of each table on each worker."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import cycle
from typing import Any
from uuid import uuid4

from .._utils.threads import running

#: A cluster that starts without workers adds them by the number of waiting tasks.
_BLOCKS_TO_GROW = 8


class Cluster:
    """Starts tasks as Dask futures, which Dask computes again if a worker is lost."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._least_blocks = 1 if client.nthreads() else _BLOCKS_TO_GROW

    @cached_property
    def n_blocks(self) -> int:
        """Into how many blocks to cut a table: usually one for each worker."""
        return max(self._least_blocks, len(self._workers()))

    def _workers(self) -> list[str]:
        self.client.wait_for_workers(1, timeout="5 minutes")
        return sorted(self.client.nthreads())

    def submit(self, function: Callable, *args: Any, **options: Any) -> Any:
        """Start a call, which will have all of a worker's threads."""
        # Without a key, Dask would hash all the arguments.
        key = f"{getattr(function, '__name__', 'call').strip('_')}-{uuid4().hex}"
        call = partial(_on_all_threads, function)
        return self.client.submit(call, *args, key=key, **options)

    def spread(self, function: Callable, *arguments: list) -> list:
        """Like `map`, with call i on worker i for as long as that lives.

        Left alone, Dask makes most blocks beside their largest input, the graph.
        """
        calls = zip(cycle(self._workers()), *arguments, strict=False)
        return [
            self.submit(function, *args, workers=[worker], allow_other_workers=True)
            for worker, *args in calls
        ]


def _on_all_threads(function: Callable, *args: Any) -> Any:
    with running(n_jobs=-1):
        return function(*args)
