"""A list of edges between row numbers, with their weights, times and relations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.pairs import pair_keys
from .._utils.storage import stored_as
from .ids import NodeIndex, type_codes
from .matrix import as_weights, both_ways, tidy
from .times import Times, concatenate_times, read_times
from .values import as_objects, is_collection, number_ids

_ARRAYS = "sources", "targets", "weights", "times", "relations", "labels"
#: The only relation of a graph that has neither relations nor types.
UNNAMED = "edge"


@stored_as("events")
@dataclass(frozen=True, eq=False)
class Events:
    """Read-only arrays with an entry for each row of a table of edges.

    A graph lists an undirected edge once, and its weights are positive. `times`, `zone`
    and `reading` are as in `Times`; a time is NaN or NaT only if the edge came from a
    graph without times. `relations` are places in `relation_names`.
    """

    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    times: np.ndarray | None = None
    relations: np.ndarray | None = None
    relation_names: tuple = ()
    zone: str | None = None
    reading: str | None = None
    labels: np.ndarray | None = None

    def __post_init__(self) -> None:
        for array in self._arrays().values():
            array.flags.writeable = False

    @classmethod
    def checked(
        cls,
        sources: np.ndarray,
        targets: np.ndarray,
        weights: Any = None,
        time: Any = None,
        relation: Any = None,
        labels: Any = None,
        reading: str | None = None,
    ) -> Self:
        """Check and copy the user's columns, and leave out the rows of weight 0."""
        n_edges = len(sources)
        columns: dict[str, Any] = {"weights": np.broadcast_to(1.0, n_edges)}
        if weights is not None:
            columns["weights"] = as_weights(weights).copy()
        if time is not None:
            columns |= _time_fields(read_times(time, reading))
        if relation is not None:
            columns |= _relation_fields(relation, n_edges)
        if labels is not None:
            columns["labels"] = as_objects(labels)

        events = cls(sources.view(), targets.view(), **columns)
        for name, array in events._arrays().items():
            if array.shape != (n_edges,):
                raise ValueError(f"Got {array.size} {name} for {n_edges} edges.")
        if n_edges and events.weights.all():
            return events
        return events.take(events.weights > 0)

    @classmethod
    def of_matrix(cls, matrix: sparse.csr_array, directed: bool) -> Self:
        """List the edges of an adjacency matrix."""
        entries = matrix.tocoo() if directed else sparse.triu(matrix)
        return cls(entries.row, entries.col, entries.data)

    @classmethod
    def concatenate(
        cls,
        parts: Sequence[Self],
        index: NodeIndex | None = None,
        directed: bool = True,
    ) -> Self:
        """Put lists of edges between the same nodes after one another.

        If only some have relations, the others get theirs as in `with_relations`.
        """
        columns: dict[str, Any] = {}
        for name in ("sources", "targets", "weights", "labels"):
            arrays = [getattr(part, name) for part in parts]
            if all(array is not None for array in arrays):
                columns[name] = np.concatenate(arrays)
        if any(part.times is not None for part in parts):
            columns |= _time_fields(_concatenated_times(parts))
        if any(part.relations is not None for part in parts):
            named = [part.with_relations(index, directed) for part in parts]
            every_name = (name for part in named for name in part.relation_names)
            names = tuple(dict.fromkeys(every_name))
            codes = [type_codes(x.relation_names, names)[x.relations] for x in named]
            columns |= {"relations": np.concatenate(codes), "relation_names": names}
        return cls(**columns)

    def __len__(self) -> int:
        return len(self.sources)

    def _arrays(self) -> dict[str, np.ndarray]:
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        return {name: array for name, array in arrays.items() if array is not None}

    @property
    def dated(self) -> Times:
        """The times with their zone and reading. Without any it is an error."""
        if self.times is None:
            raise ValueError("This graph has no times. Build it with time=.")
        return Times(self.times, self.zone, self.reading)

    def numeric_times(self) -> np.ndarray:
        """Return times as floats, dates in seconds. Undated edges count as earliest."""
        times = self.dated.values
        if times.dtype.kind == "M":
            times = (times - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        undated = np.isnan(times)
        earliest = 0 if undated.all() else np.nanmin(times)
        return np.where(undated, earliest, times).astype(float, copy=False)

    def take(self, rows: np.ndarray) -> Self:
        """Return these edges, by number or mask, and the relations that remain."""
        events = self._rows(rows)
        if events.relations is None:
            return events
        used = np.flatnonzero(np.bincount(events.relations))
        names = tuple(self.relation_names[code] for code in used)
        codes = type_codes(self.relation_names, names)[events.relations]
        return replace(events, relations=codes, relation_names=names)

    def _rows(self, rows: np.ndarray) -> Self:
        columns: dict = {name: array[rows] for name, array in self._arrays().items()}
        return replace(self, **columns)

    def moved(self, new_rows: np.ndarray) -> Self:
        """Return the edges with node i at ``new_rows[i]``, or dropped for -1."""
        sources, targets = new_rows[self.sources], new_rows[self.targets]
        events = replace(self, sources=sources, targets=targets)
        inside = (sources >= 0) & (targets >= 0)
        return events if inside.all() else events.take(inside)

    def reversed(self) -> Self:
        """Return each edge from its target to its source."""
        return replace(self, sources=self.targets, targets=self.sources)

    def without_loops(self) -> Self:
        """Return the edges between two nodes. Relations keep their numbers."""
        return self._rows(self.sources != self.targets)

    def as_arcs(self) -> Self:
        """Turn each undirected edge into two arcs, and a self-loop into one."""
        return self.concatenate([self, self.without_loops().reversed()])

    def by_direction(self, directed: bool) -> list[Self]:
        """Return the arcs that leave each node, and if directed also those into it."""
        return [self, self.reversed()] if directed else [self.as_arcs()]

    def one_way(self, n_nodes: int) -> Self | None:
        """Return each edge once, or None unless all are listed alike both ways."""
        edges = self.edge_numbers(n_nodes, directed=False)
        forward = np.bincount(edges, self.weights * (self.sources < self.targets))
        backward = np.bincount(edges, self.weights * (self.sources > self.targets))
        if not np.allclose(forward, backward, atol=0):
            return None
        return self.take(self.sources <= self.targets)

    def with_relation(self, name: Any) -> Self:
        """Put all edges in one relation."""
        codes = np.zeros(len(self), np.int16)
        names = (name,) if len(self) else ()
        return replace(self, relations=codes, relation_names=names)

    def with_relations(self, index: NodeIndex | None, directed: bool) -> Self:
        """Give edges without relations one for each pair of types that they link."""
        if self.relations is not None:
            return self
        if index is None or index.codes is None:
            return self.with_relation(UNNAMED)
        types = index.type_names
        ends = index.codes[self.sources], index.codes[self.targets]
        codes, pairs = pd.factorize(pair_keys(*ends, len(types), directed), sort=True)
        names = tuple(
            f"{types[first]}-{types[second]}"
            for first, second in zip(*np.divmod(pairs, len(types)), strict=True)
        )
        codes = type_codes(names, names)[codes]
        return replace(self, relations=codes, relation_names=names)

    def edge_numbers(self, n_nodes: int, directed: bool) -> np.ndarray:
        """Number the distinct combinations of pair, time, relation and label."""
        keys = pair_keys(self.sources, self.targets, n_nodes, directed)
        numbers = pd.factorize(keys)[0]
        for column in (self.times, self.relations, self.labels):
            if column is not None:
                codes, distinct = pd.factorize(column, use_na_sentinel=False)
                numbers = pd.factorize(pair_keys(numbers, codes, len(distinct)))[0]
        return numbers

    def adjacency(self, n_nodes: int, directed: bool) -> sparse.csr_array:
        """Return the canonical matrix in which these edges add up."""
        entries = self.weights, (self.sources, self.targets)
        matrix = tidy(sparse.csr_array(entries, shape=(n_nodes, n_nodes)))
        return matrix if directed else both_ways(matrix)

    def reweighted(
        self, matrix: sparse.csr_array, index: NodeIndex, directed: bool
    ) -> Self:
        """Return edges that add up to `matrix`. A pair's rows keep their shares."""
        entries = self.of_matrix(matrix, directed)
        own_keys = pair_keys(self.sources, self.targets, len(index), directed)
        keys = pair_keys(entries.sources, entries.targets, len(index), directed)
        places = pd.Index(keys).get_indexer(own_keys)
        staying, places = self.take(places >= 0), places[places >= 0]
        totals = np.bincount(places, staying.weights, len(entries))
        scales = entries.weights[places] / totals[places]
        staying = replace(staying, weights=staying.weights * scales)
        return self.concatenate([staying, entries.take(totals == 0)], index, directed)


def _time_fields(times: Times) -> dict[str, Any]:
    return {"times": times.values, "zone": times.zone, "reading": times.reading}


def _relation_fields(relation: Any, n_edges: int) -> dict[str, Any]:
    """Number the user's relations. One name stands for all edges."""
    if not is_collection(relation):
        return {"relations": np.zeros(n_edges, np.int16), "relation_names": (relation,)}
    distinct, numbers = number_ids(relation)
    names = tuple(distinct.tolist())
    return {"relations": type_codes(names, names)[numbers], "relation_names": names}


def _concatenated_times(parts: Sequence[Events]) -> Times:
    """Return the times of all parts, with NaN or NaT for those that have none."""
    dated = [part for part in parts if part.times is not None]
    # An empty column says nothing about the kind of its times.
    model = next((part for part in dated if len(part)), dated[0]).dated
    unknown = np.datetime64("NaT", "us") if model.values.dtype.kind == "M" else np.nan
    times = [model._replace(values=model.values[:0])]
    for part in filter(len, parts):
        if part.times is None:
            times.append(model._replace(values=np.full(len(part), unknown)))
        else:
            times.append(part.dated)
    return concatenate_times(times)
