"""The record of which column of a table of edges holds what."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._utils.storage import stored_as
from .values import as_ids, is_collection, is_whole, with_type

ROLES = "source", "target", "weight", "time", "relation"


@stored_as("roles")
@dataclass(frozen=True)
class Roles:
    """The name of the column for each role, or None, and the types of the two ends.

    Graphs store these fields by position, so new ones go last.
    """

    source: Hashable
    target: Hashable
    weight: Hashable = None
    source_type: Hashable = None
    target_type: Hashable = None
    time: Hashable = None
    relation: Hashable = None
    #: Whether ids become ``(type, id)``. Two sides that share no id need not.
    paired: bool = True
    #: Whether the caller refused weights, which later tables then lack too.
    unweighted: bool = False

    @property
    def types(self) -> tuple | None:
        """The two types that are part of the ids, if any."""
        typed = self.paired and self.source_type is not None
        return (self.source_type, self.target_type) if typed else None

    def named(self) -> dict[str, Any]:
        """Return the column of each role that has one."""
        columns = {role: getattr(self, role) for role in ROLES}
        return {role: name for role, name in columns.items() if name is not None}

    def columns(self, table: pd.DataFrame) -> list[pd.Series]:
        """Return the two columns of ids, with floats that are all whole as integers."""
        return [_as_integers(table[self.source]), _as_integers(table[self.target])]

    def ends(self, table: pd.DataFrame) -> list[np.ndarray]:
        """Return the source ids and the target ids, with their types if any."""
        ends = list(map(as_ids, self.columns(table)))
        if self.types is None or self.holds_pairs(table):
            return ends
        return list(map(with_type, self.types, ends))

    def holds_pairs(self, table: pd.DataFrame) -> bool:
        """Whether the table's ids already are ``(type, id)``."""
        first = next(iter(table[self.source].iloc[:1]), None)
        return type(first) is tuple and first[0] in (self.types or ())


def _as_integers(column: pd.Series) -> pd.Series:
    # pandas makes floats of integers with a gap, and NumPy of those beside weights.
    if column.dtype.kind != "f" or column.hasnans or not is_whole(column):
        return column
    return column.astype(np.int64) if (column.abs() < 2**53).all() else column


def type_pair(types: Any) -> tuple:
    """Check the `types` of two ends, and return their names."""
    names = tuple(types) if is_collection(types) else ()
    if len(names) != 2 or not all(isinstance(name, str) for name in names):
        raise ValueError(
            f"types must name the type of each end, as in types=('user', 'item'), got "
            f"{types!r}."
        )
    return names


def type_columns(tables: Sequence[Roles], type_names: tuple) -> dict:
    """Return the names of columns that hold ids of just one type, and that type."""
    if not type_names:
        return {}
    seen = {(roles.source, roles.source_type) for roles in tables}
    seen |= {(roles.target, roles.target_type) for roles in tables}
    names = [name for name, _ in seen if name is not None]
    certain = {name: kind for name, kind in seen if names.count(name) == 1}
    return certain | {name: name for name in type_names}
