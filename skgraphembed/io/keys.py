"""Ids, with or without a type, as text and back."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import repeat
from typing import Any

import numpy as np

from ..graph import NodeIndex, as_ids
from ..graph.values import split_types
from .id_cells import plain_ids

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
    has_one_kind_each = len(kinds) <= len(set(types) or {""})
    if not (has_one_kind_each and all(kind in (int, str) for _, kind in kinds)):
        problem = "Only ids that are all integers or all strings can be exported."
        raise ValueError(f"{problem} Use to_dataframe, or pickle the embedder.")
    return types, ids


def digit_types(nodes: np.ndarray) -> set[str]:
    """Return the types whose ids are strings that spell integers; "" is no type."""
    types, ids = split_typed(nodes)
    by_type = defaultdict(list)
    for name, key in zip(types or repeat(""), ids, strict=False):
        if isinstance(key, str):
            by_type[name].append(key)
    return {n for n, keys in by_type.items() if type(plain_ids(keys).item(0)) is int}


def with_text_ids(ids: Any, names: Collection[str]) -> Any:
    """Make strings again of the ids of these `digit_types`."""
    if not names:
        return ids
    types, keys = split_typed(as_ids(ids))
    if not types:
        return as_ids(list(map(str, keys)))
    pairs = zip(types, keys, strict=True)
    return as_ids([(name, str(key) if name in names else key) for name, key in pairs])


def to_keys(nodes: np.ndarray) -> list[str]:
    """Spell each id as one string: 5 as ``5``, and ("user", 5) as ``(user,5)``.

    ("user", "5") is ``(user,"5")``, if all users could be taken for integers.
    """
    types, ids = exportable(nodes)
    if not types:
        return list(map(str, ids))
    for name in set(types):
        if not re.fullmatch(r"[^\W\d][^,]*", name):
            raise ValueError(f"A key cannot hold the type {name!r}. Write a .csv file.")
    quoted = digit_types(nodes)
    return [
        f'({name},"{key}")' if name in quoted else f"({name},{key})"
        for name, key in zip(types, ids, strict=True)
    ]


def from_keys(keys: list[str], text_ids: bool = False) -> np.ndarray:
    """Undo `to_keys`, unless the keys are to stay text."""
    if text_ids or not keys or not all(map(_TYPED_KEY.fullmatch, keys)):
        return plain_ids(keys, text_ids)
    types, _, ids = zip(*(key[1:-1].partition(",") for key in keys), strict=True)
    is_quoted = re.compile(r'"-?\d+"').fullmatch
    pairs = list(zip(types, ids, strict=True))
    quoted = set(types) - {name for name, key in pairs if not is_quoted(key)}
    bare = [key[1:-1] if name in quoted else key for name, key in pairs]
    return with_text_ids(with_types(types, bare), quoted)


def ids_of_keyed_vectors(vectors: Any) -> Any:
    """Return the ids that the keys of gensim's KeyedVectors stand for."""
    keys = vectors.index_to_key
    if set(map(type, keys)) != {str}:
        return keys
    return from_keys(keys, getattr(vectors, "text_ids", False))


def with_types(types: Any, ids: Any, text_ids: bool = False) -> np.ndarray:
    """Return pairs (type, id). The ids of a type are integers if all are so written."""
    types, ids = np.array(types, object), np.array(ids, object)
    for name in set(types):
        ids[types == name] = plain_ids(list(map(str, ids[types == name])), text_ids)
    return as_ids(list(zip(types.tolist(), ids.tolist(), strict=True)))
