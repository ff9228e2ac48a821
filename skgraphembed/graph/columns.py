"""Which column of a table of edges holds what.

A role comes from the caller or from a convention. The values in a column may refuse a
role, and never choose one. Files, frames and arrays all go through `choose_columns`.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._utils.errors import Option, OptionError
from . import names
from .roles import Roles, type_pair
from .spelling import near_match
from .values import is_whole, number_ids, number_pairs

#: How many of the first rows are enough to show what kind of values a column holds.
SAMPLE_ROWS = 20_000
#: Years reach this, while most counts and ratings stay below.
_YEARS = 1000
#: No weight is as large as this, unless it is a time in seconds since 1970.
_TIMESTAMPS = 10**7
#: So many rows or ids are not a matter of chance.
_MANY = 10

_NAME_THE_ENDS = (
    "Name the two ends with {} and {}, by name or by position from 0. If they are "
    "different things, as users and items are, also pass {}.",
    "source",
    "target",
    "types",
)
_NAME_THE_WEIGHT = (
    "Name the column of weights with {}, or pass {} for none. Name a column of times "
    "with {}, and one of relations with {}.",
    "weight",
    ("weight", False),
    "time",
    "relation",
)


def settle_roles(table: pd.DataFrame, **options: Any) -> Roles:
    """Return the roles of a table's columns. The options are `choose_columns`'s."""
    return choose_columns(table, **options).confirm(table)


def choose_columns(
    head: pd.DataFrame,
    *,
    source: Hashable = "source",
    target: Hashable = "target",
    weight: Hashable = "weight",
    time: Hashable = None,
    relation: Hashable = None,
    types: Any = None,
    in_file: bool = False,
) -> "Choice":
    """Choose a column for each role, or ask. The first rows of a table will do.

    Columns are given by name or position, and without a header are named 0, 1, 2...
    The defaults leave the choice to the conventions. A `weight` of None or False is
    none. With `in_file`, no column of numbers is passed over without a question.
    """
    if types is not None and types is not False:
        types = type_pair(types)
    unweighted = weight is None or weight is False
    chosen = _find_given(
        head, source=source, target=target, weight=weight, time=time, relation=relation
    )
    free = [name for name in head if _may_have_role(head, name)]
    free = [name for name in free if name not in chosen.values()]

    triple = names.named_triple(list(head))
    relations = [n for n in free if n in triple[1:2] or str(n).endswith(":TYPE")]
    if relations and relation is None:
        chosen["relation"] = relations[0]
    weights = names.with_standard_role("weight", free)
    if in_file and not weights:
        weights = [name for name in free if names.words(name) == ["rating"]]
    free = [name for name in free if name not in weights + relations]

    # Without a header, three columns are source, target and weight. A wider table
    # follows no convention, so there the caller must also have said what the ends are.
    by_order = (
        not any(isinstance(name, str) for name in head.columns)
        and not {"source", "target"} & set(chosen)
        and len(free) == 3
        and (head.shape[1] == 3 or types is not None)
    )
    ends = free[:2] if by_order else _choose_ends(head, chosen, free, types)
    chosen["source"], chosen["target"] = ends
    third = free[2] if by_order else None

    weight_is_given = "weight" in chosen
    if not (weight_is_given or unweighted):
        others = [name for name in free if in_file and name not in ends]
        chosen["weight"] = third if by_order else _choose_weight(head, weights, others)

    spaces = tuple(map(names.id_space, ends))
    if types is None and all(spaces):
        types = spaces if spaces[0] != spaces[1] else False
    roles = Roles(**chosen, unweighted=unweighted)
    if types:
        names.check_order(ends, types)
        roles = replace(roles, source_type=types[0], target_type=types[1])
    return Choice(head, roles, types is not None, weight_is_given, third)


@dataclass(frozen=True)
class Choice:
    """The columns that were chosen by their names, before their values are seen."""

    head: pd.DataFrame
    roles: Roles
    types_are_settled: bool
    weight_is_given: bool
    #: The third column, if the ends were chosen by their order alone.
    third: Hashable

    @property
    def columns(self) -> list:
        """The columns that `confirm` and a graph need, in the order of the table."""
        needed = [*self.roles.named().values(), self.third]
        return [name for name in self.head.columns if name in needed]

    def confirm(self, table: pd.DataFrame) -> Roles:
        """Return the roles, unless the values in the whole table refuse one."""
        roles = self.roles
        if self.third is not None:
            self._check_order_of_three(table)
        if roles.weight is not None and len(table):
            self._check_weights(table[roles.weight])
        if self.types_are_settled:
            return roles
        ends = roles.columns(table)
        _check_spelled_alike(*ends)
        source, target = roles.source, roles.target
        if names.may_name_two_types(source, target) and self._are_two_sides(ends):
            return replace(roles, source_type=source, target_type=target, paired=False)
        return roles

    def _check_order_of_three(self, table: pd.DataFrame) -> None:
        """Raise if the first two of three unnamed columns may not be the ends."""
        ends, third = self.roles.columns(table), table[self.third]
        are_floats = [column.dtype.kind == "f" for column in (*ends, third)]
        if are_floats == [False, False, True] and not is_whole(third):
            return  # Fractions are no ids, so the other two columns must be.
        columns = [column.head(SAMPLE_ROWS) for column in (*ends, third)]
        first, second, last = (set(column.tolist()) for column in columns)
        n_shared = len(first & second)
        n_shared_by_last = max(len(last & first), len(last & second))
        if (
            _counts_rows(columns[0])
            or n_shared_by_last > max(2 * n_shared, _MANY)
            or not (self.roles.types or n_shared or len(_overlap(ends)[0]))
        ):
            problem = "The table has no header, and may not begin with the two ends."
            raise _question(self.head, problem, *_NAME_THE_ENDS)

    def _check_weights(self, column: pd.Series) -> None:
        """Raise if weights leave no edge, or were not asked for and may be none."""
        is_numbers = column.dtype.kind in "iuf"
        is_doubtful = is_numbers and (column == 0).all()
        if not self.weight_is_given and self.third is not None:
            is_doubtful = not is_numbers or _could_be_times_or_codes(column)
        elif not self.weight_is_given and names.words(column.name) == ["rating"]:
            is_doubtful = not is_numbers or column.min() <= 0
        if is_doubtful:
            problem = f"Does column {column.name!r} hold weights, where 0 is no edge?"
            raise _question(self.head, problem, *_NAME_THE_WEIGHT)

    def _are_two_sides(self, ends: list[pd.Series]) -> bool:
        """Whether two columns share no id. Ask if a number may mean two things."""
        if not _are_integers(_overlap([end.head(SAMPLE_ROWS) for end in ends])[0]):
            return False  # The first rows settle it, which saves a pass over the rest.
        shared, n_loops, n_loops_by_chance = _overlap(ends)
        if not len(shared):
            return True
        # Users and items that are numbered apart often meet their own number, while
        # the nodes of one kind hardly ever link to themselves.
        avoid_loops = n_loops == 0 and n_loops_by_chance >= _MANY
        if avoid_loops or not _are_integers(shared):
            return False
        raise _question(
            self.head,
            f"Columns {ends[0].name!r} and {ends[1].name!r} share numbers.",
            "If they are different things, as users and items are, name those with {}. "
            "If a number means the same node in both, pass {}.",
            "types",
            ("types", False),
        )


def _find_given(head: pd.DataFrame, **given: Any) -> dict[str, Any]:
    """Return the columns that the caller gives by name or position, by role."""
    columns, found = list(head.columns), {}
    # A named index has moved the columns, so that a position would be unclear.
    positions = () if set(head.index.names) & set(columns) else range(len(columns))
    for role, name in given.items():
        is_default = name == role and role in ("source", "target", "weight")
        if name is None or name is False or is_default:
            continue
        if isinstance(name, str) or name in columns:
            at = names.position(name, columns)
        else:
            at = name if name in positions else None
        if at is None:
            raise ValueError(
                f"The table of edges has no column {name!r} for the {role}. Give one "
                f"of the names {columns[:20]}."
            )
        found[role] = columns[at]
    if len(set(found.values())) < len(found):
        raise ValueError(f"{', '.join(found)} must be different columns.")
    return found


def _may_have_role(head: pd.DataFrame, name: Hashable) -> bool:
    """Whether a column is neither Neo4j's :IGNORE nor the index of pandas or R."""
    if names.standard_role(name) == "row" and head.shape[1] > 2:
        return not (is_whole(head[name]) or head[name].isna().all())
    return not str(name).endswith(":IGNORE")


