"""Tables and matrices that Dask's workers hold, as `linalg.partition` asks for.

A table is a Dask array with a block for each worker: of columns for sparse products,
and of rows for all else. Whatever is made from the graph is a Dask `Delayed`.
"""

from abc import abstractmethod
from collections.abc import Callable
from copy import deepcopy
from functools import cached_property, partial
from itertools import pairwise, starmap
from typing import Any, Self

import numpy as np

from .._utils.extras import import_extra
from ..linalg.partition import Division, Remote, by_columns
from .tasks import Cluster

_ROWS, _COLUMNS = 0, 1
#: SciPy multiplies four columns at a time, and slows down if some are left over.
_COLUMN_STEP = 4


class _Held(Remote):
    """What both kinds of remote value do: run a function where its arguments are."""

    cluster: Cluster

    def run(
        self, division: Division, function: Callable, args: tuple, options: dict
    ) -> Any:
        cluster = self.cluster
        held: list[Any] = [value for value in args if isinstance(value, _Held)]
        tables = [value for value in held if isinstance(value, RemoteTable)]
        # A function may overwrite its first table, but Dask's results must not change.
        copies = division != "sum" and isinstance(args[0], RemoteTable)
        call = _Call(function, args, options, copies)
        if division == "graph":
            result = cluster.delayed(call, *(value.delayed for value in held))
            return RemoteValue(cluster, result)
        for table in tables:
            table.cut_along(_COLUMNS if division == "columns" else _ROWS)
        if division == "sum":
            blocks = zip(*(table.blocks() for table in tables), strict=True)
            return sum(cluster.compute([cluster.delayed(call, *b) for b in blocks]))
        counts = tables[0].array.numblocks
        result = cluster.map_blocks(
            call,
            *(value.in_blocks(counts) for value in held),
            chunks=tuple((np.nan,) * count for count in counts),
        )
        with cluster.client.as_current():
            result.compute_chunk_sizes()  # which also waits, or raises a task's error
        return RemoteTable(cluster, result, tables[0].n_blocks)

    @abstractmethod
    def in_blocks(self, counts: tuple[int, int]) -> Any:
        """Return the Dask array whose blocks the calls get, so many along each axis."""


class _Call:
    """A function with all its arguments but `out` and the remote ones."""

    def __init__(
        self, function: Callable, args: tuple, options: dict, copies: bool
    ) -> None:
        self.function, self.__name__, self.copies = function, function.__name__, copies
        self.args = [... if isinstance(value, _Held) else value for value in args]
        self.options = {name: value for name, value in options.items() if name != "out"}

    def __call__(self, first: Any, *others: Any) -> Any:
        parts = iter([first.copy() if self.copies else first, *others])
        args = [next(parts) if value is ... else value for value in self.args]
        return self.function(*args, **self.options)


class RemoteValue(_Held):
    """Something made from the graph, of which each worker that uses it has a copy."""

    def __init__(self, cluster: Cluster, delayed: Any) -> None:
        self.cluster, self.delayed = cluster, cluster.persist(delayed)
        self._copies: dict[tuple[int, int], Any] = {}

    def in_blocks(self, counts: tuple[int, int]) -> Any:
        # Every block is the value. Dask would drop mere replicas between two products.
        if counts not in self._copies:
            self._copies[counts] = self.cluster.map_blocks(
                _replica, self.delayed, chunks=tuple((1,) * count for count in counts)
            )
        return self._copies[counts]

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The shape of a matrix."""
        return self.cluster.compute(self.delayed.shape)

    def generated(self, function: Callable, width: int, *args: Any) -> "RemoteTable":
        """Return the table with the blocks of rows ``function(rows, width, *args)``."""
        cluster, n_blocks = self.cluster, self.cluster.n_blocks()
        sizes = _even_sizes(self.shape[1], n_blocks)
        # Its blocks are the numbers of the rows.
        numbers = import_extra("dask.array", "dask").arange(sum(sizes), chunks=(sizes,))
        make = partial(_generate, function, (width, *args))
        array = cluster.map_blocks(make, numbers[:, None], chunks=(sizes, (width,)))
        return RemoteTable(cluster, array, n_blocks)

    def __matmul__(self, table: "RemoteTable") -> "RemoteTable":
        return _product(self, table)

    def dot(self, table: "RemoteTable", out: Any = None) -> "RemoteTable":
        """Return the product with a table, as `RowBlocks.dot` does."""
        return self @ table


class RemoteTable(_Held):
    """A table in up to `n_blocks` blocks, of rows or of columns."""

    def __init__(self, cluster: Cluster, array: Any, n_blocks: int) -> None:
        self.cluster, self.array, self.n_blocks = cluster, array, n_blocks
        self.shape: tuple[int, int] = array.shape

    def __len__(self) -> int:
        return self.shape[0]

    def in_blocks(self, counts: tuple[int, int]) -> Any:
        return self.array

    def blocks(self) -> list:
        """Return each block as a `Delayed`."""
        return list(self.array.to_delayed(optimize_graph=False).flat)

    def copy(self) -> Self:
        """Return the table itself, since nothing overwrites it."""
        return self

    def cut_along(self, axis: int) -> None:
        """Hold the table in blocks of rows, or of columns. Workers exchange pieces."""
        chunks: list[tuple[int, ...]] = [(length,) for length in self.shape]
        step = _COLUMN_STEP if axis == _COLUMNS else 1
        chunks[axis] = _even_sizes(self.shape[axis], self.n_blocks, step)
        if self.array.chunks != tuple(chunks):
            self.array = self.cluster.rechunk(self.array, tuple(chunks))

    def take(self, rows: np.ndarray) -> np.ndarray:
        """Return these rows. A number that is outside the table gives zeros."""
        table = np.zeros((len(rows), self.shape[1]), np.float32)
        inside = (rows >= 0) & (rows < len(self))
        if inside.any():
            table[inside] = self.cluster.compute(self.array[rows[inside]])
        return table

    def row_blocks(self) -> list[tuple[slice, Any]]:
        """Return the rows and the `Delayed` of each block."""
        self.cut_along(_ROWS)
        starts = np.cumsum([0, *self.array.chunks[_ROWS]]).tolist()
        return list(zip(starmap(slice, pairwise(starts)), self.blocks(), strict=True))


def _even_sizes(length: int, n_parts: int, step: int = 1) -> tuple[int, ...]:
    """Cut a length at multiples of `step`, into at least 1 and at most `n_parts`."""
    n_steps = -(-length // step)
    n_parts = max(1, min(n_parts, n_steps))
    cuts = [min(length, step * (i * n_steps // n_parts)) for i in range(n_parts + 1)]
    return tuple(np.diff(cuts).tolist())


def _generate(function: Callable, args: tuple, numbers: np.ndarray) -> np.ndarray:
    rows = slice(int(numbers[0, 0]), int(numbers[-1, 0]) + 1)
    return function(rows, *deepcopy(args))  # workers in one process share a generator


@by_columns
def _product(matrix: Any, table: Any) -> Any:
    return matrix @ table


def _replica(value: Any) -> Any:
    return value
