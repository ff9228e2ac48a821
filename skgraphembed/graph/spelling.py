"""Notice ids and labels that were numbers and came back as text, or the reverse."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .values import as_objects, number_ids


def respelled(values: Iterable, known: Iterable) -> Iterator[tuple[Any, Any]]:
    """Yield each value and the known one that it differs from as "7" does from 7."""
    by_text = {str(old).removesuffix(".0"): old for old in known}
    for value in values:
        old = by_text.get(str(value).removesuffix(".0"), value)
        if isinstance(old, str) != isinstance(value, str):
            yield value, old


def spelling_hint(ids: np.ndarray, index: Any) -> str:
    """Name an unknown id that is `respelled`, without listing all the known ones."""
    unknown = number_ids(ids[index.find(ids) < 0])[0]
    others = as_objects(map(_other_spelling, unknown.tolist()))
    if not len(clashes := np.flatnonzero(index.find(others) >= 0)):
        return ""
    given, known = (each[clashes].tolist()[0] for each in (unknown, others))
    return (
        f"Got the id {given!r}, but the graph has {known!r}: one is text and the other "
        "a number. Convert the ids with astype(str) or astype(int)."
    )


def refuse_other_spelling(ids: np.ndarray, index: Any) -> None:
    """Raise if an id would pass for unknown only because it is `respelled`."""
    if hint := spelling_hint(ids, index):
        raise ValueError(hint)


def _other_spelling(node: Any) -> Any:
    if type(node) is tuple and len(node) == 2:
        return node[0], _other_spelling(node[1])
    if isinstance(node, str) and (whole := re.fullmatch(r"(-?\d{1,40})(\.0*)?", node)):
        return int(whole[1])
    return str(int(node)) if isinstance(node, int | float) and node % 1 == 0 else node