def _choose_ends(head: pd.DataFrame, chosen: dict, free: list, types: Any) -> list:
    """Return the source and the target, of which the caller may have given some."""
    missing = [end for end in ("source", "target") if end not in chosen]
    found = []
    if len(missing) == 2:
        found = _both_ends(head, free, types)
    elif missing:
        plain = [name for name in free if names.standard_role(name) in (None, "row")]
        found = names.with_standard_role(missing[0], free) or plain
    if len(found) != len(missing):
        problem = "Edges need two columns of ids, and their names do not say which."
        raise _question(head, problem, *_NAME_THE_ENDS)
    ends = chosen | dict(zip(missing, found, strict=True))
    return [ends["source"], ends["target"]]


def _both_ends(head: pd.DataFrame, free: list, types: Any) -> list:
    """Return the source and the target among the `free` columns, or none."""
    of_triple = [name for name in names.named_triple(list(head))[::2] if name in free]
    by_name = of_triple or names.named_ends(free, types)
    if by_name:
        return by_name
    after_index = [name for name in free if name not in head.index.names]
    if len(after_index) == 2 and names.are_a_pair(*after_index):
        free = after_index
    left = [n for n in free if names.standard_role(n) not in ("weight", "time")]
    # An index beside one column is what groupby makes of any measure, such as a sum.
    is_measure = len(set(left) & set(after_index)) == 1
    if len(left) == 2 and left == free[:2] and not is_measure:
        return names.in_order(free[0], free[1], types)
    return []


