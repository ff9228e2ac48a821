"""The text of cells as ids and weights."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import compress, count, filterfalse, repeat

import numpy as np

from ..graph import as_ids

#: Makes the error for a problem with the cell at some position.
Blame = Callable[[int, str], ValueError]

SPREADSHEET_ERROR = r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|SPILL|VALUE)!)"

is_number = re.compile(r"[-+]?[$€£]?[.,]?\d[\d.,\s]*(e[-+]?\d+)?[%€]?", re.I).fullmatch
# Only what int() and str() turn into each other, so "007" stays apart from "7".
_is_integer = re.compile(r"0|-?[1-9][0-9]{0,99}").fullmatch
_is_stray = re.compile(
    r"n/?a|nan|null|none|inf|\\N|(grand )?total:?|sum"  # a gap or a row of totals
    r"|\d+\.0+|[\d.]+e[-+]\d+|\d{1,3}(\.\d{3})+"  # as a spreadsheet reformats ids
    r"|\d+([,;\s]+\d+)+",  # with another separator
    re.IGNORECASE,
).fullmatch
_may_be_thousands = re.compile(r"[1-9]\d{0,2}[.,]\d{3}").fullmatch
_MEND = "Mend the line, or pass text_ids=True if it is an id."


def typed_ids(names: list[str], text_ids: bool = False) -> np.ndarray:
    """Return integers if every name is an integer's own spelling, else the names."""
    if text_ids or not all(map(_is_integer, names)):
        return as_ids(names)
    return as_ids(list(map(int, names)))


def number_cells(
    cells: list[str], text_ids: bool, blame: Blame
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct ids in order of first appearance, and each cell's number."""
    spellings, numbers = _number(cells)
    names, trimmed = _number(list(map(str.strip, spellings)))
    numbers = trimmed[numbers]

    def refuse(name: str, problem: str) -> ValueError:
        return blame(int(np.argmax(numbers == names.index(name))), problem)

    if "" in names:
        raise refuse("", "an id is missing. Fill it in or delete the line.")
    for name in filter(re.compile("[\n\0]").search, names):
        raise refuse(name, "an id holds a line break or a NUL. Is a quote left open?")
    words = list(filterfalse(_is_integer, names))
    if words and not text_ids:
        for name in filter(re.compile(SPREADSHEET_ERROR).fullmatch, words):
            raise refuse(name, f"{name} is a spreadsheet's error. {_MEND}")
        if len(words) < len(names) and all(map(_is_stray, words)):
            raise refuse(words[0], f"{words[0]!r} stands among integer ids. {_MEND}")
        _warn_of_lookalikes(names)
    return typed_ids(names, text_ids), numbers


def _number(cells: list[str]) -> tuple[list[str], np.ndarray]:
    seen: dict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(seen.__getitem__, cells), np.intp, len(cells))
    return list(seen), numbers


def _warn_of_lookalikes(names: list[str]) -> None:
    folded = map(str.casefold, map(partial(unicodedata.normalize, "NFKC"), names))
    _, looks = _number(list(map(str.removesuffix, folded, repeat(".0"))))
    if (shared := np.bincount(looks) > 1).any():
        first, second, *_ = compress(names, looks == shared.argmax())
        warnings.warn(
            f"The ids {first!a} and {second!a} look alike but are separate nodes. "
            "Respell one if they are the same, or pass text_ids=True if not.",
            stacklevel=2,
        )


def parse_weights(
    cells: list[str], decimal: str | None, sep: str, blame: Blame
) -> np.ndarray:
    """Return the weights. `decimal` is the decimal mark, if the user named it."""
    texts = cells
    if decimal:
        thousands = re.compile(rf"(?<=\d)(?!\{decimal})[.,\s'](?=\d{{3}}(?!\d))")
        texts = list(map(thousands.sub, repeat(""), texts))
    elif (commas := "," in "".join(texts)) or sep == ";":
        marked = list(filter(re.compile("[.,]").search, texts))
        mixed = commas and "." in "".join(marked)
        if mixed or (marked and all(map(_may_be_thousands, map(str.strip, marked)))):
            text = max(marked, key=lambda text: text.count(",") + text.count("."))
            raise blame(
                texts.index(text),
                f"which is the decimal mark in weights such as {text!r}? Pass "
                'decimal="." or decimal=",".',
            )
    if decimal != ".":
        texts = list(map(str.replace, texts, repeat(","), repeat(".")))
    try:
        weights = np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        weights = np.fromiter(map(_float_or_nan, texts), float, len(texts))
    if not (valid := are_weights(weights)).all():
        at = int(valid.argmin())
        raise blame(
            at,
            f"the weight {cells[at]!r} is not a plain, finite number of at least 0. "
            "Mend it, or pass weight=False to ignore the weights.",
        )
    return weights


def are_weights(values: np.ndarray) -> np.ndarray:
    """Return which values can weigh an edge."""
    return (values >= 0) & (values < np.inf)


def _float_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
