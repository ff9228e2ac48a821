"""Which column of a table of edges holds what: we are told, follow a standard, or ask.

Files, frames, arrays and estimators all go through `settle_roles`.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._utils.errors import Option, OptionError, in_python
from .._utils.storage import stored_as
from .names import (
    bare,
    check_order,
    id_space,
    in_order,
    is_id_name,
    may_name_two_types,
    named_ends,
    named_triple,
    position,
    standard_role,
    untyped,
)
from .spelling import respelled
from .values import as_ids, is_collection, number_column, number_pairs, with_type

ROLES = "source", "target", "weight", "time", "relation"
#: Years and seconds reach this, while most counts and ratings stay below.
_LARGE = 1000
#: No weight is as large as this, unless it is a time in seconds since 1970.
_HUGE = 10**7
#: So many rows with one number at both ends would not all be absent by chance.
_TELLING_LOOPS = 10
#: The sources of so few rows may well count up as row numbers do.
_FEW_ROWS = 10
#: How many rows of a table without a header are compared to find its ends.
SAMPLE_ROWS = 20_000
_IS_IT_A_MATRIX = (
    "Or is this a matrix, with ids at its top and side?",
    "Then index it by its first column, as pandas.read_csv(path, index_col=0) does, "
    "and pass that to Graph.from_biadjacency, or as the graph if it is square.",
)
_has_digit = re.compile(r"\d").search
_is_amount = re.compile("quantity|qty|count$|amount|rating|score").match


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

    def matched(self, table: pd.DataFrame) -> Self:
        """Return the roles in a later table. A column that it lacks is None."""
        names = list(table.columns)
        source, target = (_own_column(end, names) for end in (self.source, self.target))
        told: dict[str, Any] = {"weight": "weight", "time": None, "relation": False}
        if source is not None and target is not None:
            told |= {"source": source, "target": target}
        elif not isinstance(self.source, str):  # other columns than those counted
            names, source, target = [], None, None
        for role in ("weight", "time", "relation"):
            if (own := getattr(self, role)) is not None:
                # `Graph.edges` names each column for its role.
                present = (_own_column(name, names) for name in (own, role))
                told[role] = next((n for n in present if n is not None), told[role])
        if self.unweighted:
            told["weight"] = None
        found = settle_roles(table, types=self.types or False, **told)
        if source == found.target or target == found.source:
            found = replace(found, source=found.target, target=found.source)
        return replace(self, **{role: getattr(found, role) for role in ROLES})

    def columns(self, table: pd.DataFrame) -> list[pd.Series]:
        """Return the two columns of ids, with floats that are all whole as integers."""
        # pandas makes floats of integers with a gap, and NumPy of those beside weights.
        columns = table[self.source], table[self.target]
        return [c.astype(np.int64) if _are_exact_integers(c) else c for c in columns]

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


class Question(OptionError):
    """All that is open about a table's columns, its first rows, and an answer."""

    rows: list[list]
    #: The call, with {} for the options, and our best guess of those.
    call: str
    guess: dict[str, Any]

    def spelled(self, spell: Callable[[Option], str]) -> str:
        """Return the message, which in a shell ends with the options alone."""
        options = list(map(spell, self.guess.items()))
        start, _, end = self.call.rpartition("{}")
        call = start + ", ".join(options) + end
        rows = (", ".join(str(cell)[:30] for cell in row[:20]) for row in self.rows)
        lines = [
            super().spelled(spell),
            "The first rows are:",
            *(f"    {row}" for row in rows),
            "Check this guess, then copy it:",
            f"    {call if spell is in_python else ' '.join(options)}",
        ]
        return "\n".join(lines)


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


def settle_roles(
    table: pd.DataFrame,
    *,
    source: Hashable = "source",
    target: Hashable = "target",
    weight: Hashable = "weight",
    time: Hashable = None,
    relation: Hashable = None,
    types: Any = None,
    ask_weight: bool = False,
    sample: bool = False,
    call: str = "Graph.from_dataframe(frame, {})",
) -> Roles:
    """Return the roles of a table's columns, or raise one `Question` about them.

    Columns are given by name or position, and without a header are named 0, 1, 2...
    The defaults leave the choice to the standards; a `weight` of None or False is none.
    With `ask_weight`, as for files, no column of numbers is passed over unasked.
    A mere `sample` of the rows raises no question about types alone.
    """
    types = types if types is None or types is False else type_pair(types)
    given = dict(zip(ROLES, [source, target, weight, time, relation], strict=True))
    draft = _Draft(table, given, types, ask_weight)
    draft.settle_ends()
    draft.settle_weight()
    draft.settle_types(sample)
    if draft.questions:
        raise draft.question(call)
    return draft.roles()


