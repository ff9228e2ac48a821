"""Numbered nodes and their edges, from a table, a list of pairs or a matrix."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..linalg.csr import padded
from .columns import choose_columns, settle_roles
from .events import Events
from .ids import NodeIndex
from .matrix import canonical
from .names import check_order, may_name_two_types
from .roles import Roles, type_pair
from .rows import by_position
from .tables import as_table, is_frame, split_columns
from .values import as_ids, as_objects, number_column, number_pairs


def read_rows(
    table: pd.DataFrame, roles: Roles, reading: str | None
) -> tuple[Events, NodeIndex]:
    """Read a table that has a row for each edge. `reading` is that of its times."""
    if roles.holds_pairs(table):
        untyped = replace(roles, source_type=None, target_type=None)
        index, sources, targets = number_ends(roles.columns(table), untyped)
        index = NodeIndex.of_pairs(index.keys, roles.types or ())
        index = replace(index, roles=(roles,))
    else:
        index, sources, targets = number_ends(roles.columns(table), roles)
    weights, time, relation = (
        None if name is None else table[name]
        for name in (roles.weight, roles.time, roles.relation)
    )
    events = Events.checked(sources, targets, weights, time, relation, reading=reading)
    return events, index


def read_pairs(
    pairs: Any, types: Any, nodes: Any, weights: Any, time: Any, relation: Any
) -> tuple[NodeIndex, np.ndarray, np.ndarray]:
    """Return what `number_ends` does, for the arguments of `Graph.from_edges`."""
    by_position(weights, pairs, name="weights")
    by_position(time, pairs, name="time")
    by_position(relation, pairs, name="relation")
    if isinstance(pairs, pd.DataFrame) and pairs.index.nlevels > 1:
        # The named levels of an index are columns too, and may be the ends.
        table = as_table(pairs)
        ends = choose_columns(table, weight=None, types=types).roles
        pairs = table[[ends.source, ends.target]].reset_index(drop=True)
    columns, names = split_columns(pairs, width=2)
    if all(isinstance(name, str) for name in names) and names[0] != names[1]:
        # The names are remembered, since a later table may have these columns too.
        roles = replace(
            settle_roles(
                as_table(pairs), source=names[0], target=names[1], types=types
            ),
            weight=getattr(weights, "name", None),
            time=getattr(time, "name", None),
            relation=getattr(relation, "name", None),
        )
    elif types is None or types is False:
        roles = Roles(None, None)
    else:
        roles = Roles(None, None, None, *type_pair(types))
    index, sources, targets = number_ends(columns, roles)
    if nodes is None:
        return index, sources, targets
    index, rows = _listed_nodes(nodes, index)
    return index, rows[sources], rows[targets]


def number_ends(
    columns: list, roles: Roles
) -> tuple[NodeIndex, np.ndarray, np.ndarray]:
    """Return the nodes in two columns, and the rows of the sources and the targets."""
    if not isinstance(roles.source, str):  # a position says nothing of later tables
        roles = Roles(
            None, None, None, roles.source_type, roles.target_type, paired=roles.paired
        )
    types = tuple(dict.fromkeys([roles.source_type, roles.target_type]))
    if len(types) == 2 and roles.paired:
        (source_ids, sources), (target_ids, targets) = map(number_column, columns)
        targets += len(source_ids)
        return _two_sided(source_ids, target_ids, roles), sources, targets
    keys, sources, targets = number_pairs(columns)
    index = NodeIndex(keys, roles=(roles,))
    if types != (None,):
        codes = np.full(len(keys), len(types) - 1, np.int16)
        codes[sources] = 0
        index = replace(index, codes=codes, type_names=types, paired=roles.paired)
    return index, sources, targets


def _two_sided(sources: np.ndarray, targets: np.ndarray, roles: Roles) -> NodeIndex:
    """Return the index of two types' ids, one after the other."""
    codes = np.repeat(np.array([0, 1], np.int16), [len(sources), len(targets)])
    return NodeIndex(
        np.concatenate([sources, targets]),
        codes,
        (roles.source_type, roles.target_type),
        True,
        (roles,),
    )


