"""The text of cells as ids and numbers."""

import re
import unicodedata
import warnings
from collections.abc import Callable
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd

from .._utils.errors import OptionWarning
from ..graph import as_ids
from ..graph.values import first_places

#: Makes the error for a row, from its number, the problem and the remedy.
Blame = Callable[..., ValueError]

SPREADSHEET_ERROR = r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|SPILL|VALUE)!)"

is_number = re.compile(r"[-+]?[$€£]?[.,]?\d[\d.,\s]*(e[-+]?\d+)?[%€]?", re.I).fullmatch
is_date = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T]\d\d?:\d\d.*)?").fullmatch
# Only what int() and str() turn into each other, so "007" stays apart from "7".
_is_integer = re.compile(r"0|-?[1-9][0-9]{0,99}").fullmatch
# As pandas and NumPy save integers that became floats; 1.000 may be a thousand.
_is_float = re.compile(r"-?(0|[1-9]\d{0,14})\.(0|00|0{4,})|\d\.\d{18}e\+\d\d").fullmatch
_is_shortened = re.compile(r"\d([.,]\d+)?E\+\d\d").fullmatch
_TOTAL = "((grand |sub)?totals?|sum|mean|average):?"
is_total = re.compile(_TOTAL, re.IGNORECASE).fullmatch
is_stray = re.compile(
    rf"n/?a|nan|null|none|inf|\\N|{_TOTAL}"  # a gap or a row of totals
    r"|\d+\.0+|[\d.]+e[-+]\d+|\d{1,3}(\.\d{3})+"  # as a spreadsheet reformats ids
    r"|\d+([,;\s]+\d+)+",  # with another separator
    re.IGNORECASE,
).fullmatch
MEND = "Mend the line, or pass {} if it is an id.", ("text_ids", True)


def plain_ids(names: list[str], text_ids: bool = False) -> np.ndarray:
    """Return integers if every name is an integer's own spelling, else the names."""
    whole = not text_ids and all(map(_is_integer, names))
    return as_ids(list(map(int, names)) if whole else names)


def as_nodes(columns: list[np.ndarray], text_ids: bool, blame: Blame) -> list[Any]:
    """Turn equally long columns of text or UTF-8 into categories of one set of ids."""
    numbers, texts = _factorize(np.concatenate(columns))
    numbers = numbers.astype(np.int32).reshape(len(columns), -1)
    ids, numbers = _checked_ids(texts, numbers, text_ids, blame)
    kinds = pd.CategoricalDtype(pd.Index(ids, ids.dtype))
    return [pd.Categorical.from_codes(each, dtype=kinds) for each in numbers]


def _factorize(cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Number cells; bytes by a hash, which is many times faster than strings are."""
    if cells.dtype != object:
        words = cells.view(np.uint64).reshape(len(cells), -1).T
        hashes = words[0].copy()
        for word in words[1:]:
            hashes *= 0x9E3779B97F4A7C15
            hashes ^= hashes >> 29
            hashes += word
        numbers = pd.factorize(hashes)[0]
        firsts = first_places(numbers)
        # With these equal, equal hashes mean that the first words are equal too.
        if all((word[firsts][numbers] == word).all() for word in words[1:]):
            return numbers, list(map(bytes.decode, cells[firsts].tolist()))
        cells = np.strings.decode(cells).astype(object)
    numbers, distinct = pd.factorize(cells)
    return numbers, distinct.tolist()


def _checked_ids(
    texts: list[str], numbers: np.ndarray, text_ids: bool, blame: Blame
) -> tuple[np.ndarray, np.ndarray]:
    def refuse(name: str, *problem: Any) -> ValueError:
        return blame(int((numbers == names.index(name)).any(0).argmax()), *problem)

    names = list(map(str.strip, texts))
    if "" in names:
        raise refuse("", "an id is missing. Fill it in or delete the line.")
    for text in filter(re.compile("\n").search, texts):
        raise refuse(text.strip(), "an id holds a line break. Is a quote left open?")
    words = [] if text_ids else list(filterfalse(_is_integer, names))
    for name in filter(re.compile(SPREADSHEET_ERROR).fullmatch, words):
        raise refuse(name, f"{name} is a spreadsheet's error.", *MEND)
    if words and all(map(_is_whole_float, words)):
        dotted = np.array(["." in name for name in names])[numbers]
        if (dotted.all(1) == dotted.any(1)).all():  # whole columns, as after a join
            names, words = [str(int(float(n))) if "." in n else n for n in names], []
    if 0 < len(words) < len(names) and all(map(is_stray, words)):
        raise refuse(words[0], f"{words[0]!r} stands among integer ids.", *MEND)
    for name in filter(_is_shortened, words):
        problem = f"{name} is an id that a spreadsheet rounded, so ids may have merged."
        raise refuse(name, problem, "Export them as text, or pass {}.", MEND[1])
    if names != texts:
        merged, distinct = pd.factorize(np.array(names, object))
        names, numbers = distinct.tolist(), merged[numbers]
    if words and (alike := lookalikes(names)):
        problem = f"The ids {alike[0]!a} and {alike[1]!a} look alike but are two nodes."
        remedy = "Respell one if they are the same, or pass {} if not."
        warnings.warn(OptionWarning(problem, remedy, ("text_ids", True)), stacklevel=2)
    return plain_ids(names, text_ids), numbers


def _is_whole_float(text: str) -> bool:
    return bool(_is_float(text)) and float(text).is_integer() and float(text) < 1e15


def lookalikes(names: list[str]) -> list[str]:
    """Return names that differ only in letter case, Unicode form or an ending .0."""
    text = "\n".join([*names, ""])
    folded = unicodedata.normalize("NFKC", text).casefold().replace(".0\n", "\n")
    looks = pd.Index([] if folded == text else folded.split("\n")[:-1], object)
    if not looks.has_duplicates:
        return []
    return np.array(names, object)[looks == looks[looks.duplicated()][0]].tolist()


def as_numbers(cells: Any, decimal: str | None, sep: str, blame: Blame) -> np.ndarray:
    """Return floats, and NaN for what is no number. `decimal` is the mark, if known."""
    if cells.dtype.kind in "iuf":
        return np.asarray(cells, float)
    numbers, distinct = pd.factorize(np.asarray(cells, object), use_na_sentinel=False)
    texts = pd.Series([str(cell).strip() for cell in distinct], dtype=object)
    if decimal:
        thousands = rf"(?<=\d)(?!\{decimal})[.,\s'](?=\d{{3}}(?!\d))"
        texts = texts.str.replace(thousands, "", regex=True)
    else:
        commas, points = (texts.str.contains(rf"\d\{mark}\d") for mark in ",.")
        marked = texts[commas | points if sep == ";" or commas.any() else commas]
        unclear = marked.str.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}").all()
        if len(marked) and (unclear or (commas.any() and points.any())):
            at = marked.str.count("[.,]").idxmax()
            raise blame(
                int(np.argmax(numbers == at)),
                f"which is the decimal mark in numbers such as {texts[at]!r}?",
                "Pass {} or {}.",
                ("decimal", "."),
                ("decimal", ","),
            )
    texts = texts if decimal == "." else texts.str.replace(",", ".")
    return pd.to_numeric(texts, errors="coerce").to_numpy(float)[numbers]
