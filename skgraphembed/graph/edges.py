"""Numbered nodes and their edges, from a table, a list of pairs or a matrix."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..linalg.csr import padded
from .columns import settle_roles
from .events import Events
from .ids import NodeIndex
from .matrix import canonical
from .names import check_order, may_name_two_types
from .roles import Roles, type_pair
from .rows import by_position, is_unnamed_integers
from .tables import as_table, is_frame, split_columns
from .values import as_ids, as_objects, number_ids, number_pairs


def read_rows(
    table: pd.DataFrame, roles: Roles, reading: str | None
) -> tuple[Events, NodeIndex]:
    """Read a table that has a row for each edge. `reading` is that of its times."""
    if roles.holds_pairs(table):
        ids, sources, targets = number_pairs(roles.columns(table))
        index = replace(NodeIndex.of_pairs(ids, roles.types or ()), roles=(roles,))
    else:
        index, sources, targets = _number_ends(roles.columns(table), roles)
    weights, time, relation = (
        None if name is None else table[name]
        for name in (roles.weight, roles.time, roles.relation)
    )
    events = Events.checked(sources, targets, weights, time, relation, reading=reading)
    return events, index


def read_pairs(
    pairs: Any, types: Any, nodes: Any, **others: Any
) -> tuple[NodeIndex, np.ndarray, np.ndarray]:
    """Number the ends for `Graph.from_edges`. `others` are its columns, by role."""
    for role, column in others.items():
        by_position(column, pairs, name=role)
    if isinstance(pairs, pd.DataFrame) and pairs.index.nlevels > 1:
        pairs = as_table(pairs)  # The ends may be in the index, as after groupby.
    columns = split_columns(pairs, width=2)
    source, target = (getattr(column, "name", None) for column in columns)
    if isinstance(source, str) and isinstance(target, str):
        # The names are remembered, since a later table may have these columns too.
        roles = settle_roles(as_table(pairs), source=source, target=target, types=types)
        names: dict = {role: getattr(x, "name", None) for role, x in others.items()}
        roles = replace(roles, **names)
    else:
        roles = Roles(None, None, None, *(type_pair(types) if types else ()))
    index, sources, targets = _number_ends(columns, roles)
    if nodes is None:
        return index, sources, targets
    index, rows = _listed_nodes(nodes, index)
    return index, rows[sources], rows[targets]


def _number_ends(
    columns: list, roles: Roles
) -> tuple[NodeIndex, np.ndarray, np.ndarray]:
    """Return the nodes in two columns, and the rows of the sources and the targets."""
    if not isinstance(roles.source, str):  # a position says nothing of later tables
        roles = Roles(None, None, None, roles.source_type, roles.target_type)
    types = tuple(dict.fromkeys([roles.source_type, roles.target_type]))
    if len(types) == 2 and roles.paired:
        (source_ids, sources), (target_ids, targets) = map(number_ids, columns)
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
    keys, names = np.concatenate([sources, targets]), roles.types or ()
    return NodeIndex(keys, codes, names, paired=True, roles=(roles,))


def _listed_nodes(nodes: Any, found: NodeIndex) -> tuple[NodeIndex, np.ndarray]:
    """Return the index of the user's list of nodes, and the row of each found one."""
    ids, names = as_ids(nodes).copy(), found.type_names
    index = NodeIndex.of_pairs(ids, names) if found.paired else NodeIndex(ids)
    index.check_distinct()
    rows = index.require(found.nodes, "List every end of an edge in nodes.")
    if names and not found.paired:
        types = np.full(len(index), None)
        types[rows] = as_objects(names)[found.codes]
        index = NodeIndex.typed(ids, types, False, names)
    return replace(index, roles=found.roles), rows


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
            f"If the rows and columns {names} are different things, use "
            "Graph.from_biadjacency. If not, drop those names with rename_axis."
        )
    rows, columns = map(_as_text, frame.axes)
    return frame.to_numpy()[:, columns.get_indexer(rows)]


def _as_text(axis: pd.Index) -> pd.Index:
    # read_csv makes numbers of an index, but not of a header.
    return pd.Index(list(map(str, axis)))


def read_biadjacency(matrix: Any, types: Any) -> tuple[sparse.csr_array, NodeIndex]:
    """Read a rectangular matrix as arcs from its rows to its columns."""
    names = types = type_pair(types)
    if types[0] == types[1]:
        raise ValueError("Rows and columns of one type are an adjacency: use Graph().")
    if is_frame(matrix):
        frame = matrix if isinstance(matrix, pd.DataFrame) else as_table(matrix)
        _check_index_holds_ids(frame, types[0])
        names = frame.index.name, frame.columns.name
        check_order(names, types)
        arcs, axes = canonical(frame.fillna(0).to_numpy()), map(as_ids, frame.axes)
    else:
        arcs = canonical(matrix)
        axes = map(np.arange, arcs.shape)
    row_ids, column_ids = axes
    index = _two_sided(row_ids, column_ids, Roles(names[0], names[1], None, *types))
    index.check_distinct()
    shifted = arcs.data, arcs.indices + len(row_ids), arcs.indptr
    wide = sparse.csr_array(shifted, (len(row_ids), len(index)))
    return padded(wide, len(index)), index


def _check_index_holds_ids(frame: pd.DataFrame, row_type: str) -> None:
    """Raise if the index may only count the rows, while a column could hold the ids."""
    if frame.empty or not is_unnamed_integers(frame.index):
        return
    first = frame.iloc[:, 0]
    is_named = isinstance(first.name, str)
    if row_type in frame or (is_named and first.is_unique and first.dtype.kind != "f"):
        raise ValueError(
            "If a column holds the ids of the rows, make it the index with pandas' "
            f"set_index. If the index does, pass frame.rename_axis({row_type!r})."
        )
