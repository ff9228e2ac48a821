"""Read the user's rows of edges, whatever their columns are called."""

from typing import Any

import numpy as np

from .._utils.errors import OptionError
from .._utils.estimator import Model
from .._utils.parameters import BOOLEAN, NONE, Rule, instance
from ..graph import Graph, column_names, id_columns, is_frame, pair_columns
from ..graph.names import named_as_types
from ..graph.tables import select
from ..graph.values import with_type


class ReadsEdges(Model):
    """An estimator whose X has a row for each edge."""

    source: Any
    target: Any
    weight: Any
    types: Any
    directed: bool

    _rules = {
        "directed": BOOLEAN,
        "types": instance("a pair of names", tuple, list)
        | Rule("False", lambda value: value is False)
        | NONE,
    }

    def _named_ends(self, frame: Any) -> list | None:
        """Return the two columns that `source` and `target`, or else `types`, name."""
        present, named = column_names(frame), [self.source, self.target]
        if len(set(present).intersection(named)) == 2:
            return named
        return named_as_types(present, self.types) or None

    def _end_names(self, frame: Any) -> list | None:
        """Return the named columns, or the only two that are not weights."""
        if (self.source, self.target) != ("source", "target"):
            return [self.source, self.target]
        others = [name for name in column_names(frame) if name != self.weight]
        return self._named_ends(frame) or (others if len(others) == 2 else None)

    def _graph_of(self, X: Any, types: Any) -> Graph:
        if not is_frame(X):
            return Graph.from_edges(X, directed=self.directed, types=types)
        if (names := self._end_names(X)) is None:
            raise OptionError(
                f"Expected 2 ids in each row, got the columns {column_names(X)[:10]}.",
                "Name the ends with {} and {}, and any weights with {}. For a table of "
                "rows by columns use Graph.from_biadjacency.",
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