def _listed_nodes(nodes: Any, found: NodeIndex) -> tuple[NodeIndex, np.ndarray]:
    """Return the index of the user's list of nodes, and the row of each found one."""
    ids = as_ids(nodes).copy()
    index = (
        NodeIndex.of_pairs(ids, found.type_names) if found.paired else NodeIndex(ids)
    )
    index = replace(index, roles=found.roles)
    index.check_distinct()
    rows = index.require(found.nodes, "List every end of an edge in nodes.")
    if found.codes is not None and not found.paired:
        types = np.full(len(index), None)
        types[rows] = as_objects(found.type_names)[found.codes]
        index = replace(
            NodeIndex.typed(ids, types, False, found.type_names), roles=found.roles
        )
    return index, rows


def is_labelled_matrix(value: Any) -> bool:
    """Whether `value` is a frame with the same labels on both axes."""
    if not isinstance(value, pd.DataFrame) or not 0 < len(value) == value.shape[1]:
        return False
    rows, columns = map(_as_text, value.axes)
    return columns.is_unique and set(rows) == set(columns)


def in_row_order(frame: pd.DataFrame) -> np.ndarray:
    """Return a labelled matrix with its columns in the order of its rows."""
    names = frame.index.name, frame.columns.name
    if frame.index.dtype.kind in "iuf" and may_name_two_types(*names):
        raise ValueError(
            f"The rows {names[0]!r} and the columns {names[1]!r} have the same "
            "numbers. If those are different things, use Graph.from_biadjacency. "
            "If not, drop the names: frame.rename_axis(index=None, columns=None)."
        )
    rows, columns = map(_as_text, frame.axes)
    return frame.to_numpy()[:, columns.get_indexer(rows)]


def _as_text(axis: pd.Index) -> pd.Index:
    # read_csv makes numbers of an index, but not of a header.
    return pd.Index(list(map(str, axis)))


def read_biadjacency(matrix: Any, types: Any) -> tuple[sparse.csr_array, NodeIndex]:
    """Read a rectangular matrix as arcs from its rows to its columns."""
    types = type_pair(types)
    if types[0] == types[1]:
        raise ValueError("Rows and columns of one type are an adjacency: use Graph().")
    if is_frame(matrix):
        frame = matrix if isinstance(matrix, pd.DataFrame) else as_table(matrix)
        _check_index_holds_ids(frame, types[0])
        names = frame.index.name, frame.columns.name
        check_order(names, types)
        arcs = canonical(frame.fillna(0).to_numpy())
        roles = Roles(names[0], names[1], None, *types)
        index = _two_sided(as_ids(frame.index), as_ids(frame.columns), roles)
        index.check_distinct()
    else:
        arcs = canonical(matrix)
        roles = Roles(types[0], types[1], None, *types)
        index = _two_sided(np.arange(arcs.shape[0]), np.arange(arcs.shape[1]), roles)
    n_rows = arcs.shape[0]
    shifted = arcs.data, arcs.indices + n_rows, arcs.indptr
    square = padded(sparse.csr_array(shifted, (n_rows, len(index))), len(index))
    return square, index


def _check_index_holds_ids(frame: pd.DataFrame, row_type: str) -> None:
    """Raise if the index may only count the rows, while a column could hold the ids."""
    if frame.index.name is not None or frame.index.dtype.kind != "i" or frame.empty:
        return
    name, first = frame.columns[0], frame.iloc[:, 0]
    if row_type in frame.columns:
        name = row_type
    elif not (isinstance(name, str) and first.is_unique and first.dtype.kind in "iuO"):
        return
    raise ValueError(
        f"Are the ids of the rows in the column {name!r}? Then pass pandas' "
        f"frame.set_index({name!r}), or if the index holds them, "
        f"frame.rename_axis({row_type!r})."
    )
