"""Notice values that differ only in their spelling, such as "5" and 5."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from .values import as_objects


def near_match(
    new: Iterable, known: Iterable, by_look: bool = False
) -> tuple[Any, Any] | None:
    """Return a new value and a known one that differ as "7" does from 7, or None.

    With `by_look`, they may also differ in letter case, spaces, the form of their
    Unicode characters and leading zeros.
    """
    by_text = {_text(value, by_look): value for value in as_objects(known)}
    for value in as_objects(new):
        match = by_text.get(_text(value, by_look), value)
        are_texts = isinstance(match, str) and isinstance(value, str)
        if match != value and (by_look or not are_texts):
            return value, match
    return None


def _text(value: Any, by_look: bool) -> Any:
    if type(value) is tuple:
        return tuple(_text(part, by_look) for part in value)
    text = str(value).removesuffix(".0")
    if not by_look:
        return text
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).lstrip("0")


def other_spelling(node: Any) -> Any:
    """Return 7 for "7" and "7" for 7, and any other id as it is."""
    if type(node) is tuple and len(node) == 2:
        return node[0], other_spelling(node[1])
    if isinstance(node, str):
        whole = re.fullmatch(r"(-?\d{1,40})(\.0*)?", node)
        return int(whole[1]) if whole else node
    return str(int(node)) if isinstance(node, int | float) and node % 1 == 0 else node
