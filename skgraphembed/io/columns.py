"""Which columns of an edge list hold the source, the target and the weight."""

from typing import NamedTuple

from .cells import is_number
from .header import Column, Header, column, position, role
from .table import Table


class Columns(NamedTuple):
    """Positions from 0."""

    source: int
    target: int
    weight: int | None


class ColumnChooser:
    """Completes the user's choice of columns, or asks where it cannot be sure."""

    def __init__(self, table: Table, header: Header) -> None:
        self.table, self.header = table, header
        self.roles = dict(enumerate(map(role, header.names or [])))
        self.free = [at for at in range(header.width) if self._values(at)]

    def choose(
        self, source: Column | None, target: Column | None, weight: Column | None
    ) -> Columns:
        """Return the columns. A `weight` of False means none."""
        wanted = {"source": source, "target": target, "weight": weight}
        if weight is False:
            del wanted["weight"]
        chosen = {k: self._given(k, v) for k, v in wanted.items() if v is not None}
        if len(set(chosen.values())) < len(chosen):
            raise ValueError("source, target and weight must be different columns.")
        # Without a "target" beside it, a column "source" may tell where data came from.
        known = {*chosen, *self.roles.values()}
        pair = len([at for at in self.free if self.roles.get(at) != "weight"]) == 2
        trusted = pair or {"source", "target"} <= known
        for name in [
            n for n in wanted if n not in chosen and (trusted or n == "weight")
        ]:
            usual = [at for at, its in self.roles.items() if its == name]
            usual = [at for at in usual if at not in chosen.values()]
            if len(usual) > 1:
                raise self._ask(f"which column is the {name}? Name it with {name}=.")
            if usual:
                chosen[name] = usual[0]
        self.free = [at for at in self.free if at not in chosen.values()]
        if missing := [end for end in ("source", "target") if end not in chosen]:
            ends = self._ends(len(missing), weight_given=weight is not None)
            chosen |= zip(missing, ends, strict=True)
            self.free = [at for at in self.free if at not in ends]
        if weight is None and "weight" not in chosen:
            both_named = source is not None and target is not None
            return Columns(**chosen, weight=self._weight(both_named))
        return Columns(chosen["source"], chosen["target"], chosen.get("weight"))

    def _given(self, option: str, name: Column) -> int:
        names = self.header.names or []
        at = position(name, names) if isinstance(name, str) else int(name)
        if at is None or at >= self.header.width:
            raise self._ask(f"there is no column {name!r} for the {option}.")
        return at

    def _ends(self, n_wanted: int, weight_given: bool) -> list[int]:
        """Take the first columns, unless others could hold the ids as well."""
        free = [at for at in self.free if self.roles.get(at) != "weight"]
        plain = [at for at in free if self.roles.get(at) != "other"]
        free = plain if len(plain) >= n_wanted else free
        ends, others = free[:n_wanted], free[n_wanted:]
        answered = weight_given and not self.header.names
        if len(ends) == n_wanted and (
            not others or answered or self._stand_out(ends, others)
        ):
            return ends
        raise self._ask(
            "which two columns hold the ends of an edge? Name them with source= and "
            "target=, or the separator with sep=."
        )

    def _stand_out(self, ends: list[int], others: list[int]) -> bool:
        """Whether the other columns are numbers, or text unrelated to shared ids."""
        first, last = set(self._values(ends[0])), set(self._values(ends[-1]))
        fractions = self._numeric(ends[0]) and any("." in value for value in first)
        if fractions or self.roles.get(ends[0]) == "id":
            return False  # the first column may weigh or count the rows
        return all(
            first & last and (first | last).isdisjoint(self._values(at))
            for at in others
            if not self._numeric(at)
        )

    def _weight(self, ends_named: bool) -> int | None:
        """Find the weight when no column is called so."""
        idle = ("id", "other", "weight")
        free = [at for at in self.free if self.roles.get(at) not in idle]
        if not (numeric := list(filter(self._numeric, free))):
            return None
        if not self.header.names and len(free) == 1 and not ends_named:
            return free[0]
        name = dict(enumerate(self.header.names or [])).get(numeric[0], numeric[0])
        raise self._ask(
            f"is column {name!r} the weight? Pass weight={name!r} or another column "
            "if so, or weight=False for none."
        )

    def _values(self, at: int) -> list[str]:
        return list(filter(None, column(self.header.edges, at)))

    def _numeric(self, at: int) -> bool:
        """Whether half of a column is numbers: one bad weight must not hide it."""
        values = self._values(at)
        return 2 * len(list(filter(is_number, values))) >= len(values)

    def _ask(self, question: str) -> ValueError:
        names = self.header.names
        known = f"are {names[:20]}" if names else "are counted from 0"
        return self.table.error(
            self.header.edges[0].line, f"{question} The columns {known}."
        )