class _Draft:
    """The columns chosen so far. Where one is a guess, `questions` says so."""

    def __init__(
        self, table: pd.DataFrame, given: dict[str, Any], types: Any, ask_weight: bool
    ) -> None:
        self.table, self.types, self.ask_weight = table, types, ask_weight
        self.unnamed = not any(isinstance(name, str) for name in table.columns)
        self.unweighted = given["weight"] is None or given["weight"] is False
        self.chosen = _told(table, given)
        self.told = set(self.chosen)
        self.questions: list[tuple] = []
        self.sides = False
        free = [name for name in table.columns if name not in self.chosen.values()]
        triple = named_triple(list(table.columns))
        if triple and triple[1] in free:
            free.remove(triple[1])
            if given["relation"] is None:
                self.chosen["relation"] = triple[1]
        self.weights = [name for name in free if standard_role(name) == "weight"]
        if "weight" in self.weights:
            self.weights = ["weight"]
        elif ask_weight and not self.weights:
            self.weights = [name for name in free if untyped(name) == "rating"]
        self.free = [
            name
            for name in free
            if name not in self.weights and not _is_row_number(table, name)
        ]

    @property
    def ends(self) -> list:
        return [self.chosen["source"], self.chosen["target"]]

    def settle_ends(self) -> None:
        """Choose the ends that the caller has not named."""
        missing = [role for role in ("source", "target") if role not in self.chosen]
        if len(missing) > len(self.free):
            raise ValueError(
                f"Edges need two columns of ids, but there is {list(self.table)}. In a "
                "Pipeline, pass the graph as graph= and node ids as X."
            )
        found = self._two_ends() if len(missing) == 2 else self._other_ends(missing)
        if len(found) != len(missing):
            found = self._likeliest_ends()[: len(missing)]
            self.questions.append(
                (
                    "Which two columns hold the ends of an edge?",
                    "Name them with {} and {}, by name or position from 0.",
                    *("source", "target"),
                )
            )
        self.chosen |= zip(missing, found, strict=True)
        self.free = [name for name in self.free if name not in found]

    def _two_ends(self) -> list:
        free, triple = self.free, named_triple(list(self.table.columns))
        if found := named_ends(free, self.types):
            return found
        if triple and {triple[0], triple[2]} <= set(free):
            return triple[::2]
        if all(standard_role(name) == "time" for name in free[2:]):
            return in_order(free[0], free[1], self.types)
        # With a fourth column the order is no convention, unless we know the types.
        if (
            self.unnamed
            and len(free) == 3
            and (self.types is not None or not self.told)
        ):
            three = self.table[free].head(SAMPLE_ROWS)
            return free[:2] if _begin_with_ends(three, bool(self.types)) else []
        return []

    def _other_ends(self, missing: list[str]) -> list:
        named = [name for name in self.free if standard_role(name) in missing]
        return (named or self.free) if missing else []

    def _likeliest_ends(self) -> list:
        """Guess, for a question only."""
        ids = [n for n in self.free if is_id_name(str(n))]
        ids = ids if len(ids) > 1 else self.free
        plain = [
            n for n in ids if not _is_amount(untyped(n)) and standard_role(n) != "time"
        ]
        names = (plain if len(plain) > 1 else ids)[:3]
        return names if len(names) < 3 else _likeliest_pair(self.table[names])

    def settle_weight(self) -> None:
        """Choose a column by its name, or the third of three that have no names."""
        if self.unweighted or "weight" in self.chosen:
            return
        table, named, place = self.table, self.weights, self.table.columns.get_loc
        numbers = [name for name in self.free if _may_be_weights(table, name)]
        # Whoever names the ends of a frame would name its weights too.
        third = self.unnamed and len(self.free) == 1 and "source" not in self.told
        if third and any(map(_has_digit, _distinct(table[self.free[0]].head(10)))):
            offers = self.free  # even as text, such as 5kg
        else:
            offers = named or (numbers if third or self.ask_weight else [])
        if not offers:
            return
        times = [name for name in numbers if _may_be_times(table[name])]
        # A rating of 0 is a rating, while a weight of 0 is no edge.
        sure = standard_role(offers[0]) or (named and _least(table[offers[0]]) > 0)
        # Before the ends stand row numbers or times, and between them a relation.
        early = self.unnamed and place(offers[-1]) < max(map(place, self.ends))
        if len(offers) == 1 and (sure or (third and numbers and not (times or early))):
            self.chosen["weight"] = offers[0]
            return
        offers.sort(key=lambda name: (name in times, not _is_amount(untyped(name))))
        best = offers[0]
        what = "a weight or a time" if best in times else "the weight"
        likely = best not in times and not early and _least(table[best]) >= 0
        self.chosen["weight"] = best if likely else False
        if self.unnamed and times:
            self.chosen.setdefault("time", times[0])
        self.questions.append(
            (
                f"Is column {best!r} {what}?",
                "Pass {} or another column, or {} for no weights, and {} for times.",
                *(("weight", best), ("weight", False), "time"),
            )
        )

    def settle_types(self, sample: bool) -> None:
        """Ask if one number may mean two things, and notice two separate sides."""
        ends = self.ends
        columns = [self.table[name] for name in ends]
        if self.types is None and all(spaces := tuple(map(id_space, ends))):
            self.types = spaces if spaces[0] != spaces[1] else False
        if self.types:
            check_order(ends, self.types)
        if self.types is not None or (sample and not self.questions):
            return
        if self.questions:  # the columns may be guesses, with cells that are no ids
            columns = [each.head(10_000).astype(str).fillna("") for each in columns]
        elif not self.unnamed:
            _check_spelled_alike(columns)
        # Unnamed columns are of one type, but any question about them covers that too.
        named = may_name_two_types(*ends)
        if not (named or (self.unnamed and self.questions)):
            return
        shared, loops, loops_by_chance = _overlap(columns)
        self.sides = named and not len(shared)
        numbered = len(shared) > 0 and _are_integers(shared)
        if self.questions and not len(shared):  # later rows may share some
            numbered = all(each.str.fullmatch(r"\d+(\.0)?").any() for each in columns)
        if (numbered and (loops or loops_by_chance < _TELLING_LOOPS)) or not named:
            names = tuple(ends) if named else ("user", "item")
            alike = not named and len(shared) and not (numbered and loops)
            self.types = False if alike else names
            self.questions.append(
                (
                    f"Do columns {ends[0]!r} and {ends[1]!r} hold different things?",
                    "If so, as users and items are, pass {}. If an id means the same "
                    "node in both, pass {}.",
                    *(("types", names), ("types", False)),
                )
            )

    def question(self, call: str) -> Question:
        if not self.told and _may_be_matrix(self.table):
            self.questions.append(_IS_IT_A_MATRIX)
        rows = self.table.head(3).astype(object).to_numpy().tolist()
        question = Question(
            "",
            "\n".join(f"{_escaped(q)} {remedy}" for q, remedy, *_ in self.questions),
            *(option for _, _, *options in self.questions for option in options),
        )
        question.rows = rows if self.unnamed else [list(self.table.columns), *rows]
        guess = self.chosen | ({"weight": False} if self.unweighted else {})
        guess |= {} if self.types is None else {"types": self.types}
        question.guess = {k: guess[k] for k in (*ROLES, "types") if k in guess}
        question.call = call
        return question

    def roles(self) -> Roles:
        types = self.ends if self.sides else self.types or (None, None)
        return Roles(
            **self.chosen,
            source_type=types[0],
            target_type=types[1],
            paired=not self.sides,
            unweighted=self.unweighted,
        )


