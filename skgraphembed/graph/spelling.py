"""Notice ids and labels that were numbers and came back as text, or the reverse."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np


def respelled(values: Iterable, known: Iterable) -> Iterator[tuple[Any, Any]]:
    """Yield each value and the known one that it differs from as "7" does from 7."""
    by_text = {str(old).removesuffix(".0"): old for old in known}
    for value in values:
        old = by_text.get(str(value).removesuffix(".0"), value)
        if isinstance(old, str) != isinstance(value, str):
            yield value, old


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
    if isinstance(node, str) and (whole := re.fullmatch(r"(-?\d{1,40})(\.0*)?", node)):
        return int(whole[1])
    return str(int(node)) if isinstance(node, int | float) and node % 1 == 0 else node
