"""From the attributes of one type of node to a narrow table of numbers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from ..._utils.storage import stored_as
from ..._utils.threads import blocks, in_threads
from ...graph import is_frame
from ...linalg.randomized import principal_axes
from .edges import SAMPLE_SIZE, sample
from .layout import FEW_CATEGORIES, Layout
from .parts import Numbers, Words

_MOST_NUMBERS, _MOST_WORDS = 128, 2**15
_ENTRIES_PER_BLOCK, _ENTRIES_TO_LEARN_FROM = 2**18, 2**23


@stored_as("attribute_columns")
@dataclass(frozen=True)
class Columns:
    """The map from attributes to centred rows, whose mean squared length is 1."""

    layout: Layout
    #: Each part, with the place of the matrix that it reads in `layout.matrices`.
    parts: list[tuple[int, Numbers | Words]]
    centre: np.ndarray
    axes: np.ndarray
    #: For the columns that were not mixed, what makes them standardised again; else 0.
    units: np.ndarray

    @classmethod
    def learn(cls, values: Any, rank: int, room: int, rng: np.random.Generator) -> Self:
        """Keep columns as they are if there is `room`, and mix others into `rank`."""
        size = min(SAMPLE_SIZE, _rows_within(_ENTRIES_TO_LEARN_FROM, values))
        values = rows_of(values, sample(np.arange(values.shape[0]), rng, size))
        layout = Layout.learn(values)
        matrices = layout.matrices(values)
        numbers, words = _numbers_and_words(matrices[0])
        parts: list = [(0, Numbers.learn(matrices[0], numbers))] if len(numbers) else []
        for place, used in enumerate([words, *map(_shared_words, matrices[1:])]):
            if len(used):
                parts.append((place, Words.learn(matrices[place], used, rank, rng)))
        tables = [part(matrices[place]) for place, part in parts]
        table = _joined(tables, values.shape[0])
        centre = table.mean(axis=0, dtype=float).astype(np.float32)
        table -= centre
        plain = _plain([each.shape[1] for each in tables], room)
        varying = np.flatnonzero(plain & table.any(axis=0))
        axes = np.arange(len(plain))[:, None] == varying
        if not plain.all():
            axes = np.hstack([axes, _main_axes(table * ~plain, rank, rng)])
        length = np.linalg.norm(table @ axes) / len(table) ** 0.5 or 1
        units = length * (np.arange(axes.shape[1]) < len(varying))
        return cls(layout, parts, centre, (axes / length).astype(np.float32), units)

    def fill(self, table: np.ndarray, rows: np.ndarray, values: Any) -> None:
        """Write the rows that these values give into `rows` of the table."""

        def fill(part: slice) -> None:
            matrices = self.layout.matrices(rows_of(values, part))
            tables = [each(matrices[place]) for place, each in self.parts]
            joined = _joined(tables, part.stop - part.start)
            table[rows[part]] = (joined - self.centre) @ self.axes

        in_threads(fill, blocks(len(rows), _rows_within(_ENTRIES_PER_BLOCK, values)))


def _rows_within(n_entries: int, values: Any) -> int:
    """Return how many rows hold about this many entries other than zero."""
    some = rows_of(values, slice(None, None, 1 + values.shape[0] // 64))
    per_row = _n_values(some) // some.shape[0]
    return max(n_entries // max(per_row, 16), 1024)


def _n_values(values: Any) -> int:
    return int(
        values.count_nonzero() if sparse.issparse(values) else np.count_nonzero(values)
    )


def _numbers_and_words(matrix: Any) -> tuple[np.ndarray, np.ndarray]:
    """Tell the columns apart. In a wide matrix of mostly zeros, words have gaps."""
    n_rows, width = matrix.shape
    if width <= _MOST_NUMBERS or _n_values(matrix) > n_rows * width / 2:
        return np.arange(width), np.arange(0)
    counts = _rows_using(matrix)
    full = counts > 0.995 * n_rows
    return _commonest(counts[full]), _commonest(counts[~full])


def _shared_words(matrix: sparse.csr_array) -> np.ndarray:
    """What only one node has, such as its name, says nothing about any other."""
    counts = _rows_using(matrix)
    return _commonest(counts if len(counts) <= FEW_CATEGORIES else counts[counts > 1])


def _rows_using(matrix: Any) -> pd.Series:
    matrix = sparse.csr_array(matrix)
    return pd.Series(matrix.indices[matrix.data != 0]).value_counts()


def _commonest(counts: pd.Series) -> np.ndarray:
    return np.sort(counts.sort_index().nlargest(_MOST_WORDS).index)


def _plain(widths: list[int], room: int) -> np.ndarray:
    """Mark the columns of all parts if they fit, or of narrow ones in half the room.

    Mixed with a text, an age would be lost on a linear model and on trees alike.
    """
    order = np.argsort(widths, kind="stable")
    taken = np.cumsum(np.array(widths, int)[order])[np.argsort(order)]
    return np.repeat(taken <= (room if sum(widths) <= room else room // 2), widths)


def _main_axes(table: np.ndarray, rank: int, rng: np.random.Generator) -> np.ndarray:
    if table.shape[1] <= 8 * rank:
        return principal_axes(table, rank)[1]
    rough = randomized_svd(table, rank, n_iter=4, random_state=rng.integers(2**31))[2].T
    return rough @ principal_axes(table @ rough, rank)[1]


def _joined(tables: list[np.ndarray], n_rows: int) -> np.ndarray:
    return np.hstack([np.empty((n_rows, 0), np.float32), *tables])


def rows_of(values: Any, rows: np.ndarray | slice) -> Any:
    """Return these rows of a frame or a matrix."""
    return values.iloc[rows] if is_frame(values) else values[rows]