def _told(table: pd.DataFrame, given: dict[str, Any]) -> dict[str, Hashable]:
    """Return the columns that the caller names, by role."""
    names, told = list(table.columns), {}
    # Defaults are left to the standards: a lone "source" may say where data came from.
    unset = {"weight"} if given["weight"] == "weight" else set()
    for end, other in [("source", "target"), ("target", "source")]:
        if given[end] == end and (given[other] == other or end not in names):
            unset.add(end)
    for role, name in given.items():
        if name is None or name is False or role in unset:
            continue
        if isinstance(name, str):
            name = name if (at := position(name, names)) is None else names[at]
        elif name not in names and name in range(len(names)):
            name = names[name]
        if name not in names:
            raise ValueError(
                f"The table of edges has no column {name!r} for the {role}, only "
                f"{names[:20]}."
            )
        told[role] = name
    if len(set(told.values())) < len(told):
        raise ValueError(f"{', '.join(told)} must be different columns.")
    return told


def _own_column(name: Hashable, names: list) -> Hashable:
    """Return the column of this name, be it in another case or spacing, or None."""
    if name in names or not isinstance(name, str):
        return name if name in names else None
    alike = [other for other in names if bare(other) == bare(name)]
    return alike[0] if len(alike) == 1 else None


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _distinct(column: pd.Series) -> set[str]:
    """Return the values as text, in which 5, 5.0 and "5" agree."""
    return {str(value).removesuffix(".0") for value in column.dropna().tolist()}


def _is_whole(column: pd.Series) -> bool:
    kind = column.dtype.kind
    return kind in "iu" or (kind == "f" and not (column % 1 > 0).any())


def _are_exact_integers(column: pd.Series) -> bool:
    if column.dtype.kind != "f" or column.hasnans:
        return False
    return _is_whole(column) and bool((column.abs() < 2**53).all())


def _are_integers(ids: np.ndarray) -> bool:
    """Whether ids are integers, be they written as text or as floats."""
    whole = re.compile(r"-?\d+(\.0*)?").fullmatch
    return ids.dtype != object or all(map(whole, map(str, ids)))


