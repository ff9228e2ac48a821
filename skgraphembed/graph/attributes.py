"""What is known about nodes besides their edges: a block of rows for each type."""

import copy
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .tables import is_frame
from .values import as_objects

_EPOCH, _DAY = pd.Timestamp(0, tz="UTC"), pd.Timedelta(days=1)


class Attributes:
    """The attributes of the nodes in `rows`, which ascend. Other nodes have none.

    `node_type` is None if the block is not of one type. It owns the values given.
    `names` are those of a sparse frame's columns, which is held as a matrix.
    """

    def __init__(
        self, node_type: Hashable, rows: np.ndarray, values: Any, names: tuple = ()
    ) -> None:
        if (np.diff(rows) < 0).any():
            order = np.argsort(rows)
            rows, values = rows[order], _take(values, order)
        arrays = [] if is_frame(values) else [values]
        if sparse.issparse(values):
            values.sum_duplicates()
            arrays = [values.data, values.indices, values.indptr]
        for array in [rows, *arrays]:
            array.flags.writeable = False
        self.node_type, self.rows, self._values = node_type, rows, values
        self.names = names

    @property
    def values(self) -> Any:
        """A float ndarray or csr_array, or a frame of numbers, categories and text."""
        # A shallow copy, so that nobody can rebind our columns or arrays.
        values = self._values
        if is_frame(values):
            return values.copy(deep=False)
        return copy.copy(values) if sparse.issparse(values) else values

    def check_names(self, others: tuple) -> None:
        """Raise if both have names for their columns, and these differ."""
        for own, other in zip(self.names, others, strict=False):
            if own != other:
                raise ValueError(f"Got the column {own!r} where {other!r} was before.")

    def moved(self, new_rows: np.ndarray) -> Self:
        """Return the block with row i at ``new_rows[i]``, or dropped if that is -1."""
        rows = new_rows[self.rows]
        stays = rows >= 0
        values = self._values if stays.all() else _take(self._values, stays)
        return type(self)(self.node_type, rows[stays], values, self.names)

    def state(self) -> tuple:
        """Return the block as plain arrays and built-in values."""
        values = self._values
        if sparse.issparse(values):
            values = values.data, values.indices, values.indptr, values.shape
        elif is_frame(values):
            values = [
                (name, column.cat.codes.to_numpy(), column.cat.categories.tolist())
                if column.dtype == "category"
                else (name, column.to_numpy(), None)
                for name, column in values.items()
            ]
        return self.node_type, self.rows, values, self.names

    @classmethod
    def from_state(
        cls, node_type: Hashable, rows: np.ndarray, values: Any, names: tuple
    ) -> Self:
        """Undo `state`."""
        if isinstance(values, tuple):
            values = sparse.csr_array(values[:3], shape=values[3])
        elif isinstance(values, list):
            columns = {}
            for name, column, categories in values:
                if categories is not None:
                    column = pd.Categorical.from_codes(column, categories)
                columns[name] = column
            values = _frame(columns)
        return cls(node_type, rows, values, names)


def _take(values: Any, rows: np.ndarray) -> Any:
    if is_frame(values):
        return values.iloc[rows].reset_index(drop=True)
    return values[rows]


def check_alike(blocks: Sequence[Attributes]) -> None:
    """Raise unless these blocks, of several graphs, can be merged type by type."""
    forms: dict[Hashable, str] = {}
    names: dict[Hashable, tuple] = {}
    for block in blocks:
        if block.names:
            block.check_names(names.setdefault(block.node_type, block.names))
        values = block.values
        form = "a DataFrame" if is_frame(values) else f"{values.shape[1]} columns"
        first = forms.setdefault(block.node_type, form)
        if first != form:
            raise ValueError(f"The attributes do not match: {first} and {form}.")


def stacked(blocks: Sequence[Attributes], latest: bool = False) -> Attributes:
    """Merge the blocks of one type.

    Of two values for a node the first stays, and a frame's gaps are filled from later
    frames. With `latest`, a node's last row replaces its earlier ones whole.
    """
    if len(blocks) == 1:
        return blocks[0]
    check_alike(blocks)
    tables = [block.values for block in blocks]
    all_rows = np.concatenate([block.rows for block in blocks])
    rows, chosen = np.unique(all_rows[::-1] if latest else all_rows, return_index=True)
    chosen = len(all_rows) - 1 - chosen if latest else chosen
    if is_frame(tables[0]):
        # Categories that are numbers stay categories; a column of None says nothing.
        categorical = {
            name: "category"
            for table in tables
            for name, column in table.select_dtypes("category").items()
            if column.notna().any()
        }
        frame = pd.concat(tables)
        frame = frame.take(chosen) if latest else frame.groupby(all_rows).first()
        values = checked_frame(frame.astype(categorical))
    elif any(map(sparse.issparse, tables)):
        parts = list(map(sparse.csr_array, tables))
        values = sparse.vstack(parts, format="csr", dtype=tables[0].dtype)[chosen]
    else:
        values = np.vstack(tables, dtype=tables[0].dtype)[chosen]
    return Attributes(blocks[0].node_type, rows, values, blocks[0].names)


