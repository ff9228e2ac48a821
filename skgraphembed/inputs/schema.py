"""Read input after a fit as the fit read its own."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.storage import stored_as
from ..graph import Graph, NodeIndex, Roles, settle_roles
from ..graph.names import position, with_standard_role
from ..graph.roles import type_columns
from ..graph.tables import as_table, column_names, id_columns, is_frame
from ..graph.values import as_objects, split_types, with_type
from .conform import conform
from .kinds import as_graph, has_rows, is_graph_object, is_path, is_unlabelled_square

_OTHERS = "weight", "time", "relation"
_DAYFIRST = {"dmy": True, "mdy": False}


class NewEdges(NamedTuple):
    """Later edges. Rows `add_up` with the known edges, while a graph restates them."""

    graph: Graph
    add_up: bool


@stored_as("edge_schema")
@dataclass(frozen=True)
class EdgeSchema:
    """What a fit learned about its input: columns, types and the writing of dates."""

    #: The roles in each table that the fitted graph was built from.
    recorded: tuple[Roles, ...] = ()
    #: The types that are part of the ids, as in ``(type, id)``.
    type_names: tuple = ()
    #: The roles in the estimator's own table. Later pairs get its types unasked.
    roles: Roles | None = None
    #: All the columns of that table, if they are known.
    columns: tuple = ()
    n_nodes: int = 0
    #: How dates as text were read, as in `read_times`.
    time_reading: str | None = None

    @classmethod
    def of(
        cls, fitted: Graph | NodeIndex, roles: Roles | None = None, columns: tuple = ()
    ) -> Self:
        """Return the schema of a fitted graph, and of the table that the fit read."""
        index = fitted.index if isinstance(fitted, Graph) else fitted
        types = index.type_names if index.paired else ()
        reading = fitted.time_reading if isinstance(fitted, Graph) else None
        return cls(index.roles, types, roles, columns, len(index), reading)

    @property
    def type_columns(self) -> dict[Hashable, Hashable]:
        """The names of columns that hold ids of one type, and that type."""
        return type_columns(self.recorded, self.type_names)

    def id_columns(self, X: Any) -> list[np.ndarray]:
        """Return each column of X as ids, or the nodes of a graph as one column."""
        if isinstance(X, Iterator):  # Its first use would leave nothing for the next.
            raise TypeError("X is an iterator. Make it a list of ids.")
        if is_graph_object(X):
            return [as_graph(X).nodes]
        return id_columns(X, types=self.type_columns)

    def ids(self, X: Any, usual_type: Hashable = None) -> np.ndarray:
        """Return one column of ids, or the nodes of a graph.

        If no id has a type, they all get `usual_type`.
        """
        columns = self.id_columns(list(X) if isinstance(X, Iterator) else X)
        if len(columns) != 1:
            raise ValueError(f"Expected a flat list of ids, not {len(columns)} lists.")
        [ids] = columns
        if usual_type is not None and set(split_types(ids)[0]) == {None}:
            return with_type(usual_type, ids)
        return ids

    def holds_ids(self, X: Any) -> bool:
        """Whether X is flat ids or columns named as types, where a graph may stand."""
        if is_graph_object(X):
            return False
        if is_frame(X):
            return set(column_names(X)) <= set(self.type_columns)
        return getattr(X, "ndim", 1) != 2

    def holds_rows(self, X: Any) -> bool:
        """Whether `edges` reads X as a row for each edge."""
        if not is_unlabelled_square(X):
            return has_rows(X)
        if self.type_names or len(X) == len(self.columns):
            return True
        # A matrix of up to three rows is too small to be a larger graph that has grown.
        return len(X) <= 3 and len(X) < self.n_nodes

    def names_ends(self, frame: Any) -> bool:
        """Whether two columns of a frame are named as the ends of an edge are."""
        return bool(self._named_ends(as_table(frame)))

    def pairs(self, X: Any, ignore_relation: bool = True) -> list[np.ndarray]:
        """Return the source ids and the target ids in X."""
        if not is_frame(X) and self.roles is None:
            return id_columns(X, 2)
        table = self._table(X)
        roles = self._ends_in(table)
        relation = _find([roles.relation, "relation"], table)
        if relation is not None and not ignore_relation:
            raise ValueError("The answer is the same for every relation. Pass pairs.")
        if roles.types:
            return roles.ends(table)
        return id_columns(table[[roles.source, roles.target]], 2, self.type_columns)

    def rows(self, X: Any) -> tuple[pd.DataFrame, Roles]:
        """Return rows as a table, and its roles. A role that it lacks is None."""
        table = self._table(X)
        return table, self._with_other_roles(self._ends_in(table), table)

    def edges(self, X: Any, fitted: Graph, directed: bool | None = None) -> NewEdges:
        """Return rows, a file or any graph, with the direction and types of `fitted`.

        Its `type_names` begin with those of `fitted`, so their `type_codes` agree.
        With `directed`, rows become arcs, so that each keeps its source.
        """
        if self.holds_rows(X):
            directed = fitted.directed if directed is None else directed
            graph = self._graph_of_rows(X, fitted, directed)
            return NewEdges(conform(graph, fitted, directed), add_up=True)
        if is_path(X):
            graph = as_graph(X, directed=fitted.directed, **self._options_of_file())
        elif sparse.issparse(X) and self.roles and self.roles.types:
            types = self.roles.types
            graph = Graph.from_biadjacency(X, types=types, directed=fitted.directed)
        else:
            graph = as_graph(X)
        return NewEdges(conform(graph, fitted, fitted.directed), add_up=is_path(X))

    def _graph_of_rows(self, X: Any, fitted: Graph, directed: bool) -> Graph:
        if not is_frame(X) and self.roles is None:
            return Graph.from_edges(X, directed=directed, types=False)
        table, roles = self.rows(X)
        # The fitted times and relations may not have come from a column.
        if fitted.has_times and roles.time is None:
            roles = replace(roles, time=_find(["time"], table))
        if fitted.has_relations and roles.relation is None:
            roles = replace(roles, relation=_find(["relation"], table))
        return Graph.from_table(table, roles, directed, self.time_reading)

    def _options_of_file(self) -> dict[str, Any]:
        """Return the options that read a later file as the first table was read."""
        roles = self.roles or next(iter(self.recorded), Roles(None, None))
        options = roles.named()
        if roles.unweighted:
            options["weight"] = False
        if options or roles.types:
            options["types"] = roles.types or False
        if roles.time is not None and self.time_reading in _DAYFIRST:
            options["dayfirst"] = _DAYFIRST[self.time_reading]
        return options

    def _table(self, X: Any) -> pd.DataFrame:
        """Return X as a table. Columns without names are the fit's, or the two ends."""
        table = as_table(X)
        if any(isinstance(name, str) for name in table.columns):
            return self._with_types_of_top_k(table)
        # A model that kept no columns knows at least the positions that it used.
        used = self.roles.named().values() if self.roles else ()
        last = max((name for name in used if isinstance(name, int)), default=-1)
        width, fitted = table.shape[1], list(self.columns or range(last + 1))
        if is_frame(X) and set(table.columns) <= set(fitted):
            return table
        if width == len(fitted) and (width > 2 or last >= 0):
            return table.set_axis(fitted, axis=1)
        if width == 2:
            return table.set_axis(["source", "target"], axis=1)
        raise ValueError(
            f"X has {width} features, but it is expecting {len(fitted) or 2} features "
            "as input: 2 ids in each row, or the columns of the fit, or named ones."
        )

    def _ends_in(self, table: pd.DataFrame) -> Roles:
        """Return the ends that a table has, with the fit's other roles."""
        found = self._named_ends(table)
        if len(found) == 1:
            return found[0]
        ends = [(each.source, each.target) for each in self._fitted_tables()]
        if found or any(isinstance(source, str) for source, _ in ends):
            raise ValueError(
                f"The columns {list(table)[:20]} must have one pair of ends. Name them "
                f"as at the fit, {ends}, or else source and target."
            )
        # The fit saw no names, so this table is read as a first one would be.
        types = self.roles.types if self.roles else None
        roles = settle_roles(table, types=types or False, weight=None)
        return self._with_ends(roles.source, roles.target)

    def _fitted_tables(self) -> tuple[Roles, ...]:
        return (self.roles,) if self.roles else self.recorded

    def _named_ends(self, table: pd.DataFrame) -> list[Roles]:
        """Find ends by the fit's names or types, or else as source and target."""
        found: dict[tuple, Roles] = {}
        types = self.type_columns
        for roles in self._fitted_tables():
            names = [roles.source, roles.target]
            if roles.types and self.roles is None:
                # A name that stood for several types no longer says which.
                names = [name if name in types else None for name in names]
            source_type, target_type = roles.types or (None, None)
            source = _find([names[0], source_type], table)
            target = _find([names[1], target_type], table)
            if source is not None and target is not None and source != target:
                ends = replace(roles, source=source, target=target)
                found.setdefault((source, target), ends)
        if found:
            return list(found.values())
        source, target = _find(["source"], table), _find(["target"], table)
        if source and target:
            return [self._with_ends(source, target)]
        typed = [name for name in table if isinstance(name, str) and name in types]
        if len(typed) == 2:
            return [Roles(typed[0], typed[1], None, types[typed[0]], types[typed[1]])]
        return []

    def _with_ends(self, source: Hashable, target: Hashable) -> Roles:
        """Return the roles of the only fitted table, with other columns as the ends."""
        roles = self.roles
        if roles is None and len(self.recorded) == 1:
            # Nothing says that these columns have the types of the fitted ones.
            roles = replace(self.recorded[0], source_type=None, target_type=None)
        return replace(roles or Roles(None, None), source=source, target=target)

    def _with_other_roles(self, roles: Roles, table: pd.DataFrame) -> Roles:
        """Find the weight, time and relation. Ask if one may have been renamed."""
        others = [name for name in table if name not in (roles.source, roles.target)]
        fitted = {role: name for role, name in roles.named().items() if role in _OTHERS}
        found: dict = {role: _find([fitted[role], role], others) for role in fitted}
        lacking = [fitted[role] for role in fitted if found[role] is None]
        if "weight" not in fitted and not roles.unweighted:
            found["weight"] = next(iter(with_standard_role("weight", others)), None)
        new = [name for name in others if name not in [*self.columns, *found.values()]]
        if lacking and new:
            raise ValueError(
                f"The fit had the column {lacking[0]!r}, which this table lacks. If "
                f"one of {new[:20]} is that column, rename it. If not, leave them out."
            )
        return replace(roles, **found)

    def _with_types_of_top_k(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give the ids in a table from `top_k` their types back.

        That table has columns of types, unless it runs from the first of two to the
        second, or there is only one.
        """
        names, types = set(table.columns), self.type_names
        has_types = names >= {"source_type", "target_type"}
        is_from_top_k = has_types or names >= {"rank", "score"}
        if not (types and is_from_top_k and names >= {"source", "target"}):
            return table
        ends = {}
        for end, usual in ("source", types[0]), ("target", types[-1]):
            is_usual = not has_types and len(types) <= 2
            kinds = [usual] * len(table) if is_usual else table[f"{end}_type"]
            ends[end] = as_objects(zip(kinds, table[end].tolist(), strict=True))
        return table.assign(**ends)


def _find(names: list, columns: Iterable) -> Hashable:
    """Return the first of the names that is a column, in any case or spacing."""
    columns = list(columns)
    for name in names:
        at = None if name is None else position(name, columns)
        if at is not None:
            return columns[at]
    return None
