"""Read the user's rows of edges, whatever their columns are called."""

from typing import Any

import numpy as np

from .._utils.errors import OptionError
from .._utils.parameters import BOOLEAN
from ..estimator import Model
from ..graph import Graph, column_names, id_columns, is_frame, pair_columns
from ..graph.tables import select
from ..graph.values import with_type


class ReadsEdges(Model):
    """An estimator whose X has a row for each edge."""

    source: Any
    target: Any
    weight: Any
    types: Any
    directed: bool

    _rules = {"directed": BOOLEAN}

    def _end_names(self, frame: Any) -> list | None:
        """Return the two columns that the parameters name, or the only two."""
        present, named = column_names(frame), [self.source, self.target]
        if named != ["source", "target"] or set(named) <= set(present):
            return named
        if (
            isinstance(self.types, tuple | list)
            and len({*self.types} & {*present}) == 2
        ):
            return list(self.types)
        others = [name for name in present if name != self.weight]
        return others if len(others) == 2 else None

    def _graph_of(self, X: Any, types: Any) -> Graph:
        if not is_frame(X):
            return Graph.from_edges(X, directed=self.directed, types=types)
        if (names := self._end_names(X)) is None:
            raise OptionError(
                f"Expected 2 ids in each row, got the columns {column_names(X)[:10]}.",
                "Name the ends with {} and {}, and any weights with {}.",
                *("source", "target", "weight"),
            )
        source, target = names
        return Graph.from_dataframe(
            X, source, target, self.weight, self.directed, types=types
        )

    def _end_ids(self, X: Any, type_columns: dict) -> list[np.ndarray]:
        """Return the source ids and the target ids of rows like those at `fit`."""
        names = self._end_names(X) if is_frame(X) else None
        if names and set(names) <= set(column_names(X)):
            ends = id_columns(select(X, names), 2, type_columns)
        else:
            ends = pair_columns(X, type_columns)
        if not self.types or not len(ends[0]):
            return ends
        return [
            ids
            if type(ids[0]) is tuple and ids[0][0] in self.types
            else with_type(name, ids)
            for name, ids in zip(self.types, ends, strict=True)
        ]
