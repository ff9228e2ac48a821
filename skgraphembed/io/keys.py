"""Ids, with or without a type, as text and back."""

import re
from typing import Any

import numpy as np

from ..graph import NodeIndex, as_ids
from ..graph.values import split_types
from .cells import plain_ids

_TYPED_KEY = re.compile(r"\(([^\W\d][^,]*),(.+)\)", re.DOTALL)


def split_typed(nodes: np.ndarray) -> tuple[list[str], list]:
    """Return the types and bare ids of pairs (type, id), or no types and the ids."""
    if len(nodes) and type(nodes[0]) is tuple:
        types, ids = split_types(nodes)
        if set(map(type, types)) == {str}:
            return list(types), list(ids)
    return [], nodes.tolist()


def index_of(nodes: np.ndarray) -> NodeIndex:
    """Return the index of ids that come without a graph, with any types."""
    return NodeIndex.of_pairs(nodes, ()) if split_typed(nodes)[0] else NodeIndex(nodes)


def exportable(nodes: np.ndarray) -> tuple[list[str], list]:
    """As `split_typed`, but raise if the ids could not be read back from text."""
    types, ids = split_typed(nodes)
    kinds = set(zip(types or [""] * len(ids), map(type, ids), strict=True))
    names = sorted({kind.__name__ for _, kind in kinds})
    if len(kinds) > len(set(types) or {""}) or not {*names} <= {"int", "str"}:
        raise ValueError(
            "Only ids that are all integers or all strings can be exported as text, "
            f"but these are of type {' and '.join(names)}. Use to_dataframe, or pickle "
            "the embedder."
        )
    return types, ids


def to_keys(nodes: np.ndarray) -> list[str]:
    """Spell each id as one string: 5 as ``5``, and ("user", 5) as ``(user,5)``."""
    types, ids = exportable(nodes)
    for name in set(types):
        if not re.fullmatch(r"[^\W\d][^,]*", name):
            raise ValueError(f"A key cannot hold the type {name!r}. Write a .csv file.")
    return list(map("({},{})".format, types, ids) if types else map(str, ids))


def from_keys(keys: list[str], text_ids: bool = False) -> np.ndarray:
    """Undo `to_keys`, unless the keys are to stay text."""
    if text_ids or not keys or not all(map(_TYPED_KEY.fullmatch, keys)):
        return plain_ids(keys, text_ids)
    types, _, ids = zip(*(key[1:-1].partition(",") for key in keys), strict=True)
    return with_types(types, ids)


def with_types(types: Any, ids: Any, text_ids: bool = False) -> np.ndarray:
    """Return pairs (type, id). The ids of a type are integers if all are so written."""
    types, ids = np.array(types, object), np.array(ids, object)
    for name in set(types):
        ids[types == name] = plain_ids(list(map(str, ids[types == name])), text_ids)
    return as_ids(list(zip(types.tolist(), ids.tolist(), strict=True)))
