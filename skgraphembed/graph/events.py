"""A graph's edges one by one, with their times and relations, by row number."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .ids import NodeIndex, type_codes
from .matrix import both_ways, from_entries, pair_keys
from .times import as_times
from .values import is_collection, number_ids

_ARRAYS = "sources", "targets", "weights", "times", "relations"
#: The only relation of a graph that has neither relations nor types.
UNNAMED = "edge"


@dataclass(frozen=True, eq=False)
class Events:
    """Read-only arrays with an entry for each row of a table of edges.

    An undirected edge is listed once, and weights are positive. `times` are as from
    `as_times`; they are NaN or NaT only for edges that came from a graph without times.
    `relations` are places in `relation_names`.
    """

    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    times: np.ndarray | None = None
    relations: np.ndarray | None = None
    relation_names: tuple = ()
    zone: tzinfo | None = None

    def __post_init__(self) -> None:
        for array in self._arrays().values():
            array.flags.writeable = False

    @classmethod
    def checked(
        cls,
        sources: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        time: Any,
        relation: Any,
    ) -> Self:
        """Hold edges with the user's times and relations; one name stands for all."""
        parts: dict[str, Any] = {}
        if time is not None:
            if not is_collection(time):
                raise ValueError(
                    f"time must hold a time for each edge, got {time!r}. To name a "
                    "column use Graph.from_dataframe."
                )
            parts["times"], parts["zone"] = as_times(time)
        if relation is not None:
            parts["relations"], parts["relation_names"] = _numbered(relation, sources)
        for name in parts.keys() & _ARRAYS:
            if len(parts[name]) != len(sources):
                raise ValueError(
                    f"Got {len(parts[name])} {name} for {len(sources)} edges."
                )
        events = cls(sources.view(), targets.view(), weights.copy(), **parts)
        return events if len(events) and weights.all() else events.take(weights > 0)

    @classmethod
    def of_matrix(cls, matrix: sparse.csr_array, directed: bool) -> Self:
        """List the edges of an adjacency matrix."""
        entries = matrix.tocoo() if directed else sparse.triu(matrix)
        return cls(entries.row, entries.col, entries.data)

    @classmethod
    def concatenate(
        cls, parts: Sequence[Self], index: NodeIndex, directed: bool
    ) -> Self:
        """Put the events of several graphs on the same nodes one after another."""
        whole: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in _ARRAYS[:3]
        }
        if any(part.times is not None for part in parts):
            whole["times"] = _concatenated_times(parts)
            whole["zone"] = next((part.zone for part in parts if part.zone), None)
        if any(part.relations is not None for part in parts):
            named = [part.with_relations(index, directed) for part in parts]
            names = tuple(dict.fromkeys(n for p in named for n in p.relation_names))
            codes = [type_codes(p.relation_names, names)[p.relations] for p in named]
            whole |= {"relations": np.concatenate(codes), "relation_names": names}
        return cls(**whole)

    def __len__(self) -> int:
        return len(self.sources)

    def _arrays(self) -> dict[str, np.ndarray]:
        arrays = ((name, getattr(self, name)) for name in _ARRAYS)
        return {name: array for name, array in arrays if array is not None}

    def take(self, rows: np.ndarray) -> Self:
        """Return these events, by number or mask, and the relations that remain."""
        parts: dict[str, Any] = {k: array[rows] for k, array in self._arrays().items()}
        if self.relations is not None:
            used = np.unique(parts["relations"])
            names = tuple(self.relation_names[code] for code in used)
            codes = type_codes(self.relation_names, names)[parts["relations"]]
            parts |= {"relations": codes, "relation_names": names}
        return replace(self, **parts)

    def moved(self, new_rows: np.ndarray) -> Self:
        """Return the events with node i at ``new_rows[i]``, or dropped for -1."""
        sources, targets = new_rows[self.sources], new_rows[self.targets]
        events = replace(self, sources=sources, targets=targets)
        kept = (sources >= 0) & (targets >= 0)
        return events if kept.all() else events.take(kept)

    def as_arcs(self) -> Self:
        """Turn each undirected edge into two arcs, and a self-loop into one."""
        back = np.flatnonzero(self.sources != self.targets)
        return replace(
            self.take(np.append(np.arange(len(self)), back)),
            sources=np.append(self.sources, self.targets[back]),
            targets=np.append(self.targets, self.sources[back]),
        )

    def with_relations(self, index: NodeIndex, directed: bool) -> Self:
        """Give events without relations one for each pair of types that they link."""
        if self.relations is not None:
            return self
        if index.codes is None:
            codes = np.broadcast_to(np.int16(0), len(self))
            names: tuple = (UNNAMED,) if len(self) else ()
            return replace(self, relations=codes, relation_names=names)
        types, sides = index.type_names, index.codes
        pairs = pair_keys(
            sides[self.sources], sides[self.targets], len(types), directed
        )
        codes, pairs = pd.factorize(pairs, sort=True)
        names = tuple(
            f"{types[p // len(types)]}-{types[p % len(types)]}" for p in pairs
        )
        codes = type_codes(names, names)[codes]
        return replace(self, relations=codes, relation_names=names)

    def edge_numbers(self, n_nodes: int, directed: bool) -> np.ndarray:
        """Number the distinct combinations of pair, time and relation."""
        keys = pair_keys(self.sources, self.targets, n_nodes, directed)
        numbers = pd.factorize(keys)[0]
        for column in (self.times, self.relations):
            if column is not None:
                codes, distinct = pd.factorize(column, use_na_sentinel=False)
                numbers = pd.factorize(numbers * len(distinct) + codes)[0]
        return numbers

    def adjacency(self, n_nodes: int, directed: bool) -> sparse.csr_array:
        """Return the canonical matrix in which these events add up."""
        shape = n_nodes, n_nodes
        matrix = from_entries(self.sources, self.targets, self.weights, shape)
        return matrix if directed else both_ways(matrix)

    def reweighted(
        self, matrix: sparse.csr_array, index: NodeIndex, directed: bool
    ) -> Self:
        """Return events that add up to `matrix`. A pair's events keep their shares."""
        edges = self.of_matrix(matrix, directed)
        own, theirs = (
            pair_keys(each.sources, each.targets, len(index), directed)
            for each in (self, edges)
        )
        places = pd.Index(theirs).get_indexer(own)
        kept, places = self.take(places >= 0), places[places >= 0]
        totals = np.bincount(places, kept.weights, len(edges))
        scales = edges.weights[places] / totals[places]
        parts = [replace(kept, weights=kept.weights * scales), edges.take(totals == 0)]
        return self.concatenate(parts, index, directed)

    def numeric_times(self) -> np.ndarray:
        """Return times as floats, dates in seconds. Undated edges count as earliest."""
        if (times := self.times) is None:
            raise ValueError("This graph has no times. Build it with time=.")
        if times.dtype.kind == "M":
            times = (times - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        undated = np.isnan(times)
        earliest = 0 if undated.all() else np.nanmin(times)
        return np.where(undated, earliest, times).astype(float, copy=False)


def _numbered(relation: Any, sources: np.ndarray) -> tuple[np.ndarray, tuple]:
    if not is_collection(relation):
        return np.zeros(len(sources), np.int16), (relation,)
    try:
        distinct, numbers = number_ids(relation)
    except ValueError:
        raise ValueError(
            "A relation is missing. Fill it in or drop those rows."
        ) from None
    names: tuple[Hashable, ...] = tuple(distinct.tolist())
    return type_codes(names, names)[numbers], names


def _concatenated_times(parts: Sequence[Events]) -> np.ndarray:
    dated: list[Any] = [part for part in parts if part.times is not None]
    dated = [part for part in dated if len(part)] or dated[:1]
    forms = {(part.times.dtype.kind == "M", bool(part.zone)) for part in dated}
    if len(forms) > 1:
        raise ValueError(
            "These edges cannot be put in one order: their times must all be numbers, "
            "all dates with a time zone, or all dates without one."
        )
    missing = np.datetime64("NaT", "us") if forms.pop()[0] else np.nan
    return np.concatenate(
        [
            np.full(len(part), missing) if part.times is None else part.times
            for part in parts
            if len(part) or part is dated[0]
        ]
    )
