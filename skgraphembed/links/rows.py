"""Read the user's rows of edges, whatever their columns are called."""

import re
from typing import Any

import numpy as np

from .._utils.errors import OptionError
from .._utils.parameters import BOOLEAN, NONE, Rule, instance
from ..estimator import Model
from ..graph import Graph, column_names, id_columns, is_frame, pair_columns
from ..graph.names import named_as_types
from ..graph.tables import select
from ..graph.values import as_objects, number_ids, with_type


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


def refuse_other_spelling(ids: np.ndarray, index: Any) -> None:
    """Raise if unknown ids are known numbers as text, or known text as numbers."""
    unknown = number_ids(ids[index.find(ids) < 0])[0]
    others = as_objects(map(_respelled, unknown.tolist()))
    if len(clashes := np.flatnonzero(index.find(others) >= 0)):
        given, known = (each[clashes].tolist()[0] for each in (unknown, others))
        raise ValueError(
            f"X has the id {given!r}, but fit saw {known!r}: one is text and the other "
            "a number. Convert the column to the type that it had at fit."
        )


def _respelled(node: Any) -> Any:
    if type(node) is tuple and len(node) == 2:
        return node[0], _respelled(node[1])
    if isinstance(node, str) and (whole := re.fullmatch(r"(-?\d{1,40})(\.0*)?", node)):
        return int(whole[1])
    return str(int(node)) if isinstance(node, int | float) and node % 1 == 0 else node
