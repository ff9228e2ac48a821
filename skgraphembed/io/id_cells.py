"""The text of cells as ids: integers if all are written as such, or else strings."""

import re
import warnings
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._utils.errors import OptionWarning, RowError
from ..graph import as_ids, near_match
from .cells import MISSING, SPREADSHEET_ERROR, as_integers, matches

TOTAL = "((grand |sub)?totals?|sum|mean|average):?"
MEND_OR_TEXT = "Mend the line, or pass {} if it is an id.", ("text_ids", True)

#: Only what int() and str() turn into each other, so "007" stays apart from "7".
_INTEGER = "0|-?[1-9][0-9]{0,99}"
#: An integer that became a float. pandas writes 7.0, and NumPy 18 decimals and an
#: exponent. Three zeros are left out, since 7.000 may be seven thousand.
_WHOLE_FLOAT = r"-?(0|[1-9]\d{0,14})\.(0|00|0{4,})|\d\.\d{18}e\+(0\d|1[0-4])"
#: A spreadsheet writes an error, or a long number rounded, in place of an id.
_DAMAGED = rf"{SPREADSHEET_ERROR}|\d([.,]\d+)?E\+\d\d"
#: Among integers these are gaps, totals, or integers that a program has respelled:
#: NA, Total, 7.0, 1e+05, 1.000, 1 000 and "7".
_STRAY = "|".join([*map(re.escape, MISSING), "none", "inf", TOTAL]) + (
    r'|\d+\.0+|[\d.]+e[-+]\d+|\d{1,3}(\.\d{3})+|\d+([,;\s\xa0]+\d+)+|"\d+"?'
)


def plain_ids(names: list[str], text_ids: bool = False) -> np.ndarray:
    """Return integers if every name is an integer's own spelling, else the names."""
    whole = not text_ids and all(map(re.compile(_INTEGER).fullmatch, names))
    return as_ids(list(map(int, names)) if whole else names)


def read_ids(columns: dict[Hashable, pa.ChunkedArray], text_ids: bool) -> dict:
    """Read columns that hold one kind of ids, as integers or as shared categories."""
    for name, cells in columns.items():
        if cells.null_count:
            raise RowError(
                np.argmax(cells.is_null()),
                f"column {name!r} is empty, as in {cells.null_count:,} of "
                f"{len(cells):,} rows. Fill them in or delete them.",
            )
    # Arrow releases the interpreter's lock, so the columns are read side by side.
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        if not text_ids:
            integers = list(threads.map(_integer_ids, columns.values()))
            if all(ids is not None for ids in integers):
                return dict(zip(columns, integers, strict=True))
        encoded = list(threads.map(_encoded, columns.values()))
    encoded = pa.chunked_array(encoded).unify_dictionaries().chunks
    names, codes = encoded[0].dictionary, [each.indices.to_numpy() for each in encoded]

    _check_names(names, codes, text_ids)
    if not text_ids:
        _warn_of_lookalikes(names)
    ids = plain_ids(names.to_numpy(zero_copy_only=False).tolist(), text_ids)
    dtype = pd.CategoricalDtype(pd.Index(ids, ids.dtype))
    categories = [pd.Categorical.from_codes(each, dtype=dtype) for each in codes]
    return dict(zip(columns, categories, strict=True))


def _encoded(cells: pa.ChunkedArray) -> pa.DictionaryArray:
    return cells.dictionary_encode().combine_chunks()


def _integer_ids(cells: pa.ChunkedArray) -> np.ndarray | None:
    """Return a column of integers, be they all written as floats, or else None."""
    if not (
        matches(cells[:1], _WHOLE_FLOAT).all() and matches(cells, _WHOLE_FLOAT).all()
    ):
        return as_integers(cells)
    floats = cells.cast(pa.float64()).to_numpy()
    return None if (floats % 1).any() else floats.astype(np.int64)


def _check_names(names: pa.Array, codes: list[np.ndarray], text_ids: bool) -> None:
    """Refuse ids that are most likely accidents."""

    def refuse(bad: np.ndarray, problem: str, *remedy: Any) -> None:
        if bad.any():
            place = int(bad.argmax())
            row = np.any([each == place for each in codes], axis=0).argmax()
            raise RowError(row, f"{names[place].as_py()!r} {problem}", *remedy)

    refuse(matches(names, r"(?s).*\n.*"), "holds a line break. Is a quote left open?")
    if text_ids:
        return
    refuse(matches(names, _DAMAGED), "is an id that a spreadsheet lost.", *MEND_OR_TEXT)
    words = ~matches(names, _INTEGER)
    if not words.all() and matches(pc.filter(names, words), f"(?i){_STRAY}").all():
        refuse(words, "stands among integer ids.", *MEND_OR_TEXT)


def _warn_of_lookalikes(names: pa.Array) -> None:
    """Warn of ids that differ only in letter case, Unicode form or an ending .0."""
    # Arrow finds the few that may, since `near_match` takes seconds for a million.
    looks = pc.utf8_lower(pc.utf8_normalize(names, "NFKD"))
    looks = pc.replace_substring(looks, ".0", "")
    if looks.equals(names):
        return
    codes = looks.dictionary_encode().indices.to_numpy()
    suspects = pc.filter(names, np.bincount(codes)[codes] > 1).to_pylist()
    alike = near_match(suspects, suspects, by_look=True)
    if alike:
        warning = OptionWarning(
            f"{alike[0]!a} and {alike[1]!a} look alike, but stay apart.",
            "Respell one if they are the same, or pass {} if not.",
            ("text_ids", True),
        )
        warnings.warn(warning, stacklevel=2)
