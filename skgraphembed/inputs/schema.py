"""Read input after a fit as the fit read its own."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.storage import stored_as
from ..graph import (
    Graph,
    NodeIndex,
    Roles,
    as_table,
    column_names,
    id_columns,
    is_frame,
    settle_roles,
)
from ..graph.names import position, with_standard_role
from ..graph.roles import type_columns
from ..graph.union import union
from ..graph.values import as_objects
from .conform import conform
from .kinds import as_graph, has_rows, is_graph_object, is_path, is_unlabelled_square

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
        cls,
        fitted: Graph | NodeIndex,
        roles: Roles | None = None,
        columns: Iterable = (),
    ) -> Self:
        """Return the schema of a fitted graph, and of the table that the fit read."""
        index = fitted.index if isinstance(fitted, Graph) else fitted
        return cls(
            recorded=index.roles,
            type_names=index.type_names if index.paired else (),
            roles=roles,
            columns=tuple(columns),
            n_nodes=len(index),
            time_reading=fitted.time_reading if isinstance(fitted, Graph) else None,
        )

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

    def ids(self, X: Any) -> np.ndarray:
        """Return one column of ids, or the nodes of a graph."""
        columns = self.id_columns(list(X) if isinstance(X, Iterator) else X)
        if len(columns) != 1:
            raise ValueError(
                f"Expected a flat list of ids, got {len(columns)} columns."
            )
        return columns[0]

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
        table = as_table(frame)
        return bool(self._fitted_ends_in(table) or self._other_ends_in(table))

    def pairs(self, X: Any, ignore_relation: bool = True) -> list[np.ndarray]:
        """Return the source ids and the target ids in X."""
        if not is_frame(X) and self.roles is None:
            return id_columns(X, 2)
        table = self._table(X)
        roles = _only_one(self._ends_in(table), table)
        relation = _first_present([roles.relation, "relation"], table)
        if relation is not None and not ignore_relation:
            raise ValueError(
                f"The column {relation!r} holds relations, but this answer is the same "
                "for every relation of a pair. Pass only the two ends."
            )
        if roles.types:
            return roles.ends(table)
        return id_columns(table[[roles.source, roles.target]], 2, self.type_columns)

    def rows(self, X: Any) -> tuple[pd.DataFrame, Roles]:
        """Return rows as a table, and its roles. A role that it lacks is None."""
        table = self._table(X)
        roles = _only_one(self._ends_in(table), table)
        return table, self._with_other_roles(roles, table)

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
            graph = Graph.from_biadjacency(
                X, types=self.roles.types, directed=fitted.directed
            )
        else:
            graph = as_graph(X)
        return NewEdges(conform(graph, fitted, fitted.directed), add_up=is_path(X))

    def _graph_of_rows(self, X: Any, fitted: Graph, directed: bool) -> Graph:
        """Return the edges of every fitted table whose ends these rows have."""
        if not is_frame(X) and self.roles is None:
            return Graph.from_edges(X, directed=directed, types=False)
        table, graphs = self._table(X), []
        for ends in self._ends_in(table):
            roles = self._with_other_roles(ends, table)
            # The fitted times and relations may not have come from a column.
            if fitted.has_times and roles.time is None:
                roles = replace(roles, time=_first_present(["time"], table))
            if fitted.has_relations and roles.relation is None:
                roles = replace(roles, relation=_first_present(["relation"], table))
            graphs.append(Graph.from_table(table, roles, directed, self.time_reading))
        return graphs[0] if len(graphs) == 1 else union(graphs)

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
        if self.type_names and _is_from_top_k(table):
            return self._with_typed_ends(table)
        if any(isinstance(name, str) for name in table.columns):
            return table
        width, fitted = table.shape[1], self._fitted_columns()
        if is_frame(X) and set(table.columns) <= set(fitted):
            return table
        are_named = any(isinstance(name, str) for name in fitted)
        if width == len(fitted) and not (width == 2 and are_named):
            return table.set_axis(list(fitted), axis=1)
        if width == 2:
            return table.set_axis(["source", "target"], axis=1)
        if len(fitted) > 2:
            raise ValueError(
                f"X has {width} features, but it is expecting {len(fitted)} features "
                "as input: the columns that fit saw, or just the two ends."
            )
        raise ValueError(
            f"Expected 2 ids in each row, got {width}. For weighted edges, pass a "
            "frame with the columns source, target and weight."
        )

    def _fitted_columns(self) -> tuple:
        """Return the fit's columns, or as many as it used if they had no names."""
        if self.columns or self.roles is None:
            return self.columns
        used = self.roles.named().values()
        are_positions = used and all(isinstance(name, int) for name in used)
        return tuple(range(max(used) + 1)) if are_positions else ()

    def _ends_in(self, table: pd.DataFrame) -> list[Roles]:
        """Return the ends that a table has, each with the fit's other roles."""
        if _is_from_top_k(table):
            return [self._with_ends("source", "target")]
        found = self._fitted_ends_in(table) or self._other_ends_in(table)
        if found:
            return found
        names = [
            (each.source, each.target)
            for each in self._fitted_tables()
            if isinstance(each.source, str) and isinstance(each.target, str)
        ]
        if names:
            raise ValueError(
                f"The fit had its ends in the columns {names[0][0]!r} and "
                f"{names[0][1]!r}, but this table has {list(table)[:20]}. Give the "
                "ends those names, or call them source and target."
            )
        # The fit saw no names, so this table is read as a first one would be.
        types = self.roles.types if self.roles else None
        roles = settle_roles(table, types=types or False, weight=None)
        return [self._with_ends(roles.source, roles.target)]

    def _fitted_tables(self) -> tuple[Roles, ...]:
        return (self.roles,) if self.roles else self.recorded

    def _fitted_ends_in(self, table: pd.DataFrame) -> list[Roles]:
        """Return the roles of each fitted table whose ends are in this one.

        An end may also be named as its type.
        """
        found: dict[tuple, Roles] = {}
        for roles in self._fitted_tables():
            names = [roles.source, roles.target]
            if roles.types and self.roles is None:
                # A name that stood for several types no longer says which.
                names = [name if name in self.type_columns else None for name in names]
            source, target = (
                _first_present([name, kind], table)
                for name, kind in zip(names, roles.types or (None, None), strict=True)
            )
            if source is not None and target is not None and source != target:
                ends = replace(roles, source=source, target=target)
                found.setdefault((source, target), ends)
        return list(found.values())

    def _other_ends_in(self, table: pd.DataFrame) -> list[Roles]:
        """Return the columns source and target, or else two that are named as types."""
        source, target = (_first_present([end], table) for end in ("source", "target"))
        if source is not None and target is not None:
            return [self._with_ends(source, target)]
        types = self.type_columns
        typed = [name for name in table if isinstance(name, str) and name in types]
        if len(typed) == 2:
            return [Roles(typed[0], typed[1], None, types[typed[0]], types[typed[1]])]
        return []

    def _with_ends(self, source: Hashable, target: Hashable) -> Roles:
        """Return the roles of the only fitted table, with other columns as the ends."""
        if self.roles:
            return replace(self.roles, source=source, target=target)
        if len(self.recorded) != 1:
            return Roles(source, target)
        # Nothing says that these columns have the types of the fitted ones.
        untyped = replace(self.recorded[0], source_type=None, target_type=None)
        return replace(untyped, source=source, target=target)

    def _with_other_roles(self, roles: Roles, table: pd.DataFrame) -> Roles:
        """Find the weight, time and relation. Ask if one may have been renamed."""
        others = [name for name in table if name not in (roles.source, roles.target)]
        fitted = roles.named()
        found: dict[str, Any] = {}
        for role in ("weight", "time", "relation"):
            if role in fitted:
                found[role] = _first_present([fitted[role], role], others)
        if "weight" not in fitted and not roles.unweighted:
            found["weight"] = next(iter(with_standard_role("weight", others)), None)

        new = [name for name in others if name not in [*self.columns, *found.values()]]
        lacking = [role for role in found if role in fitted and found[role] is None]
        if lacking and new:
            role = lacking[0]
            raise ValueError(
                f"The fit had the {role} in the column {fitted[role]!r}, which this "
                f"table lacks. If one of {new[:20]} holds it, call that {role!r}. If "
                "not, leave them out."
            )
        return replace(roles, **found)

    def _with_typed_ends(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give the ids in a table from `top_k` their types back.

        That table has columns of types, unless it runs from the first of two to the
        second, or there is only one.
        """
        if "source_type" not in table and len(self.type_names) > 2:
            raise ValueError(
                "A table from top_k needs its source_type and target_type."
            )
        ends = {}
        for end, usual in (
            ("source", self.type_names[0]),
            ("target", self.type_names[-1]),
        ):
            types = table.get(f"{end}_type", [usual] * len(table))
            ends[end] = as_objects(zip(types, table[end].tolist(), strict=True))
        return table.assign(**ends)


def _is_from_top_k(table: pd.DataFrame) -> bool:
    names = set(table.columns)
    has_marks = names >= {"rank", "score"} or names >= {"source_type", "target_type"}
    return has_marks and names >= {"source", "target"}


def _first_present(names: list, columns: Iterable) -> Hashable:
    """Return the first of the names that is a column, in any case or spacing."""
    columns = list(columns)
    for name in names:
        if isinstance(name, str):
            at = position(name, columns)
            if at is not None:
                return columns[at]
        elif name is not None and name in columns:
            return name
    return None


def _only_one(found: list[Roles], table: pd.DataFrame) -> Roles:
    if len(found) > 1:
        raise ValueError(
            f"The columns {list(table)[:20]} hold several kinds of pair. Pass two."
        )
    return found[0]
