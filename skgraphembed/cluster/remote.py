"""Tables and matrices that Dask's workers hold, as `linalg.partition` asks for.

A table is cut into a block for each worker: of columns for sparse products, and of
rows for all else. Every block is the result of a task, so Dask can make a lost one
again. Tasks name their worker, or Dask would send all to the one that made the graph.
"""

from abc import abstractmethod
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property, partial, update_wrapper
from itertools import pairwise, starmap
from operator import attrgetter, getitem
from typing import Any, Self
from uuid import uuid4

import numpy as np

from .._utils.threads import running
from ..linalg.partition import Division, Remote, by_columns

_ROWS, _COLUMNS = 0, 1
#: SciPy multiplies four columns at a time, and slows down if some are left over.
_COLUMN_STEP = 4


class Workers:
    """The workers of a cluster, by number."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._addresses: list[Any] = []
        self.refresh()

    def __len__(self) -> int:
        return len(self._addresses)

    def refresh(self) -> None:
        """Give the number of each lost worker to a new one, and count in any others."""
        self.client.wait_for_workers(1, timeout="5 minutes")
        alive = list(self.client.nthreads())
        new = [address for address in alive if address not in self._addresses]
        kept = [a if a in alive else new and new.pop() for a in self._addresses]
        self._addresses = list(filter(None, kept)) + new

    def submit(self, number: int, function: Callable, *args: Any) -> Any:
        """Return the future of a call on this worker, or on another if it is lost."""
        return self.client.submit(
            partial(_on_all_threads, function),
            *args,
            key=f"{getattr(function, '__name__', 'block')}-{uuid4().hex}",
            workers=[self._addresses[number % len(self)]],
            allow_other_workers=True,
        )


class _Held(Remote):
    """What both kinds of remote value do: run a function where its arguments are."""

    workers: Workers

    def run(
        self, division: Division, function: Callable, args: tuple, options: dict
    ) -> Any:
        workers = self.workers
        workers.refresh()
        options = {name: value for name, value in options.items() if name != "out"}
        call = update_wrapper(partial(function, **options), function)
        if division == "graph":
            futures = (a.future if isinstance(a, RemoteValue) else a for a in args)
            return RemoteValue(workers, workers.submit(0, call, *futures))
        axis = _COLUMNS if division == "columns" else _ROWS
        tables = [value for value in args if isinstance(value, RemoteTable)]
        for table in tables:
            table.cut_along(axis)
        if division != "sum" and args[0] is tables[0]:
            # The function may overwrite it, but Dask's results must stay as they are.
            call = update_wrapper(partial(_on_a_copy, call), function)
        results = [
            workers.submit(
                i, call, *(a.part(i) if isinstance(a, _Held) else a for a in args)
            )
            for i in range(len(tables[0].blocks))
        ]
        if division == "sum":
            return sum(workers.client.gather(results))
        return RemoteTable(workers, results, axis, tables[0].n_blocks)

    @abstractmethod
    def part(self, number: int) -> Any:
        """Return the future of what this worker needs."""


class RemoteValue(_Held):
    """Something made from the graph, of which each worker that uses it has a copy."""

    def __init__(self, workers: Workers, future: Any) -> None:
        self.workers, self.future = workers, future
        self._copies: dict[int, Any] = {}

    def part(self, number: int) -> Any:
        # A result of its own, or Dask would drop the copy between two products.
        if number not in self._copies:
            self._copies[number] = self.workers.submit(number, _keep, self.future)
        return self._copies[number]

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The shape of a matrix."""
        return self.workers.submit(0, attrgetter("shape"), self.future).result()

    def generated(self, function: Callable, *args: Any) -> "RemoteTable":
        """Return the table whose blocks of rows are ``function(rows, *args)``."""
        workers, n_blocks = self.workers, len(self.workers)
        make = partial(_from_copies, function, args)
        parts = enumerate(_even_slices(self.shape[1], n_blocks))
        blocks = [workers.submit(i, make, rows) for i, rows in parts]
        return RemoteTable(workers, blocks, _ROWS, n_blocks)

    def __matmul__(self, table: "RemoteTable") -> "RemoteTable":
        return _product(self, table)

    def dot(self, table: "RemoteTable", out: Any = None) -> "RemoteTable":
        """Return the product with a table, as `RowBlocks.dot` does."""
        return self @ table