def checked_matrix(table: Any) -> Any:
    """Return a copy as a dense or CSR matrix of floats."""
    if not sparse.issparse(table):
        table = np.asarray(table)
        table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or table.dtype.kind not in "biuf" or not table.shape[1]:
        raise ValueError(
            f"Attributes must be a matrix of numbers, got {table.dtype} of shape "
            f"{table.shape}. For categories use a DataFrame indexed by id."
        )
    values = table.astype(np.result_type(table.dtype, np.float32))  # a copy
    values = sparse.csr_array(values) if sparse.issparse(values) else values
    _check_finite(values.data if sparse.issparse(values) else values, "the matrix")
    return values


def checked_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy whose columns are NumPy numbers, categories or objects.

    Dates and durations become days. A column `x` of vectors becomes `x[0]`, `x[1]`...
    """
    columns = [pair for _, column in frame.items() for pair in _converted(column)]
    if not columns or len(dict(columns)) < len(columns):
        raise ValueError("Attributes need columns with distinct names.")
    return _frame(dict(columns))


def _frame(columns: dict[Hashable, Any]) -> pd.DataFrame:
    # With its dtype stated, so that every version of pandas leaves objects as they are.
    series = {name: pd.Series(x, dtype=x.dtype) for name, x in columns.items()}
    return pd.DataFrame(series, copy=True)


def _converted(column: pd.Series) -> list[tuple[Hashable, Any]]:
    """Return the name and the values of each column that this one becomes."""
    name, dtype = column.name, column.dtype
    if isinstance(dtype, pd.CategoricalDtype | pd.IntervalDtype | pd.PeriodDtype):
        codes, found = pd.factorize(column)
        # The intervals of pandas.cut, and the like, are stored as their text.
        of_pandas = pd.Interval | pd.Period | pd.Timestamp | pd.Timedelta
        categories = [str(x) if isinstance(x, of_pandas) else x for x in found]
        return [(name, pd.Categorical.from_codes(codes, categories))]

    # A column of objects is what all of its values are.
    types = set(map(type, column.dropna().tolist())) if dtype.kind in "OV" else set()

    def holds(*classes: Any) -> bool:
        return bool(types) and all(issubclass(each, classes) for each in types)

    if holds(list, tuple, np.ndarray):
        with suppress(ValueError):  # Unless they are equally many numbers.
            vectors = _vectors(column)
            return [(f"{name}[{at}]", each) for at, each in enumerate(vectors.T)]
    if dtype.kind == "M" or holds(date, np.datetime64):
        column = (pd.to_datetime(column, utc=True) - _EPOCH) / _DAY
    elif dtype.kind == "m" or holds(timedelta):
        column = pd.to_timedelta(column) / _DAY
    elif dtype.kind not in "biuf" and not (holds(Real, Decimal) and bool not in types):
        if dtype.kind == "c" or not all(issubclass(x, Hashable) for x in types):
            raise ValueError(
                f"Column {name!r} must hold real numbers, dates, categories, text, or "
                "lists of finite numbers that are equally long. Convert it or drop it."
            )
        codes, found = pd.factorize(column)  # so that equal values share one object
        return [(name, as_objects([*found.tolist(), None])[codes])]
    if isinstance(column.dtype, np.dtype) and column.dtype != object:
        numbers = column.to_numpy()
    else:  # It may have gaps.
        numbers = column.to_numpy(float, na_value=np.nan)
    _check_finite(numbers, f"column {name!r}")
    return [(name, numbers)]


def _vectors(column: pd.Series) -> np.ndarray:
    """Return a row of numbers for each cell."""
    known = column.notna().to_numpy()
    given = checked_matrix(column[known].tolist())
    vectors = np.full((len(column), given.shape[1]), np.nan, given.dtype)
    vectors[known] = given
    return vectors


def _check_finite(values: np.ndarray, where: str) -> None:
    if np.isinf(values).any():
        raise ValueError(f"An attribute in {where} is infinite. Use NaN for a gap.")