def _choose_weight(head: pd.DataFrame, named: list, others: list) -> Hashable:
    """Return the column that is named as weights. Ask about numbers among `others`."""
    if len(named) == 1:
        return named[0]
    numbers = [name for name in others if head[name].dtype.kind in "iuf"]
    numbers = [name for name in numbers if names.standard_role(name) != "time"]
    doubtful = named or [name for name in numbers if not names.is_id_name(str(name))]
    if doubtful:
        problem = f"Are there weights among the columns {doubtful[:20]}?"
        raise _question(head, problem, *_NAME_THE_WEIGHT)
    return None


def _question(
    head: pd.DataFrame, problem: str, remedy: str, *options: Option
) -> OptionError:
    """Return an error that shows the columns and the first rows, and names options."""
    rows = [list(head.columns), *head.head(3).itertuples(index=False, name=None)]
    lines = ["    " + ", ".join(str(cell)[:30] for cell in row[:20]) for row in rows]
    shown = "\n".join(lines).replace("{", "{{").replace("}", "}}")
    remedy = f"{remedy} The columns and the first rows are:\n{shown}"
    return OptionError(problem, remedy, *options)


def _counts_rows(column: pd.Series) -> bool:
    """Whether a column rises as row numbers or timestamps do. Sorted ids repeat."""
    if column.dtype.kind not in "iuf" or not column.is_monotonic_increasing:
        return False
    return (len(column) > 3 and column.is_unique) or bool(column.min() >= _TIMESTAMPS)


def _could_be_times_or_codes(column: pd.Series) -> bool:
    """Whether numbers are as large as times, or count from 0 as relations may."""
    median = column.head(SAMPLE_ROWS).median()
    if is_whole(column):
        return bool(median >= _YEARS or (column == 0).any())
    return bool(median >= _TIMESTAMPS)


def _overlap(ends: list[pd.Series]) -> tuple[np.ndarray, int, float]:
    """Return the shared ids, the number of loops, and that number by chance."""
    ids, sources, targets = number_pairs(ends)
    leaving = np.bincount(sources, minlength=len(ids))
    arriving = np.bincount(targets, minlength=len(ids))
    by_chance = float(leaving @ arriving) / max(len(sources), 1)
    return ids[leaving * arriving > 0], int((sources == targets).sum()), by_chance


def _are_integers(ids: np.ndarray) -> bool:
    """Whether ids are integers, be they written as text or as floats."""
    is_integer = re.compile(r"-?\d+(\.0*)?").fullmatch
    return ids.dtype != object or all(is_integer(str(each)) for each in ids)


def _check_spelled_alike(sources: pd.Series, targets: pd.Series) -> None:
    """Raise if an id is text at one end and a number at the other.

    One code such as 85123A makes pandas read its whole column as text.
    """
    firsts = [*sources.head(1), *targets.head(1)]
    are_mixed = len({isinstance(cell, str) for cell in firsts}) > 1
    match = are_mixed and near_match(number_ids(sources)[0], number_ids(targets)[0])
    if match:
        raise OptionError(
            f"Of the ids {match} at the two ends, one is text and the other a number.",
            "Convert both with astype(str), or if they are different things, pass {}.",
            "types",
        )