def _least(column: pd.Series) -> float:
    return column.min() if column.dtype.kind in "iuf" else -np.inf


def _is_row_number(table: pd.DataFrame, name: Hashable) -> bool:
    """Whether a column is the index that pandas or R write, or an empty margin."""
    if table.shape[1] < 3 or not len(table):
        return False
    if not isinstance(name, str):
        margin = table.iloc[:, : table.columns.get_loc(name) + 1]
        return all(column.isna().all() for _, column in margin.items())
    is_row = standard_role(name) == "row"
    return is_row and (_is_whole(table[name]) or bool(table[name].isna().all()))


def _may_be_weights(table: pd.DataFrame, name: Hashable) -> bool:
    other = standard_role(name) == "time" or is_id_name(str(name))
    return table[name].dtype.kind in "iuf" and not other


def _may_be_times(column: pd.Series) -> bool:
    if not _is_whole(column):
        return column.median() >= _HUGE
    from_zero = column.min() == 0 < column.max() and column.is_monotonic_increasing
    return column.median() >= _LARGE or from_zero


def _may_be_matrix(table: pd.DataFrame) -> bool:
    kinds = [dtype.kind for dtype in table.dtypes.iloc[1:]]
    numbers = len(kinds) > 1 and set(kinds) <= set("iuf")
    return numbers and not table.iloc[:, 0].astype(str).duplicated().any()


def _likeness(one: set, other: set) -> float:
    return len(one & other) / max(len(one | other), 1)


def _likeliest_pair(three: pd.DataFrame) -> list:
    """Return the first two of three columns, unless another pair shares more ids."""
    columns = [column.head(SAMPLE_ROWS) for _, column in three.items()]
    first, second, third = map(_distinct, columns)
    # Small weights look like ids, so numbers need a reason: the first column rises as
    # row numbers and times do, or the second has as few values as relations have.
    words = columns[2].dtype.kind not in "iuf"
    few = 2 * len(second) < min(len(first), len(third))
    rises = columns[0].dtype.kind in "iuf" and columns[0].is_monotonic_increasing
    counts = rises and (len(first) > max(len(three) / 2, 3) or columns[0].min() > _HUGE)
    # Sorted sources rise too, but they repeat.
    doubt = 0 if words or counts else 0.5 if rises and len(first) > 3 else 1
    likeness = {
        (0, 1): _likeness(first, second),
        (1, 2): _likeness(second, third) - doubt,
        (0, 2): _likeness(first, third) * (words or few),
    }
    return [list(three)[at] for at in max(likeness, key=likeness.__getitem__)]


def _begin_with_ends(three: pd.DataFrame, typed: bool) -> bool:
    """Whether the first two of three unnamed columns are the ends of the edges."""
    columns = [column for _, column in three.items()]
    first, second, third = map(_distinct, columns)
    kinds = [column.dtype.kind for column in columns]
    if kinds[2] not in "iuf":
        return bool(first & second) and third.isdisjoint(first | second)
    if kinds[2] == "f" and (kinds[0] != "f" or not _is_whole(columns[2])):
        return kinds[0] != "f" or _is_whole(columns[0])  # the third holds no ids
    if kinds[0] in "iu" and len(three) > _FEW_ROWS:
        counts_rows = columns[0].is_monotonic_increasing and columns[0].is_unique
        if counts_rows and _likeness(first, second) < 0.5:  # unlike a chain's ids
            return False
    return (typed or bool(first & second)) and _likeliest_pair(three) == [*three][:2]


def _overlap(columns: list[pd.Series]) -> tuple[np.ndarray, int, float]:
    """Return the ids in both columns, and the rows with one id twice, and by chance."""
    ids, sources, targets = number_pairs(columns)
    leaving, arriving = (np.bincount(e, minlength=len(ids)) for e in (sources, targets))
    by_chance = float(leaving @ arriving) / max(len(sources), 1)
    return ids[leaving * arriving > 0], int((sources == targets).sum()), by_chance


def _check_spelled_alike(columns: Sequence[pd.Series]) -> None:
    """One code such as 85123A makes pandas read its whole column as text."""
    if len({isinstance(cell, str) for each in columns for cell in each.iloc[:1]}) < 2:
        return
    names = tuple(each.name for each in columns)
    sources, targets = (number_column(each)[0].tolist() for each in columns)
    for source, target in respelled(sources, targets):
        raise OptionError(
            f"The column {names[0]!r} has the id {source!r}, and {names[1]!r} has "
            f"{target!r}: one is text and the other a number.",
            "If that is one node, convert both columns with astype(str). If they "
            "are different things, such as users and items, pass {}.",
            ("types", names),
        )
