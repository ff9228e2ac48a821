"""Threaded products and row scaling, for tall dense tables.

No result depends on the thread count.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._utils.threads import blocks, in_threads, thread_count
from .csr import with_entries
from .partition import by_rows, summed_over_rows

# Blocks are sized to stay in the cache, as timed on graphs of up to a million nodes.
ROWS_PER_BLOCK = 2048
_ENTRIES_PER_BLOCK, _ENTRIES_PER_GATHER = 25_000, 12_000
_MAX_GATHERED = 2 * _ENTRIES_PER_GATHER
_BLOCKS_PER_BATCH = 200  # This is for each thread. Ctrl-C has to wait for a batch.
_CACHE_BYTES, _CACHE_LINE_BYTES = 2**24, 64


class _Block(NamedTuple):
    """Some rows of a matrix."""

    rows: slice
    matrix: sparse.csr_array
    #: If set, `matrix` has a column for each of these rows of the table.
    gathered: np.ndarray | None


class RowBlocks:
    """A sparse matrix whose product with a dense table runs on the fit's threads.

    It shares the matrix's indices, and its entries too if they have this dtype.
    """

    def __init__(self, matrix: sparse.sparray, dtype: type = np.float32) -> None:
        matrix = sparse.csr_array(matrix)
        self._matrix = with_entries(matrix, matrix.data.astype(dtype, copy=False))
        self.shape, self.dtype = self._matrix.shape, self._matrix.dtype
        self._blocks: dict[bool, list[_Block]] = {}

    def __reduce__(self) -> tuple:
        return RowBlocks, (self._matrix, self.dtype)  # The blocks are only views.

    def __matmul__(self, table: np.ndarray) -> np.ndarray:
        return self.dot(table)

    def dot(self, table: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Return the product, in `out` if that fits. It must not overlap `table`."""
        shape = (self.shape[0], *table.shape[1:])
        if out is None or out.shape != shape:
            out = np.empty(shape, self.dtype)
        self.stream(table, out.__setitem__)
        return out

    def stream(
        self, table: np.ndarray, use: Callable[[slice, np.ndarray], object]
    ) -> None:
        """Call ``use(rows, product[rows])`` on the threads, never holding the product.

        `use` must treat each row by itself, and must not write to `table`.
        """
        table = np.ascontiguousarray(table, dtype=self.dtype)
        # SciPy waits for each row that misses the cache, whereas `take` fetches many at
        # once. So a block first gathers the rows of a large table that it needs.
        gather = table.nbytes > _CACHE_BYTES and table[0].nbytes >= _CACHE_LINE_BYTES
        if gather not in self._blocks:
            self._blocks[gather] = _cut(self._matrix, gather)

        def multiply(queue: Iterator[_Block]) -> None:
            # One buffer serves all blocks, as fresh memory is slow on Dask's workers.
            shape = _MAX_GATHERED if gather else 0, *table.shape[1:]
            buffer = np.empty(shape, self.dtype)
            for block in queue:
                factor = table
                if block.gathered is not None:
                    # In the mode "clip", `take` writes straight into the buffer.
                    factor = buffer[: len(block.gathered)]
                    table.take(block.gathered, axis=0, out=factor, mode="clip")
                use(block.rows, block.matrix @ factor)

        # The threads share a queue: a task for each block would keep waking the caller.
        parts = self._blocks[gather]
        for batch in blocks(len(parts), _BLOCKS_PER_BATCH * thread_count()):
            queue = iter(parts[batch])
            in_threads(multiply, [queue] * min(thread_count(), len(parts)))


def _cut(matrix: sparse.csr_array, gather: bool) -> list[_Block]:
    """Return blocks of about equal work, as many for each thread."""
    (n_rows, n_columns), starts = matrix.shape, matrix.indptr
    size = _ENTRIES_PER_GATHER if gather else _ENTRIES_PER_BLOCK
    # A row costs about as much to allocate and copy as two entries to multiply.
    work = starts + 2 * np.arange(n_rows + 1)
    count = ceil(work[-1] / size)
    if count > 1:
        count = ceil(count / thread_count()) * thread_count()
    cuts = np.unique(np.searchsorted(work, np.linspace(0, work[-1], count + 1)))
    positions = np.arange(_MAX_GATHERED if gather else 0, dtype=starts.dtype)

    def block(first: int, last: int) -> _Block:
        entries = slice(starts[first], starts[last])
        columns = matrix.indices[entries]
        # A hub's block does not gather, as it could copy the whole table.
        gathers = gather and 0 < len(columns) <= _MAX_GATHERED
        part = sparse.csr_array((last - first, len(columns) if gathers else n_columns))
        # The arrays are assigned, because the constructor would copy these views.
        part.indptr = starts[first : last + 1] - starts[first]
        part.indices = positions[: len(columns)] if gathers else columns
        part.data = matrix.data[entries]
        return _Block(slice(first, last), part, columns if gathers else None)

    return [block(first, last) for first, last in pairwise(cuts.tolist())]


