"""Tables with a row for each node, in which a few rows are cheap to replace.

No row is overwritten. A new one is appended, and the new table's `slots` point to it,
so other threads may go on reading the old table. Slot 0 holds an empty row, which
stands for every node that has no other.
"""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..._utils.lazy import lazy
from ..._utils.storage import stored_as
from ..._utils.threads import blocks, in_threads
from ...linalg.csr import entry_rows
from ...linalg.dense import reciprocal

_ROWS_IN_CACHE = 1024


@dataclass(frozen=True, eq=False)
class _Table:
    #: Where each node's row is, and a last 0 for any node beyond.
    slots: np.ndarray
    arrays: tuple[np.ndarray, ...]
    #: The buffers that `arrays` are views of, until a successor takes them over.
    _spare: list = field(default_factory=list, init=False)

    def __len__(self) -> int:
        return len(self.slots) - 1

    def _encoded(self, rows: Any) -> tuple[np.ndarray, ...]:
        """Return what to append to each of `arrays` for these rows."""
        raise NotImplementedError

    def _compacted(self) -> Self:
        """Return the table without the rows that were replaced."""
        raise NotImplementedError

    @property
    def _n_slots(self) -> int:
        return len(self.arrays[0])

    def with_rows(self, nodes: np.ndarray, rows: Any, n_nodes: int) -> Self:
        """Return a table of `n_nodes` in which these nodes have these rows."""
        buffers = self._spare.pop() if self._spare else []
        table = self if buffers else self._compacted()
        more = table._encoded(rows)
        sizes = [len(a) + len(b) for a, b in zip(table.arrays, more, strict=True)]
        if any(map(np.less, map(len, buffers), sizes)):
            return self.with_rows(nodes, rows, n_nodes)  # now without the full buffers
        buffers = buffers or list(map(_with_room, table.arrays, sizes))
        arrays = []
        for buffer, old, new in zip(buffers, table.arrays, more, strict=True):
            arrays.append(buffer[: len(old) + len(new)])
            arrays[-1][len(old) :] = new
        slots = np.zeros(n_nodes + 1, np.int32)
        slots[: len(table)] = table.slots[:-1]
        slots[nodes] = table._n_slots + np.arange(len(nodes))
        successor = type(self)(slots, tuple(arrays))
        successor._spare.append(buffers)
        return successor

    def _live(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the slots that are in use, and `slots` if there were no others."""
        used, slots = np.unique(self.slots, return_inverse=True)
        return used, slots.astype(np.int32)


@stored_as("dense_rows")
@dataclass(frozen=True, eq=False)
class DenseRows(_Table):
    """A dense table. In int8, a quarter of the size, each row has its own scale."""

    @classmethod
    def empty(cls, width: int, dtype: type) -> Self:
        """Return a table without nodes."""
        scales = [np.zeros(1, np.float32)] if dtype is np.int8 else []
        return cls(np.zeros(1, np.int32), (np.zeros((1, width), dtype), *scales))

    def __getitem__(self, nodes: np.ndarray) -> np.ndarray:
        values, scales = self.unscaled(nodes)
        if len(self.arrays) > 1:
            values = values.astype(np.float32)
            values *= scales
        return values

    def unscaled(self, nodes: np.ndarray) -> tuple[np.ndarray, Any]:
        """Return these rows as they are stored, and a column of their scales, or 1."""
        slots = self.slots.take(nodes, mode="clip")
        values, *scales = (array.take(slots, axis=0) for array in self.arrays)
        return values, scales[0][:, None] if scales else 1

    def squared_lengths(self, nodes: np.ndarray) -> np.ndarray:
        """Return the squared length of each of these rows."""
        values, scales = self.unscaled(nodes)
        squares = np.einsum("ij,ij->i", values, values, dtype=np.float32)
        return squares * np.ravel(scales) ** 2

    def _encoded(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        if len(self.arrays) == 1:
            return (rows,)
        values, scales = np.empty(rows.shape, np.int8), np.empty(len(rows), np.float32)

        def encode(part: slice) -> None:
            step = np.abs(rows[part]).max(axis=1, initial=0) / 127
            step[step < 1e-30] = 0  # rounding errors, whose reciprocal would overflow
            factors = reciprocal(step).astype(np.float32)[:, None]
            values[part], scales[part] = np.rint(rows[part] * factors), step

        in_threads(encode, blocks(len(rows), _ROWS_IN_CACHE))
        return values, scales

    def _compacted(self) -> Self:
        used, slots = self._live()
        return type(self)(slots, tuple(array[used] for array in self.arrays))


@stored_as("sparse_rows")
@dataclass(frozen=True, eq=False)
class SparseRows(_Table):
    """A square sparse matrix, as the `indptr`, `indices` and `data` of CSR.

    A row keeps the order of its entries. Entries in float16 are read as float32.
    """

    @classmethod
    def empty(cls, dtype: type) -> Self:
        """Return a table without nodes."""
        arrays: tuple = np.zeros(2, np.int32), np.zeros(0, np.int32), np.zeros(0, dtype)
        return cls(np.zeros(1, np.int32), arrays)

    def lengths(self, nodes: np.ndarray) -> np.ndarray:
        """Return the number of entries in each of these rows."""
        slots = self.slots.take(nodes, mode="clip")
        return self.arrays[0].take(slots + 1) - self.arrays[0].take(slots)

    def __getitem__(self, nodes: np.ndarray) -> sparse.csr_array:
        starts, columns, entries = self._gathered(self.slots.take(nodes, mode="clip"))
        if entries.dtype == np.float16:
            entries = entries.astype(np.float32)
        return sparse.csr_array((entries, columns, starts), (len(nodes), len(self)))

    def _gathered(self, slots: np.ndarray) -> tuple[np.ndarray, ...]:
        rows = self._matrix[slots]
        return rows.indptr, rows.indices, rows.data.view(self.arrays[2].dtype)

    @lazy
    def _matrix(self) -> sparse.csr_array:
        starts, columns, entries = self.arrays
        bits = entries.view(f"i{entries.itemsize}")  # SciPy lacks float16
        return sparse.csr_array((bits, columns, starts), (self._n_slots, len(self)))

    @property
    def _n_slots(self) -> int:
        return len(self.arrays[0]) - 1

    def _encoded(self, rows: sparse.csr_array) -> tuple[np.ndarray, ...]:
        return rows.indptr[1:] + self.arrays[0][-1], rows.indices, rows.data

    def _compacted(self) -> Self:
        used, slots = self._live()
        return type(self)(slots, self._gathered(used))


def _with_room(array: np.ndarray, size: int) -> np.ndarray:
    """Return a buffer that begins with the array, for `size` rows and later ones."""
    buffer = np.empty((size + len(array) // 2, *array.shape[1:]), array.dtype)
    buffer[: len(array)] = array
    return buffer


def with_used_columns(matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the matrix without its empty columns, and the columns that remain."""
    columns, used = pd.factorize(matrix.indices, sort=True)
    parts = matrix.data, columns.astype(matrix.indices.dtype), matrix.indptr
    return sparse.csr_array(parts, (matrix.shape[0], len(used))), used


def product(matrix: sparse.csr_array, table: DenseRows) -> np.ndarray:
    """Return ``matrix @ table``, reading only the rows that it needs."""
    matrix, used = with_used_columns(matrix)
    return matrix @ table[used]


class PairFinder:
    """Finds pairs among those of a block of rows, through a small dense table."""

    def __init__(self, pairs: sparse.csr_array) -> None:
        self.n_pairs = pairs.nnz
        columns, numbers = np.unique(pairs.indices, return_inverse=True)
        self._numbers = np.zeros(pairs.shape[1], np.int32)
        self._numbers[columns] = np.arange(1, len(columns) + 1)
        self._table = np.full((pairs.shape[0], len(columns) + 1), -1, np.int32)
        self._table[entry_rows(pairs), numbers + 1] = np.arange(pairs.nnz)

    def find(self, starts: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the place of each pair of a CSR layout, or -1 where it is absent."""
        offsets = np.arange(len(self._table), dtype=np.int32) * self._table.shape[1]
        cells = np.repeat(offsets, np.diff(starts))
        cells += self._numbers.take(columns)
        return self._table.take(cells)

    def find_in_all_rows(self, columns: np.ndarray) -> np.ndarray:
        """Return the same for every row with each of these columns, as a table."""
        return self._table.take(self._numbers.take(columns), axis=1)

    def pairs_with(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the pairs in these columns, each as a row and a place among them."""
        present = np.flatnonzero(self._numbers.take(columns))
        rows, places = np.nonzero(self.find_in_all_rows(columns[present]) >= 0)
        return rows, present[places]
