"""The ids and types of a graph's nodes, and the lookup from ids to rows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, Self

import numpy as np
import pandas as pd

from .._utils.lazy import lazy
from .._utils.pairs import pair_keys
from .._utils.storage import stored_as
from .roles import Roles, type_columns
from .spelling import other_spelling
from .values import as_ids, as_objects, number_ids, split_types

_NAME_THE_TYPE = (
    "The ids of this graph are pairs (type, id), of the types {0}. Give such pairs, "
    "or a column or index that is named as a type: pd.Series(ids, name=type)."
)


@stored_as("node_index")
@dataclass(frozen=True, eq=False)
class NodeIndex:
    """The id and the type of each row. `keys` is an array from `as_ids`.

    If `paired`, row i has the id ``(type_names[codes[i]], keys[i])``, else ``keys[i]``.
    """

    keys: np.ndarray
    codes: np.ndarray | None = None
    type_names: tuple = ()
    paired: bool = False
    #: The columns of each table of edges that the nodes came from.
    roles: tuple[Roles, ...] = ()

    @classmethod
    def typed(
        cls, keys: np.ndarray, types: Any, paired: bool, known: Sequence = ()
    ) -> Self:
        """Build an index from a type for each key; `known` types are numbered first."""
        types = as_objects(types).tolist()
        names = tuple(dict.fromkeys([*known, *types]))
        return cls(keys, type_codes(types, names), names, paired)

    @classmethod
    def with_types(cls, ids: np.ndarray, types: np.ndarray) -> Self:
        """Build an index whose ids stay as they are, be they ``(type, id)`` or not."""
        if len(ids) and type(ids[0]) is tuple and split_types(ids)[0] == types.tolist():
            return cls.of_pairs(ids, ())
        return cls.typed(ids, types, False)

    @classmethod
    def of_pairs(cls, ids: np.ndarray, known: Sequence) -> Self:
        """Build an index from ids of the form ``(type, id)``."""
        types, keys = split_types(ids)
        if None in types:
            raise ValueError(
                f"The id {keys[types.index(None)]!r} has no type. "
                f"{_NAME_THE_TYPE.format(tuple(known))} Build graphs with types=."
            )
        return cls.typed(as_ids(keys), types, True, known)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Put ids of one form after one another. All have types, or none has."""
        keys = np.concatenate([part.keys for part in parts])
        roles = tuple(dict.fromkeys(each for part in parts for each in part.roles))
        if parts[0].codes is None:
            return cls(keys, roles=roles)
        names = tuple(dict.fromkeys(name for part in parts for name in part.type_names))
        codes = [type_codes(part.type_names, names)[part.codes] for part in parts]
        return cls(keys, np.concatenate(codes), names, parts[0].paired, roles)

    def __len__(self) -> int:
        return len(self.keys)

    def __reduce__(self) -> tuple:
        # The lookups are left out, since they are built again on first use.
        parts = self.keys, self.codes, self.type_names, self.paired, self.roles
        return type(self), parts

    @lazy
    def nodes(self) -> np.ndarray:
        """Every id. Pairs are built on first use, at a tuple for each node."""
        nodes = self.take(slice(None))
        nodes.flags.writeable = False
        return nodes

    @lazy
    def type_columns(self) -> dict[Hashable, Hashable]:
        """The names of columns that hold ids of one type, and that type."""
        return type_columns(self.roles, self.type_names if self.paired else ())

    def take(self, rows: Any) -> np.ndarray:
        """Return the ids of these rows, in the shape of `rows`."""
        keys = self.keys[rows]
        if not self.paired or self.codes is None:
            return keys
        types = as_objects(self.type_names)[self.codes[rows].ravel()]
        pairs = zip(types.tolist(), keys.ravel().tolist(), strict=True)
        return np.fromiter(pairs, dtype=object, count=keys.size).reshape(keys.shape)

    def as_pairs(self, known: Sequence) -> Self:
        """Return the index with its ids split into type and key, if they are not."""
        return self if self.paired else self.of_pairs(self.keys, known)

    def rows_of(self, node_type: Hashable) -> np.ndarray:
        """Return the rows of one type, or for None all rows."""
        if node_type is None:
            return np.arange(len(self))
        return np.flatnonzero(self.codes == self.type_names.index(node_type))

    def subset(self, rows: np.ndarray) -> Self:
        """Return the index of these rows alone."""
        codes = None if self.codes is None else self.codes[rows]
        return replace(self, keys=as_ids(self.keys[rows]), codes=codes)

    @lazy
    def _finders(self) -> list[Callable[[np.ndarray], np.ndarray]]:
        """A lookup for each type if ids are pairs, else one for all."""
        if not self.paired:
            return [_finder(self.keys, np.arange(len(self)))]
        parts = (np.flatnonzero(self.codes == i) for i in range(len(self.type_names)))
        return [_finder(as_ids(self.keys[rows]), rows) for rows in parts]

    def check_distinct(self) -> None:
        """Raise if an id names two rows."""
        numbers = self.numbers()
        again = np.flatnonzero(numbers != np.arange(len(self)))
        if len(again):
            [repeated] = self.take(again[:1]).tolist()
            raise ValueError(f"Node ids must be distinct, but {repeated!r} repeats.")

    def numbers(self) -> np.ndarray:
        """Number the ids, which may repeat, in order of first appearance."""
        numbers = number_ids(self.keys)[1]
        if self.paired and self.codes is not None:
            with_types = pair_keys(numbers, self.codes, len(self.type_names))
            numbers = number_ids(with_types)[1]
        return numbers

    def find(self, ids: Any) -> np.ndarray:
        """Return each id's row, or -1 for an unknown id. "5" for 5 is an error."""
        ids = ids if isinstance(ids, np.ndarray) else as_ids(ids)
        rows = self._lookup(ids)
        if (rows < 0).any():
            self.refuse_other_spellings(ids[rows < 0])
        return rows

    def refuse_other_spellings(self, ids: np.ndarray) -> None:
        """Raise if an id is a known number written as text, or the reverse.

        Unlike `near_match`, this costs a lookup for each id, whatever the graph's size.
        """
        if ids.dtype.kind == self.keys.dtype.kind == "i":
            return
        ids = number_ids(ids)[0]
        others = as_objects(map(other_spelling, ids.tolist()))
        clashes = (others != ids) & (self._lookup(others) >= 0)
        if clashes.any():
            given, known = ids[clashes].tolist()[0], others[clashes][0]
            raise ValueError(
                f"Got the id {given!r}, but the graph has {known!r}: one is text and "
                "the other a number. Convert the ids with astype(str) or astype(int)."
            )

    def _lookup(self, ids: np.ndarray) -> np.ndarray:
        if not self.paired:
            # True == 1 in Python, so a mask would silently select nodes 0 and 1.
            if len(ids) and isinstance(ids[0], bool) and self.keys.dtype != object:
                raise TypeError("Expected node ids, got booleans. Use nodes[mask].")
            return self._finders[0](ids)
        types, keys = split_types(ids)
        if set(types) == {None}:  # a mistake, which must not pass for unknown nodes
            raise ValueError(
                f"Unknown node id {keys[0]!r}. {_NAME_THE_TYPE.format(self.type_names)}"
            )
        codes, bare = type_codes(types, self.type_names), as_objects(keys)
        rows = np.full(len(ids), -1)
        for code, finder in enumerate(self._finders):
            rows[codes == code] = finder(as_ids(bare[codes == code]))
        return rows

    def require(self, ids: np.ndarray, way_out: str = "") -> np.ndarray:
        """Return each id's row, or raise an error that names the unknown ids."""
        rows = self.find(ids)
        if (rows >= 0).all():
            return rows
        unknown = list(dict.fromkeys(ids[rows < 0].tolist()))
        named = ", ".join(map(repr, unknown[:5]))
        more = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
        raise ValueError(
            f"Unknown node id {named}{more}. Known ids look like "
            f"{self.take(slice(3)).tolist()}. {way_out}".strip()
        )