@summed_over_rows
def gram(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return ``left.T @ right`` for tall tables, summed in float64."""
    parts = blocks(len(left), max(ROWS_PER_BLOCK, len(left) // 32))
    products = in_threads(lambda rows: left[rows].T @ right[rows], parts)
    return sum(products, np.zeros((left.shape[1], right.shape[1])))


@by_rows
def times(table: np.ndarray, small: np.ndarray, overwrite: bool = False) -> np.ndarray:
    """Return ``table @ small`` for a tall table, in the table's precision.

    With `overwrite`, a result of the table's width takes its place.
    """
    small = np.ascontiguousarray(small, dtype=table.dtype)
    shape = len(table), small.shape[1]
    in_place = overwrite and shape == table.shape
    product = table if in_place else np.empty(shape, table.dtype)
    in_threads(
        lambda rows: np.matmul(table[rows], small, out=product[rows]),
        blocks(len(table), ROWS_PER_BLOCK),
    )
    return product


@by_rows
def widened(table: np.ndarray, width: int) -> np.ndarray:
    """Return the table cut, or padded with zero columns, to this width."""
    return np.pad(table[:, :width], [(0, 0), (0, max(0, width - table.shape[1]))])


def row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return the inner product of each pair of rows."""
    return np.einsum("ij,ij->i", left, right)


def row_lengths(table: np.ndarray) -> np.ndarray:
    """Return each row's Euclidean length, safe from float32 underflow."""
    return np.sqrt(np.einsum("ij,ij->i", table, table, dtype=np.float64))


def reciprocal(values: np.ndarray) -> np.ndarray:
    """Return 1 / values, with 0 where a value is 0."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)


@by_rows
def with_row_length(
    table: np.ndarray, length: float | np.ndarray, out: np.ndarray | None = None
) -> np.ndarray:
    """Return the table in float32 with rows of this length; zero rows stay zero."""
    scaled = np.empty(table.shape, np.float32) if out is None else out
    lengths = np.broadcast_to(length, len(table))

    def fill(rows: slice) -> None:
        scale = lengths[rows] * reciprocal(row_lengths(table[rows]))
        if scale.max() < 1e30:  # float32 is quicker, where it can hold the scale.
            scale = scale.astype(np.result_type(table, np.float32))
        np.multiply(table[rows], scale[:, None], out=scaled[rows], casting="same_kind")

    in_threads(fill, blocks(len(table), ROWS_PER_BLOCK))
    return scaled


@summed_over_rows
def _sum_of_squares(table: np.ndarray) -> float:
    return float(row_dots(table, table).sum(dtype=np.float64))


@summed_over_rows
def _column_sums(table: np.ndarray) -> np.ndarray:
    parts = blocks(len(table), ROWS_PER_BLOCK)
    sums = in_threads(lambda rows: table[rows].sum(axis=0, dtype=np.float64), parts)
    return np.sum(sums, axis=0)


def _mean_row(table: np.ndarray) -> np.ndarray:
    """Return the mean of a tall table's rows, in float64."""
    return _column_sums(table) / len(table)


def variance(table: np.ndarray) -> float:
    """Return the mean squared distance of a tall table's rows from their mean."""
    mean = _mean_row(table)
    return _sum_of_squares(table) / len(table) - float(mean @ mean)


def centred_directions(table: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Return, as rows of length 1, the direction of each row from the mean row."""
    # A little of the mean stays, or equal rows would leave only their rounding errors.
    centre = (0.999 * _mean_row(table)).astype(np.float32)
    return _directions_from(table, centre, out=out)


@by_rows
def _directions_from(
    table: np.ndarray, centre: np.ndarray, out: np.ndarray | None = None
) -> np.ndarray:
    centred = np.subtract(table, centre, out=out)
    return with_row_length(centred, 1, out=centred)
