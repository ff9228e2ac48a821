"""What is known about nodes besides their edges: a block of rows for each type."""

import copy
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .tables import is_frame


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
        """A float ndarray or csr_array, or a DataFrame of numbers and categories."""
        if is_frame(values := self._values):
            return values.copy(deep=False)
        return copy.copy(values) if sparse.issparse(values) else values

    def check_names(self, others: tuple) -> None:
        """Raise if both have names for their columns, and these differ."""
        for own, other in zip(self.names, others, strict=False):
            if own != other:
                raise ValueError(
                    f"The attributes have the column {own!r} where the earlier ones "
                    f"have {other!r}. Sparse frames need the same columns in one order."
                )

    def moved(self, new_rows: np.ndarray) -> Self:
        """Return the block with row i at ``new_rows[i]``, or dropped if that is -1."""
        rows = new_rows[self.rows]
        kept = np.flatnonzero(rows >= 0)
        values = self._values if len(kept) == len(rows) else _take(self._values, kept)
        return type(self)(self.node_type, rows[kept], values, self.names)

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
            decode = pd.Categorical.from_codes
            values = pd.DataFrame(
                {name: x if of is None else decode(x, of) for name, x, of in values}
            )
        return cls(node_type, rows, values, names)


def _take(values: Any, rows: np.ndarray) -> Any:
    if is_frame(values):
        return values.take(rows).reset_index(drop=True)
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
        if (first := forms.setdefault(block.node_type, form)) != form:
            raise ValueError(
                f"The attributes do not match: one graph has {first} and another "
                f"{form}. Give all a DataFrame, or all a matrix of the same width."
            )


def stacked(blocks: Sequence[Attributes]) -> Attributes:
    """Merge the blocks of one type. Of two values for a node, the first is kept."""
    if len(blocks) == 1:
        return blocks[0]
    check_alike(blocks)
    tables = [block.values for block in blocks]
    every = np.concatenate([block.rows for block in blocks])
    rows, first = np.unique(every, return_index=True)
    if is_frame(tables[0]):
        # Categories that are numbers stay categories; a column of None says nothing.
        kept = {
            name: "category"
            for table in tables
            for name, column in table.select_dtypes("category").items()
            if column.notna().any()
        }
        values = checked_frame(pd.concat(tables).groupby(every).first().astype(kept))
    elif any(map(sparse.issparse, tables)):
        parts = list(map(sparse.csr_array, tables))
        values = sparse.vstack(parts, format="csr", dtype=tables[0].dtype)[first]
    else:
        values = np.vstack(tables, dtype=tables[0].dtype)[first]
    return Attributes(blocks[0].node_type, rows, values, blocks[0].names)


def checked_matrix(table: Any) -> Any:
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
    _check_finite(values.data if sparse.issparse(values) else values, "The attributes")
    return values


def checked_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy whose columns are NumPy numbers or categories."""
    if not frame.shape[1] or not frame.columns.is_unique:
        raise ValueError(
            f"Attributes need columns with distinct names, got {list(frame)[:10]}."
        )
    columns = {name: _plain(column) for name, column in frame.infer_objects().items()}
    return pd.DataFrame(columns, copy=True)


def _plain(column: pd.Series) -> Any:
    if column.dtype.kind in "biuf":
        if not isinstance(column.dtype, np.dtype):  # nullable
            column = column.astype(np.float32 if column.dtype == "Float32" else float)
        _check_finite(column.to_numpy(), f"The attributes in column {column.name!r}")
        return column.to_numpy()
    if column.dtype.kind not in "cmM":
        with suppress(TypeError):  # lists, for example
            codes, found = pd.factorize(column)
            # The intervals of pandas.cut, and the like, are kept as their text.
            own = pd.Interval | pd.Period | pd.Timestamp | pd.Timedelta
            names = [str(each) if isinstance(each, own) else each for each in found]
            return pd.Categorical.from_codes(codes, names)
    raise ValueError(
        f"Column {column.name!r} holds {type(column.iloc[0]).__name__} values, but "
        "attributes are numbers or categories. Convert it or drop it."
    )


def _check_finite(values: np.ndarray, what: str) -> None:
    if np.isinf(values).any():
        raise ValueError(f"{what} hold an infinite value. Use NaN for a missing one.")
