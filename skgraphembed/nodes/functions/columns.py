"""From the attributes of one type of node to a narrow table of numbers."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.utils.extmath import randomized_svd

from ..._utils.threads import blocks, in_threads
from ...graph import is_frame
from ...solvers.randomized import principal_axes
from ...storage.format import stored_as
from .edges import SAMPLE_SIZE, sample
from .parts import Numbers, Words

_MOST_NUMBERS, _MOST_WORDS, _FEW_CATEGORIES = 128, 2**15, 32
# Chinese and Japanese are written without spaces, so each character counts as a word.
_WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+"
_ENTRIES_PER_BLOCK, _ENTRIES_TO_LEARN_FROM = 2**18, 2**22


@stored_as("attribute_layout")
@dataclass(frozen=True)
class Layout:
    """What the columns are: a matrix's width, or a frame's names by their kind."""

    width: int
    numbers: tuple = ()
    texts: tuple = ()
    categories: tuple[tuple[Hashable, list], ...] = ()

    @classmethod
    def learn(cls, values: Any) -> Self:
        """Tell the kinds apart in a sample of the rows."""
        if not is_frame(values):
            return cls(values.shape[1])
        numbers, texts, categories = [], [], []
        for name, column in values.items():
            if column.dtype != "category":
                numbers.append(name)
                continue
            seen = column.dropna().unique().tolist()
            if len(seen) > _FEW_CATEGORIES and _share_of_decimals(seen) > 0.5:
                raise ValueError(
                    f"Column {name!r} holds numbers among text or as text, such as "
                    f"{seen[0]!r}. Convert it with pandas.to_numeric(errors='coerce')."
                )
            if _is_text(seen, column.count()):
                texts.append(name)
            else:
                categories.append((name, seen))
        return cls(values.shape[1], tuple(numbers), tuple(texts), tuple(categories))

    def check(self, values: Any) -> None:
        """Raise unless the values have the fitted columns, in any order."""
        names = [*self.numbers, *self.texts, *dict(self.categories)]
        same_kind = is_frame(values) == bool(names)
        if not same_kind or (not names and values.shape[1] != self.width):
            given = list(values) if is_frame(values) else []
            raise ValueError(
                f"The attributes are {_described(given, values.shape[1])}, but at fit "
                f"they were {_described(names, self.width)}. Give the same columns."
            )
        if names and set(names) != set(values):
            missing = [name for name in names if name not in values]
            unseen = [name for name in values if name not in names]
            raise ValueError(
                "The attributes have other columns than at fit. Missing: "
                f"{missing[:10]}. Not seen at fit: {unseen[:10]}."
            )
        for name in self.numbers:
            if values[name].dtype == "category":
                for value in values[name].cat.categories:
                    if not isinstance(value, Real | np.bool_):
                        raise ValueError(
                            f"Column {name!r} held numbers at fit, but now has "
                            f"{value!r}. Use NaN for a missing value."
                        )

    def matrices(self, values: Any) -> list:
        """Return the numbers, then a sparse matrix of counts for each other column."""
        if not is_frame(values):
            return [values]
        matrices = [values[list(self.numbers)].astype(float).to_numpy()]
        hasher = HashingVectorizer(
            token_pattern=_WORD, binary=True, norm=None, alternate_sign=False
        )
        for name in self.texts:
            texts = values[name].astype(object).where(values[name].notna(), "")
            matrices.append(sparse.csr_array(hasher.transform(map(str, texts))))
        return matrices + [_one_hot(values[n], seen) for n, seen in self.categories]


def _share_of_decimals(distinct: list) -> float:
    """Whole numbers may be codes, but no one has many categories such as 3.25."""
    return np.mean([bool(re.fullmatch(r"-?\d*\.\d+", str(v))) for v in distinct])


def _is_text(distinct: list, n_values: int) -> bool:
    """Whether a column holds sentences, or short phrases that seldom repeat."""
    if not distinct or not all(isinstance(value, str) for value in distinct):
        return False
    words = np.mean([len(re.findall(_WORD, value)) for value in distinct])
    return bool(words > (1.5 if len(distinct) > n_values / 2 else 3))


def _one_hot(column: pd.Series, seen: list) -> sparse.csr_array:
    """Give a column to each category seen. Other and missing values have none."""
    codes, distinct = pd.factorize(column)
    places = {category: place for place, category in enumerate(seen)}
    columns = np.array([places.get(value, -1) for value in distinct] + [-1])[codes]
    rows = np.flatnonzero(columns >= 0)
    entries = np.ones(len(rows)), (rows, columns[rows])
    return sparse.csr_array(entries, (len(codes), len(seen)))


def _described(names: list, width: int) -> str:
    return f"a DataFrame of {names[:10]}" if names else f"a matrix of {width} columns"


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
        axes = np.arange(len(plain))[:, None] == np.flatnonzero(
            plain & table.any(axis=0)
        )
        n_plain = axes.shape[1]
        if not plain.all():
            axes = np.hstack([axes, _main_axes(table * ~plain, rank, rng)])
        length = np.linalg.norm(table @ axes) / len(table) ** 0.5 or 1
        units = length * (np.arange(axes.shape[1]) < n_plain)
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
    per_row = (
        values.nnz // values.shape[0] if sparse.issparse(values) else values.shape[1]
    )
    return max(n_entries // max(per_row, 16), 1024)


def _numbers_and_words(matrix: Any) -> tuple[np.ndarray, np.ndarray]:
    """Tell the columns apart. In a wide matrix of mostly zeros, words have gaps."""
    n_rows, width = matrix.shape
    n_values = (
        matrix.count_nonzero() if sparse.issparse(matrix) else np.count_nonzero(matrix)
    )
    if width <= _MOST_NUMBERS or n_values > n_rows * width / 2:
        return np.arange(width), np.arange(0)
    counts = _rows_using(matrix)
    full = counts > 0.995 * n_rows
    return _commonest(counts[full]), _commonest(counts[~full])


def _shared_words(matrix: sparse.csr_array) -> np.ndarray:
    """What only one node has, such as its name, says nothing about any other."""
    counts = _rows_using(matrix)
    return _commonest(counts if len(counts) <= _FEW_CATEGORIES else counts[counts > 1])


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
