"""Notice values that differ only in their spelling, such as "5" and 5."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np


def near_match(
    new: Iterable, known: Iterable, by_look: bool = False
) -> tuple[Any, Any] | None:
    """Return a new value and a known one that differ as "7" does from 7, or None.

    With `by_look`, they may also differ in letter case, spaces, the form of their
    Unicode characters and leading zeros.
    """
    key = _look if by_look else _text
    by_key = {key(value): value for value in _plain(known)}
    for value in _plain(new):
        match = by_key.get(key(value), value)
        if match != value and (by_look or _is_text(match) != _is_text(value)):
            return value, match
    return None


def _plain(values: Iterable) -> Iterable:
    return values.tolist() if hasattr(values, "tolist") else values


def _is_text(value: Any) -> Any:
    return (
        tuple(map(_is_text, value)) if type(value) is tuple else isinstance(value, str)
    )


def _text(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_text, value))
    return str(value).removesuffix(".0")


def _look(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_look, value))
    text = unicodedata.normalize("NFKC", str(value)).casefold()
    return _text("".join(text.split())).lstrip("0")


def spellings(ids: np.ndarray) -> set[bool]:
    """Return whether the ids are text: a set of True, False or both."""
    if ids.dtype != object:
        return {ids.dtype.kind == "U"}
    types = set(map(type, ids.tolist()))
    return {True, False} if tuple in types else {issubclass(t, str) for t in types}


def other_spelling(node: Any) -> Any:
    """Return 7 for "7" and "7" for 7, and any other id as it is."""
    if type(node) is tuple and len(node) == 2:
        return node[0], other_spelling(node[1])
    if isinstance(node, str):
        whole = re.fullmatch(r"(-?\d{1,40})(\.0*)?", node)
        return int(whole[1]) if whole else node
    return str(int(node)) if isinstance(node, int | float) and node % 1 == 0 else node
