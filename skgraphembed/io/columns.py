"""Which columns of an edge list hold the source, the target and the weight."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..graph.names import bare, is_id_name, is_named_as, named_as_types
from .cells import is_number
from .header import Column, Header, are_twins, position, role
from .table import Table, column

_is_event = re.compile("(order|invoice|receipt|transaction|payment)", re.I).match
_is_amount = re.compile(r"quantity|qty|count$|amount|rating|score", re.I).match
_WHICH_ENDS = (
    "which two columns hold the ends of an edge?",
    "Name them with {} and {}, by name or position from 0, or the separator with {}.",
    *("source", "target", "sep"),
)


class Columns:
    """Completes the user's choice of columns, or asks where it cannot be sure.

    `ends` and `weight` are positions from 0. `third` is the weight, or else a column
    that could speak against ends that were taken by position.
    """

    def __init__(self, table: Table, header: Header, types: Any, **wanted: Any) -> None:
        if not header.edges:
            raise ValueError(f"{table.name} holds no edges.")
        self.table, self.header, self.names = table, header, header.names
        self.types = types or ()
        self.values = [column(header.edges, at) for at in range(header.width)]
        self.roles = dict(enumerate(map(role, self.names)))
        self.free = [at for at, values in enumerate(self.values) if values]
        if unweighted := wanted["weight"] is False:
            del wanted["weight"]
        chosen = self._by_name(wanted)
        self.weight, self.by_position = chosen.get("weight"), False
        missing = [end for end in ("source", "target") if end not in chosen]
        found = self._named_pair() if len(missing) == 2 else []
        chosen |= zip(missing, found or self._first(len(missing)), strict=True)
        self.ends = [chosen["source"], chosen["target"]]
        idle = "id", "other", "weight"
        rest = [at for at in self.free if self.roles.get(at) not in idle]
        rest = [at for at in rest if at not in self.ends]
        numbers = list(filter(self._numeric, rest))
        for at in rest if self.weight is None and not unweighted else ():
            if re.search(r"weight\W*[:=]", self.values[at][0]):
                raise self._ask_for_weight(at, "the weight, though not a plain number")
        self.weight_unnamed = bool(numbers) and self.weight is None and not unweighted
        if self.weight_unnamed:
            alone = len(rest) == 1 and not self.names
            rating = [bare(self.name(at)) for at in numbers] == ["rating"]
            if not (missing and (alone or rating)):
                amounts = [at for at in numbers if _is_amount(self.name(at))]
                raise self._ask_for_weight([*amounts, *numbers][0], "the weight")
            self.weight = numbers[0]
        doubted = self.weight is None and self.by_position and numbers
        self.third = numbers[0] if doubted else self.weight

    def name(self, at: Any) -> str:
        """Return a column's name, or an empty one."""
        return self.names[at] if at in self.roles else ""

    def called(self, name: str) -> list[int]:
        """Return the other columns that have this name."""
        found = (at for at in self.roles if bare(self.names[at]) == name)
        return [at for at in found if at not in (*self.ends, self.third)]

    def hold(self, cells: list[str]) -> bool:
        """Whether these cells could be a row of the table."""
        weight = [] if self.weight is None else [self.weight]
        whole = max(self.ends + weight) < len(cells) <= self.header.width
        return whole and all(is_number(cells[at]) for at in weight)

    def confirm(self, frame: pd.DataFrame) -> None:
        """Ask if the whole table speaks against a choice by position."""
        if self.third is None or frame[self.third].dtype.kind not in "iuf":
            return
        values = frame[self.third].to_numpy()
        if self.weight_unnamed:
            sample = values[:: len(values) // 1000 + 1]
            if np.isin(sample, range(1800, 2101)).all() or np.median(sample) >= 1e7:
                raise self._ask_for_weight(self.third, "a weight or a time")
            if self.names and not values.all():
                raise self._ask_for_weight(self.third, "a weight, with 0 for no edge")
        if self.by_position and (self.weight_unnamed or self.weight is None):
            three = (np.asarray(frame[at].unique()) for at in (*self.ends, self.third))
            if _third_holds_ids(*three, n_rows=len(frame)):
                raise self._ask(*_WHICH_ENDS)

    def _by_name(self, wanted: dict[str, Column | None]) -> dict[str, int]:
        """Take the columns that the user gave, and then those with usual names."""
        chosen: dict[str, int] = {}
        for option, name in wanted.items():
            at = position(name, self.names) if isinstance(name, str) else name
            if name is not None and (at is None or at >= self.header.width):
                raise self._ask(f"there is no column {name!r} for the {option}.")
            if at in chosen.values():
                raise ValueError("source, target and weight must be different columns.")
            if at is not None:
                chosen[option] = int(at)
        # Without a "target" beside it, a column "source" may tell where data came from.
        pair = len([at for at in self.free if self.roles.get(at) != "weight"]) == 2
        usual = pair or {"source", "target"} <= {*chosen, *self.roles.values()}
        for option in [
            n for n in wanted if n not in chosen and (usual or n == "weight")
        ]:
            for at, its in self.roles.items():
                if its == option and at not in chosen.values():
                    if option in chosen:
                        raise self._ask(f"which is the {option}?", "Pass {}.", option)
                    chosen[option] = at
        self.free = [at for at in self.free if at not in chosen.values()]
        return chosen

    def _named_pair(self) -> list[int]:
        """Find columns named as the types, as a triple's ends, or node1 and node2."""
        names = {self.name(at): at for at in self.free if self.name(at)}
        triple = len(names) > 2  # alone, an arc's tail may come before its head
        for kinds in [self.types, ("head", "tail") * triple]:
            if found := named_as_types(list(names), kinds):
                return [names[name] for name in found]
        first = next(iter(names), "")
        twins = [at for name, at in names.items() if are_twins(bare(first), bare(name))]
        return [names[first], *twins] if twins else []

    def _first(self, n_wanted: int) -> list[int]:
        """Take the first columns, unless something speaks against them."""
        free = [at for at in self.free if self.roles.get(at) != "weight"]
        plain = [at for at in free if self.roles.get(at) != "other"]
        free = plain if len(plain) >= n_wanted else free
        ends, others = free[:n_wanted], free[n_wanted:]
        if len(ends) < n_wanted or (
            ends and others and not self._stand_out(ends, others)
        ):
            raise self._ask(*_WHICH_ENDS)
        self.by_position = n_wanted == 2
        return ends

    def _stand_out(self, ends: list[int], others: list[int]) -> bool:
        """Whether the ends are alike, and the rest numbers or text that is no id."""
        first, last = (set(self.values[at]) for at in (ends[0], ends[-1]))
        fractions = any(re.fullmatch(r"-?\d*\.\d*[1-9]\d*", value) for value in first)
        if (fractions and self._numeric(ends[0])) or self.roles.get(ends[0]) == "id":
            return False  # the first column may weigh or count the rows
        # As in Order,Customer,Product,Quantity, a later number may be an id.
        rivals = [at for at in others if self._numeric(at) and not self.roles.get(at)]
        spare = len(rivals) > (self.weight is None)  # more than a weight explains
        if (spare and _is_event(self.name(ends[0]))) or any(
            is_id_name(name) or any(is_named_as(name, kind) for kind in self.types)
            for name in map(self.name, rivals)
        ):
            return False
        digits = [all(map(str.isdigit, ids)) for ids in (first, last)]
        if digits[0] != digits[1] and not first & last and not self.names:
            return False
        return all(
            first & last and (first | last).isdisjoint(self.values[at])
            for at in others
            if not self._numeric(at)
        )

    def _numeric(self, at: int) -> bool:
        """Whether half of a column is quantities: one bad weight must not hide it."""
        values = self.values[at]
        numbers = [v for v in values if is_number(v) and not re.fullmatch(r"0\d+", v)]
        return 2 * len(numbers) >= len(values)

    def _ask_for_weight(self, at: Any, what: str) -> ValueError:
        name = self.name(at) or at
        remedy = "Pass {} or another column to use it, or {} for no weights."
        options = ("weight", name), ("weight", False)
        return self._ask(f"is column {name!r} {what}?", remedy, *options)

    def _ask(self, *question: Any) -> ValueError:
        return self.table.ask(self.header.edges[0].line, *question)


def _third_holds_ids(*distinct: np.ndarray, n_rows: int) -> bool:
    """Whether the last of three columns looks like an end, by the values in each."""
    first, second, third = distinct
    if (third % 1).any():
        return False
    # Row numbers or times never repeat, and the two ends after them share their ids.
    if len(first) == n_rows >= 20:
        shared = pd.Index(third).isin(second).sum()
        if 2 * shared > max(len(second), len(third), 10):
            return True
    # In numbered triples, the few relations stand between the many entities.
    if len(second) >= len(first) or len(second) > len(third):
        return False
    many = min(len(first), len(third)) > 2 * len(second)
    numbered = first.dtype == second.dtype == np.int64
    return (many and pd.Index(third).isin(first).mean() > 0.5) or (
        numbered and second.max() < min(first.min(), third.min())
    )
