"""Tables and matrices that Dask's workers hold, as `linalg.partition` asks for.

A table has a block on each worker: of columns for sparse products, and of rows for all
else. Whatever is made from the graph is copied whole to each worker.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import cached_property, partial
from itertools import pairwise, starmap
from operator import itemgetter
from typing import Any, Self

import numpy as np

from ..linalg.partition import Division, Remote, by_columns
from .tasks import Cluster

ROWS, COLUMNS = 0, 1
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
        # A function may overwrite its first table, but Dask's results must not change.
        copies = division != "sum" and isinstance(args[0], RemoteTable)
        call = _Call(function, args, options, copies)
        if division == "graph":
            return RemoteValue(cluster, cluster.submit(call, *(v.future for v in held)))
        axis = COLUMNS if division == "columns" else ROWS
        results = cluster.spread(call, *(value.blocks(axis) for value in held))
        if division == "sum":
            return sum(cluster.client.gather(results))
        return RemoteTable(cluster, results, axis)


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

    def __init__(self, cluster: Cluster, future: Any) -> None:
        self.cluster, self.future = cluster, future
        self._copies: list = []

    def blocks(self, axis: int) -> list:
        """Return the whole value once for each block of a table."""
        if not self._copies:  # Dask would drop mere replicas between two products.
            futures = [self.future] * self.cluster.n_blocks
            self._copies = self.cluster.spread(_replica, futures)
        return self._copies

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The shape of a matrix."""
        return self.cluster.submit(np.shape, self.future).result()

    def generated(self, function: Callable, width: int, *args: Any) -> "RemoteTable":
        """Return the table with the blocks of rows ``function(rows, width, *args)``."""
        parts = _even_parts(self.shape[1], self.cluster.n_blocks)
        make = partial(_generate, function, (width, *args))
        return RemoteTable(self.cluster, self.cluster.spread(make, parts), ROWS)

    def dot(self, table: "RemoteTable", out: Any = None) -> "RemoteTable":
        """Return the product with a table, as `RowBlocks.dot` does."""
        return _product(self, table)

    __matmul__ = dot


class RemoteTable(_Held):
    """A table in blocks of rows, or of columns. `parts` says where each lies."""

    def __init__(self, cluster: Cluster, blocks: list, axis: int) -> None:
        self.cluster, self._blocks, self._axis = cluster, blocks, axis
        # This also waits for the blocks, or raises the error of a task.
        shapes = cluster.client.gather(cluster.spread(np.shape, blocks))
        ends = np.cumsum([shape[axis] for shape in shapes]).tolist()
        self.parts = list(starmap(slice, pairwise([0, *ends])))
        n_rows, width = shapes[0]
        self.shape = (ends[-1], width) if axis == ROWS else (n_rows, ends[-1])

    def __len__(self) -> int:
        return self.shape[0]

    def copy(self) -> Self:
        """Return the table itself, since nothing overwrites it."""
        return self

    def blocks(self, axis: int) -> list:
        """Return the blocks along an axis, for which workers may exchange pieces."""
        if axis != self._axis:
            cluster, step = self.cluster, _COLUMN_STEP if axis == COLUMNS else 1
            self.parts = _even_parts(self.shape[axis], cluster.n_blocks, step)
            cuts = [
                np.s_[part] if axis == ROWS else np.s_[:, part] for part in self.parts
            ]
            pieces = [cluster.spread(itemgetter(cut), self._blocks) for cut in cuts]
            join = partial(np.concatenate, axis=self._axis)
            self._blocks, self._axis = cluster.spread(join, pieces), axis
        return self._blocks

    def take(self, rows: np.ndarray) -> np.ndarray:
        """Return these rows. A number that is outside the table gives zeros."""
        table = np.zeros((len(rows), self.shape[1]), np.float32)
        for block, part in zip(self.blocks(ROWS), self.parts, strict=True):
            inside = (rows >= part.start) & (rows < part.stop)
            pick = itemgetter(rows[inside] - part.start)
            table[inside] = self.cluster.submit(pick, block).result()
        return table


def _even_parts(length: int, n_parts: int, step: int = 1) -> list[slice]:
    """Cut a length at multiples of `step`, into at least 1 and at most `n_parts`."""
    n_steps = -(-length // step)
    n_parts = max(1, min(n_parts, n_steps))
    cuts = [min(length, step * (i * n_steps // n_parts)) for i in range(n_parts + 1)]
    return list(starmap(slice, pairwise(cuts)))


def _generate(function: Callable, args: tuple, rows: slice) -> np.ndarray:
    return function(rows, *deepcopy(args))  # Workers in one process share a generator.


@by_columns
def _product(matrix: Any, table: Any) -> Any:
    return matrix @ table


def _replica(value: Any) -> Any:
    return value
