"""Arrays of ids: any hashable values, kept as given and never taken for positions."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import count, repeat
from typing import Any

import numpy as np
import pandas as pd


def is_collection(value: Any) -> bool:
    """Whether `value` holds several values; text does not."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def is_whole(column: pd.Series) -> bool:
    """Whether a column holds only whole numbers, be they integers or floats."""
    kind = column.dtype.kind
    return kind in "iu" or (kind == "f" and not (column % 1 > 0).any())


def as_objects(values: Any) -> np.ndarray:
    """Return a flat array of Python objects, in which a tuple is one item."""
    return np.fromiter(
        values.tolist() if hasattr(values, "tolist") else values, dtype=object
    )


def as_ids(values: Any) -> np.ndarray:
    """Return a flat array of ids: int64 if all are integers, else objects."""
    if not is_collection(values):
        raise TypeError(f"Expected a list of ids, got {values!r}. Put it in a list.")
    if hasattr(values, "to_pylist"):  # Arrow's own scalars equal no id.
        values = values.to_pandas()
    if getattr(values, "ndim", 1) != 1:
        raise ValueError(f"Expected a flat list of ids, got shape {values.shape}.")
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind in "iu":
        array = np.asarray(values)
        # pandas turns integers with gaps into floats.
        if array.dtype.kind in "iu" and (kind == "i" or array.max(initial=0) < 2**63):
            return array.astype(np.int64, copy=False)
    # tolist gives Python scalars, but would turn NumPy's dates into integers.
    plain = hasattr(values, "tolist") and kind not in "mM"
    items = values.tolist() if plain else list(values)
    types = set(map(type, items))
    if any(issubclass(each, np.integer | np.str_) for each in types):
        items = [x.item() if isinstance(x, np.integer | np.str_) else x for x in items]
        types = set(map(type, items))
    if types <= {int}:
        with suppress(OverflowError):  # Beyond 64 bits, objects keep them exact.
            return np.array(items, dtype=np.int64)
    elif types != {str}:
        _check_ids(items)
    return np.fromiter(items, dtype=object, count=len(items))


def _check_ids(items: list) -> None:
    try:
        distinct = set(items)
    except TypeError as error:
        raise TypeError(
            "Each id in the argument must be hashable, such as a string, a number "
            f"or a tuple: {error}."
        ) from None
    for item in distinct:
        if isinstance(item, complex):
            raise ValueError(f"Complex data not supported: {item!r} is not an id.")
        # NaN and NaT differ from themselves; pandas' NA answers with itself.
        same = item == item
        infinite = isinstance(item, float) and np.isinf(item)
        if item is None or infinite or not (same is True or same is np.True_):
            raise ValueError(
                f"{item!r} is not an id: missing values (None, NaN) and inf cannot "
                "name a node. Drop or fill those entries."
            )


def number_ids(ids: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct ids in order of first appearance, and each id's number."""
    # pandas numbers its categories and text without making an object of each entry.
    if not isinstance(ids, pd.Series) or ids.dtype == object:
        ids = as_ids(ids)
    if ids.dtype == object:  # A dict, because pandas 2 ends text at a zero byte.
        items = ids.tolist()
        places = dict(zip(dict.fromkeys(items), count()))
        return as_ids(places), np.fromiter(map(places.get, items), int, len(items))
    if _is_integer_array(ids) and len(ids) > 1000:
        return _number_integers(np.asarray(ids))
    numbers = pd.factorize(ids, use_na_sentinel=False)[0]
    return as_ids(ids.take(first_places(numbers))), numbers


def _number_integers(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ids that lie close together get a slot each, which is faster than hashing."""
    low, high = int(ids.min()), int(ids.max())
    if high - low > 2 * len(ids):
        numbers, distinct = pd.factorize(ids)
        return as_ids(distinct), numbers
    slots = ids if 0 <= low <= len(ids) else ids.astype(np.int64) - low
    index: Any = np.int32 if len(ids) < 2**31 else np.int64
    table = np.full(int(slots.max()) + 1, len(ids), index)
    np.minimum.at(table, slots, np.arange(len(ids), dtype=index))
    firsts = np.sort(table[table < len(ids)])
    table[slots[firsts]] = np.arange(len(firsts))
    return as_ids(ids[firsts]), table[slots]


def number_column(column: Any) -> tuple[np.ndarray, np.ndarray]:
    """As `number_ids`, in less memory, and with errors that name the column."""
    try:
        ids, numbers = number_ids(column)
    except ValueError as error:
        name = getattr(column, "name", None)
        if not isinstance(name, str):
            raise
        raise ValueError(f"In the column {name!r}, {error}") from None
    # There is room left to add the numbers of a second column.
    dtype = np.int32 if len(numbers) < 2**30 else np.int64
    return ids, numbers.astype(dtype, copy=False)


def number_pairs(columns: Sequence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the ids of two columns together in reading order: source, target..."""
    # First turn both columns into integer codes that stand for the same `ids`.
    if all(map(_is_integer_array, columns)):
        ids, codes = None, columns
    elif _share_categories(*columns):
        ids, codes = columns[0].cat.categories, [each.cat.codes for each in columns]
    elif all(map(_is_arrow_text, columns)):
        numbers, ids = pd.factorize(pd.concat(columns))
        codes = np.split(numbers, 2)
    else:
        (source_ids, sources), (target_ids, targets) = map(number_column, columns)
        ids, merged = number_ids(np.concatenate([source_ids, target_ids]))
        codes = merged[sources], merged[len(source_ids) :][targets]
    order, numbers = number_column(np.column_stack(codes).ravel())
    keys = order if ids is None else as_ids(ids[order])
    return keys, numbers[::2].copy(), numbers[1::2].copy()


def _is_integer_array(column: Any) -> bool:
    """Whether a column has NumPy's integers, which unlike pandas' cannot be missing."""
    dtype = getattr(column, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype.kind == "i"


def _is_arrow_text(column: Any) -> bool:
    """Whether pandas can number a column's text without a Python object for each."""
    is_text = isinstance(column, pd.Series) and isinstance(column.dtype, pd.StringDtype)
    return is_text and column.dtype.storage == "pyarrow" and not column.hasnans


def _share_categories(first: Any, second: Any) -> bool:
    for column in first, second:
        if not isinstance(column, pd.Series) or column.dtype != "category":
            return False
    same = first.cat.categories.equals(second.cat.categories)
    return same and not (first.hasnans or second.hasnans)


def first_places(numbers: np.ndarray) -> np.ndarray:
    """Return where 0, 1, 2... first stand, given that they first appear in order."""
    highest = np.maximum.accumulate(numbers)
    return np.searchsorted(highest, np.arange(highest[-1] + 1 if len(highest) else 0))


def with_type(name: Hashable, ids: np.ndarray) -> np.ndarray:
    """Return each id as ``(name, id)``."""
    return np.fromiter(zip(repeat(name), ids.tolist()), dtype=object, count=len(ids))


def split_types(ids: np.ndarray) -> tuple[Sequence, Sequence]:
    """Undo `with_type`. An id that is no pair gets the type None."""
    items = ids.tolist()
    if set(map(type, items)) != {tuple} or set(map(len, items)) != {2}:
        items = [x if type(x) is tuple and len(x) == 2 else (None, x) for x in items]
    return [name for name, _ in items], [key for _, key in items]
