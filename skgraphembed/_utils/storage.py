"""Pickles hold public names, arrays and plain values, so source files may move."""

import sys
from collections.abc import Callable
from dataclasses import fields
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from scipy import sparse

#: Raise this, and add a step to `migrations`, when what is stored changes.
FORMAT_VERSION = 4
#: The key under which a packed value names its kind.
KIND = "__kind__"

Class = TypeVar("Class", bound=type)
_classes: dict[str, type] = {}
_kinds: dict[type, str] = {}


def reduce_to_public_name(self: Any, protocol: SupportsIndex) -> Any:
    """A `__reduce_ex__` that pickles a public class by its name, not by its file."""
    name = type(self).__name__
    if getattr(sys.modules["skgraphembed"], name, None) is not type(self):
        return object.__reduce_ex__(self, protocol)  # a user's subclass
    return new_instance, (name,), self.__getstate__()


def new_instance(name: str) -> Any:
    """Return an empty instance of a public class. Pickles call this: never move it."""
    return object.__new__(getattr(sys.modules["skgraphembed"], name))


def stored_as(kind: str) -> Callable[[Class], Class]:
    """Store a private dataclass as a dict of its fields. Never change its `kind`."""

    def register(cls: Class) -> Class:
        _classes[kind], _kinds[cls] = cls, kind
        return cls

    return register


def pack(value: Any) -> Any:
    """Return the value with our dataclasses and CSR matrices turned into dicts."""
    boxes: dict[int, dict] = {}

    def packed(value: Any) -> Any:
        if type(value) in _kinds:
            parts = {f.name: getattr(value, f.name) for f in fields(value) if f.init}
            return {KIND: _kinds[type(value)], **packed(parts)}
        if type(value) is sparse.csr_array:
            arrays = value.data, value.indices, value.indptr
            return {KIND: "csr", "arrays": packed(arrays), "shape": value.shape}
        if type(value) is np.ndarray:
            # joblib writes an array each time that it meets it, but a dict only once.
            return boxes.setdefault(id(value), {KIND: "array", "array": value})
        return _map(packed, value)

    return packed(value)


def unpack(value: Any) -> Any:
    """Undo `pack`."""
    value = _map(unpack, value)
    if type(value) is not dict or (kind := value.pop(KIND, None)) is None:
        return value
    if kind == "array":
        return value["array"]
    if kind == "csr":
        return sparse.csr_array(value["arrays"], value["shape"])
    return _classes[kind](**value)


def _map(convert: Callable, value: Any) -> Any:
    if type(value) is dict:
        return {key: convert(item) for key, item in value.items()}
    return type(value)(map(convert, value)) if type(value) in (list, tuple) else value
