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
from ..._utils.pairs import pair_keys
from ..._utils.storage import stored_as
from ..._utils.threads import blocks, in_threads
from ...linalg.csr import entry_rows, select_entries
from ...linalg.dense import reciprocal

_ROWS_IN_CACHE = 1024


@dataclass(frozen=True, eq=False)
class _Table:
    #: Where each node's row is, and a last 0 for any node beyond.
    slots: np.ndarray
    arrays: tuple[np.ndarray, ...]
    #: The larger arrays that `arrays` are views of. The next table takes them away, so
    #: that no two tables append to the same place.
    _buffers: list[np.ndarray] = field(default_factory=list, init=False)

    def __len__(self) -> int:
        return len(self.slots) - 1

    def with_rows(self, nodes: np.ndarray, rows: Any, n_nodes: int) -> Self:
        """Return a table of `n_nodes` in which these nodes have these rows."""
        table, buffers = self, self._buffers.copy()
        self._buffers.clear()
        if not buffers:
            table = self._compacted()
            buffers = [_with_room(array) for array in table.arrays]

        arrays = tuple(map(_appended, table.arrays, table._encoded(rows), buffers))
        slots = np.zeros(n_nodes + 1, np.int32)
        slots[: len(table)] = table.slots[:-1]
        slots[nodes] = table._n_slots + np.arange(len(nodes))
        successor = type(self)(slots, arrays)
        # A table that has outgrown the buffers gets none, so the next one is compacted.
        if all(len(a) <= len(b) for a, b in zip(arrays, buffers, strict=True)):
            successor._buffers.extend(buffers)
        return successor

    def slots_of(self, nodes: np.ndarray) -> np.ndarray:
        """Return where the rows of these nodes are, or 0 for a node without one."""
        return self.slots.take(nodes, mode="clip")

    def _compacted(self) -> Self:
        """Return the table without the rows that were replaced."""
        used, slots = np.unique(self.slots, return_inverse=True)
        return type(self)(slots.astype(np.int32), self._arrays_of(used))

    @property
    def _n_slots(self) -> int:
        return len(self.arrays[0])

    def _arrays_of(self, slots: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return `arrays` with only the rows in these slots."""
        raise NotImplementedError

    def _encoded(self, rows: Any) -> tuple[np.ndarray, ...]:
        """Return what to append to each of `arrays` for these rows."""
        raise NotImplementedError


def _with_room(array: np.ndarray) -> np.ndarray:
    """Return a buffer that begins with the array, and is half as long again."""
    buffer = np.empty((len(array) * 3 // 2, *array.shape[1:]), array.dtype)
    buffer[: len(array)] = array
    return buffer


def _appended(old: np.ndarray, new: np.ndarray, buffer: np.ndarray) -> np.ndarray:
    """Join two arrays, in the buffer that begins with `old` if they fit."""
    end = len(old) + len(new)
    if end > len(buffer):
        return np.concatenate([old, new], dtype=old.dtype)
    buffer[len(old) : end] = new
    return buffer[:end]


@stored_as("dense_rows")
@dataclass(frozen=True, eq=False)
class DenseRows(_Table):
    """A dense table. In int8 it is a quarter of the size, with a scale for each row."""

    @classmethod
    def empty(cls, width: int, dtype: Any) -> Self:
        """Return a table without nodes."""
        arrays = [np.zeros((1, width), dtype)]
        if dtype == np.int8:
            arrays.append(np.zeros(1, np.float32))
        return cls(np.zeros(1, np.int32), tuple(arrays))

    def __getitem__(self, nodes: np.ndarray) -> np.ndarray:
        values, scales = self.unscaled(nodes)
        if values.dtype == np.int8:
            values = values.astype(np.float32)
            values *= scales[:, None]
        return values

    def unscaled(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return these rows as they are stored, and the scale of each."""
        values, *scales = self._arrays_of(self.slots_of(nodes))
        return values, scales[0] if scales else np.ones(len(nodes), np.float32)

    def _arrays_of(self, slots: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(array.take(slots, axis=0) for array in self.arrays)

    def _encoded(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        if self.arrays[0].dtype != np.int8:
            return (rows,)
        values, scales = np.empty(rows.shape, np.int8), np.empty(len(rows), np.float32)

        def encode(part: slice) -> None:
            step = np.abs(rows[part]).max(axis=1, initial=0) / 127
            step[step < 1e-30] = 0  # The reciprocal of a rounding error would overflow.
            factors = reciprocal(step).astype(np.float32)
            values[part] = np.rint(rows[part] * factors[:, None])
            scales[part] = step

        in_threads(encode, blocks(len(rows), _ROWS_IN_CACHE))
        return values, scales


@stored_as("sparse_rows")
@dataclass(frozen=True, eq=False)
class SparseRows(_Table):
    """A square sparse matrix, as the `indptr`, `indices` and `data` of CSR.

    A row keeps the order of its entries.
    """

    @classmethod
    def empty(cls, dtype: type) -> Self:
        """Return a table without nodes."""
        arrays: tuple = np.zeros(2, np.int32), np.zeros(0, np.int32), np.zeros(0, dtype)
        return cls(np.zeros(1, np.int32), arrays)

    def __getitem__(self, nodes: np.ndarray) -> sparse.csr_array:
        return self._by_slot[self.slots_of(nodes)]

    def lengths(self, nodes: np.ndarray) -> np.ndarray:
        """Return the number of entries in each of these rows."""
        indptr, slots = self.arrays[0], self.slots_of(nodes)
        return indptr[slots + 1] - indptr[slots]

    @lazy
    def _by_slot(self) -> sparse.csr_array:
        indptr, indices, data = self.arrays
        return sparse.csr_array((data, indices, indptr), (self._n_slots, len(self)))

    @property
    def _n_slots(self) -> int:
        return len(self.arrays[0]) - 1

    def _arrays_of(self, slots: np.ndarray) -> tuple[np.ndarray, ...]:
        rows = self._by_slot[slots]
        return rows.indptr, rows.indices, rows.data

    def _encoded(self, rows: sparse.csr_array) -> tuple[np.ndarray, ...]:
        return rows.indptr[1:] + self.arrays[0][-1], rows.indices, rows.data


def without_self(rows: sparse.csr_array, nodes: np.ndarray) -> sparse.csr_array:
    """Drop from the row of each of these nodes the entry for that node itself."""
    return select_entries(rows, rows.indices != nodes[entry_rows(rows)])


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
    """Finds pairs among the entries of a matrix of few rows, through a dense table.

    That table has a column for each column in use, after one for all the others. A cell
    holds the pair's place among the entries, or -1.
    """

    def __init__(self, pairs: sparse.csr_array) -> None:
        self.n_pairs = pairs.nnz
        used, columns = np.unique(pairs.indices, return_inverse=True)
        self._column_of = np.zeros(pairs.shape[1], np.int32)
        self._column_of[used] = np.arange(1, len(used) + 1)
        self._places = np.full((pairs.shape[0], len(used) + 1), -1, np.int32)
        self._places[entry_rows(pairs), columns + 1] = np.arange(pairs.nnz)

    def find(self, indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
        """Return the place of each pair of a CSR layout, or -1 where it is absent."""
        n_rows, width = self._places.shape
        cells = pair_keys(np.arange(n_rows), 0, width).repeat(np.diff(indptr))
        cells += self._column_of.take(indices)
        return self._places.take(cells)

    def contains(self, columns: np.ndarray) -> np.ndarray:
        """Return a table of whether each row has an entry in each of these columns."""
        return self._places.take(self._column_of[columns], axis=1) >= 0
