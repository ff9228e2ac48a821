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
                f"Got {item!r}, but missing values and inf name no node or relation. "
                "Fill them in, or drop those rows."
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
    if ids.dtype == np.int64 and len(ids) and 0 <= ids.min() <= ids.max() < len(ids):
        return _number_small_integers(np.asarray(ids))
    numbers, distinct = pd.factorize(ids, use_na_sentinel=False)
    return as_ids(distinct), numbers


def _number_small_integers(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each integer a slot in a table, which is much faster than hashing."""
    dtype: Any = np.int32 if len(ids) < 2**30 else np.int64  # with room for an offset
    table = np.full(ids.max() + 1, len(ids), dtype)
    np.minimum.at(table, ids, np.arange(len(ids), dtype=dtype))
    distinct = ids[np.sort(table[table < len(ids)])]
    table[distinct] = np.arange(len(distinct))
    return distinct, table[ids]


def number_pairs(columns: Sequence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the ids of two columns together in reading order: source, target..."""
    first, second = columns
    are_series = isinstance(first, pd.Series) and isinstance(second, pd.Series)
    if are_series and first.dtype == second.dtype == np.int64:
        ids, numbers = number_ids(np.column_stack([first, second]).ravel())
        return ids, numbers[::2].copy(), numbers[1::2].copy()
    if are_series and _share_categories(first, second):
        # A file's text ids come like this, with codes that need no hashing.
        ids, codes = first.cat.categories, np.append(first.cat.codes, second.cat.codes)
    elif are_series and first.dtype == second.dtype:
        ids, codes = number_ids(pd.concat([first, second], ignore_index=True))
    else:
        ids, codes = number_ids(np.concatenate([as_ids(first), as_ids(second)]))
    order, numbers = number_ids(np.column_stack(np.split(codes, 2)).ravel())
    return as_ids(ids[order]), numbers[::2].copy(), numbers[1::2].copy()


def _share_categories(first: pd.Series, second: pd.Series) -> bool:
    if any(column.dtype != "category" or column.hasnans for column in (first, second)):
        return False
    return first.cat.categories.equals(second.cat.categories)


def with_type(name: Hashable, ids: np.ndarray) -> np.ndarray:
    """Return each id as ``(name, id)``."""
    return np.fromiter(zip(repeat(name), ids.tolist()), dtype=object, count=len(ids))


def split_types(ids: np.ndarray) -> tuple[Sequence, Sequence]:
    """Undo `with_type`. An id that is no pair gets the type None."""
    items = ids.tolist()
    if set(map(type, items)) != {tuple} or set(map(len, items)) != {2}:
        items = [x if type(x) is tuple and len(x) == 2 else (None, x) for x in items]
    return [name for name, _ in items], [key for _, key in items]