class RemoteTable(_Held):
    """A table in blocks of rows or of columns. Making one waits for its blocks."""

    def __init__(
        self, workers: Workers, blocks: list, axis: int, n_blocks: int
    ) -> None:
        self.workers, self.n_blocks = workers, n_blocks
        self._hold(blocks, axis)

    def _hold(self, blocks: list, axis: int) -> None:
        self.blocks, self.axis = blocks, axis
        asked = [self.workers.submit(i, np.shape, x) for i, x in enumerate(blocks)]
        shapes = self.workers.client.gather(asked)
        #: Where each block starts, and where the last one ends.
        self.starts = np.cumsum([0] + [shape[axis] for shape in shapes]).tolist()
        self.shape = tuple(
            self.starts[-1] if a == axis else shapes[0][a] for a in (0, 1)
        )

    def __len__(self) -> int:
        return self.shape[0]

    def part(self, number: int) -> Any:
        return self.blocks[number]

    def copy(self) -> Self:
        """Return the table itself, since nothing overwrites it."""
        return self

    def cut_along(self, axis: int) -> None:
        """Hold the table in blocks of rows, or of columns. Workers exchange pieces."""
        if axis == self.axis:
            return
        submit, join = self.workers.submit, partial(np.concatenate, axis=self.axis)
        step = _COLUMN_STEP if axis == _COLUMNS else 1
        blocks = []
        for i, part in enumerate(_even_slices(self.shape[axis], self.n_blocks, step)):
            pieces = [
                submit(j, _piece, x, part, axis) for j, x in enumerate(self.blocks)
            ]
            blocks.append(submit(i, join, pieces))
        del pieces
        self._hold(blocks, axis)

    def take(self, rows: np.ndarray) -> np.ndarray:
        """Return these rows. A number that is outside the table gives zeros."""
        self.cut_along(_ROWS)
        places = [
            (first <= rows) & (rows < end) for first, end in pairwise(self.starts)
        ]
        asked = [
            self.workers.submit(i, getitem, self.blocks[i], rows[own] - self.starts[i])
            for i, own in enumerate(places)
        ]
        table = np.zeros((len(rows), self.shape[1]), np.float32)
        for own, future in zip(places, asked, strict=True):
            table[own] = future.result()
        return table

    def row_blocks(self) -> list[tuple[slice, Any]]:
        """Return the rows and the future of each block."""
        self.cut_along(_ROWS)
        return list(
            zip(starmap(slice, pairwise(self.starts)), self.blocks, strict=True)
        )


def _even_slices(length: int, n_parts: int, step: int = 1) -> list[slice]:
    """Cut a range at multiples of `step`, into at least one and at most `n_parts`."""
    n_steps = -(-length // step)
    n_parts = max(1, min(n_parts, n_steps))
    cuts = [min(length, step * (i * n_steps // n_parts)) for i in range(n_parts + 1)]
    return list(starmap(slice, pairwise(cuts)))


def _on_all_threads(function: Callable, *args: Any) -> Any:
    with running(n_jobs=-1):
        return function(*args)


def _on_a_copy(function: Callable, block: np.ndarray, *args: Any) -> Any:
    return function(block.copy(), *args)


def _from_copies(function: Callable, args: tuple, rows: slice) -> np.ndarray:
    return function(rows, *deepcopy(args))  # workers in one process share a generator


def _piece(block: np.ndarray, part: slice, axis: int) -> np.ndarray:
    return np.ascontiguousarray(block[part] if axis == _ROWS else block[:, part])


@by_columns
def _product(matrix: Any, table: Any) -> Any:
    return matrix @ table


def _keep(value: Any) -> Any:
    return value
