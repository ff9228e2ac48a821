"""From two columns of ids, or the two axes of a matrix, to numbered nodes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..linalg.csr import padded
from .ids import NodeIndex
from .matrix import canonical
from .names import check_order, columns_of, is_id_name, is_named_as, standard_role
from .roles import Roles, type_pair
from .tables import as_table, is_frame
from .values import as_ids, as_objects, number_column, number_pairs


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
        return two_sided(source_ids, target_ids, roles), sources, targets
    keys, sources, targets = number_pairs(columns)
    index = NodeIndex(keys, roles=(roles,))
    if types != (None,):
        codes = np.full(len(keys), len(types) - 1, np.int16)
        codes[sources] = 0
        index = replace(index, codes=codes, type_names=types, paired=roles.paired)
    return index, sources, targets


def two_sided(sources: np.ndarray, targets: np.ndarray, roles: Roles) -> NodeIndex:
    """Return the index of two types' ids, one after the other."""
    codes = np.repeat(np.array([0, 1], np.int16), [len(sources), len(targets)])
    return NodeIndex(
        np.concatenate([sources, targets]),
        codes,
        (roles.source_type, roles.target_type),
        True,
        (roles,),
    )


def read_biadjacency(matrix: Any, types: Any) -> tuple[NodeIndex, sparse.csr_array]:
    """Return the nodes of a rectangular matrix, and its arcs from rows to columns."""
    types, axes = type_pair(types), None
    if types[0] == types[1]:
        raise ValueError("Rows and columns of one type are an adjacency: use Graph().")
    if is_frame(matrix):
        matrix = as_table(matrix) if not isinstance(matrix, pd.DataFrame) else matrix
        _check_indexed(matrix, types[0])
        axes, matrix = matrix.axes, matrix.fillna(0).to_numpy()
    arcs = canonical(matrix, square=False)
    rows, columns = map(as_ids, axes) if axes else map(np.arange, arcs.shape)
    names = [axis.name for axis in axes] if axes else types
    check_order(names, types)
    index = two_sided(rows, columns, Roles(names[0], names[1], None, *types))
    if axes:
        index.check_distinct()
    shifted = arcs.data, arcs.indices + len(rows), arcs.indptr
    square = padded(sparse.csr_array(shifted, (len(rows), len(index))), len(index))
    return index, square


def _check_indexed(frame: pd.DataFrame, kind: str) -> None:
    """Raise if the ids of the rows seem to be in a column, and not in the index."""
    if frame.index.name is not None or frame.index.dtype.kind != "i":
        return
    suspects = [name for name in frame.columns if is_named_as(name, kind)]
    for name, column in frame.iloc[:, :1].items():  # where files and pandas put them
        named = is_id_name(str(name)) or standard_role(name) == "row"
        named = named or bool(columns_of("user", [name]))
        distinct = column.dtype.kind in "iu" and column.is_unique and len(column) > 2
        odd = isinstance(name, str) and (
            distinct or not isinstance(frame.columns[-1], str)
        )
        suspects += [name] * bool(named or odd or column.dtype.kind not in "biuf")
    if suspects:
        raise ValueError(
            f"The ids of the rows seem to be in the column {suspects[0]!r}. In pandas, "
            f"pass frame.set_index({suspects[0]!r}), or if the index does hold them, "
            f"frame.rename_axis({kind!r})."
        )


def listed_nodes(nodes: Any, found: NodeIndex) -> tuple[NodeIndex, np.ndarray]:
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