def type_codes(types: Sequence, names: Sequence) -> np.ndarray:
    """Return each type's place among `names`, or -1."""
    places = {name: place for place, name in enumerate(names)}
    codes = map(places.get, types, repeat(-1))
    return np.fromiter(codes, dtype=np.int16 if len(names) < 2**15 else np.int32)


def _finder(keys: np.ndarray, rows: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function that gives the entry of `rows` for each key, or -1."""
    if keys.dtype == object:
        known = dict(zip(keys.tolist(), rows.tolist(), strict=True))
        return lambda ids: np.fromiter(map(known.get, ids.tolist(), repeat(-1)), int)
    hashed, rows = pd.Index(keys), np.append(rows, -1)
    # pandas builds its table on first use, which threads must not do at once.
    hashed.get_indexer(keys[:1])

    def find(ids: np.ndarray) -> np.ndarray:
        if ids.dtype.kind == "i":
            return rows[hashed.get_indexer(ids.astype(np.int64, copy=False))]
        is_integer = np.fromiter(map(_is_int64, ids.tolist()), bool, len(ids))
        found = np.full(len(ids), -1)
        found[is_integer] = rows[hashed.get_indexer(ids[is_integer].astype(np.int64))]
        return found

    return find


def _is_int64(value: Any) -> bool:
    """Whether a value equals an integer of 64 bits. 5.0 names node 5, as in a dict."""
    is_number = isinstance(value, int | float | np.floating | np.integer)
    return is_number and -(2**63) <= value < 2**63 and value % 1 == 0
