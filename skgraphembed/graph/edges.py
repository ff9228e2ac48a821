"""From two columns of ids to numbered nodes, and when to ask for their types."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.errors import OptionError
from ..linalg.csr import padded
from .ids import NodeIndex
from .matrix import canonical
from .names import check_order, may_name_two_types, named_as_types
from .spelling import respelled
from .tables import column_names, has_named_ends, is_frame, split_columns
from .values import as_ids, first_places, is_collection, number_ids

#: So many rows that pair an id with itself would not all be absent by chance.
_TELLING_LOOPS = 10


def type_pair(types: Any) -> tuple:
    """Check the `types` of two ends, and return their names."""
    names = tuple(types) if is_collection(types) else ()
    if len(names) != 2 or not all(isinstance(name, str) for name in names):
        raise ValueError(
            f"types must name the type of each end, as in types=('user', 'item'), got "
            f"{types!r}."
        )
    return names


def two_sided(
    sources: np.ndarray, targets: np.ndarray, types: tuple, relation: tuple
) -> NodeIndex:
    """Return the index of two types' ids, one after the other."""
    codes = np.repeat(np.array([0, 1], np.int16), [len(sources), len(targets)])
    return NodeIndex(
        np.concatenate([sources, targets]), codes, types, True, (relation,)
    )


def read_biadjacency(matrix: Any, types: Any) -> tuple[NodeIndex, sparse.csr_array]:
    """Return the nodes of a rectangular matrix, and its arcs from rows to columns."""
    types, axes = type_pair(types), None
    if types[0] == types[1]:
        raise ValueError("Rows and columns of one type are an adjacency: use Graph().")
    if isinstance(matrix, pd.DataFrame):
        axes, matrix = matrix.axes, matrix.fillna(0).to_numpy()
    arcs = canonical(matrix, square=False)
    rows, columns = map(as_ids, axes) if axes else map(np.arange, arcs.shape)
    names = [axis.name for axis in axes] if axes else types
    check_order(names, types)
    index = two_sided(rows, columns, types, (*names, "weight", *types))
    if axes:
        index.check_distinct()
    shifted = arcs.data, arcs.indices + len(rows), arcs.indptr
    square = padded(sparse.csr_array(shifted, (len(rows), len(index))), len(index))
    return index, square


def edge_columns(
    frame: Any, source: Any, target: Any, weight: Any, types: Any
) -> tuple[list, Any]:
    """Check that a table has the columns named, and return its ends and weights."""
    if not is_frame(frame):
        raise TypeError(
            f"Expected a DataFrame, got {type(frame).__name__}. For a list of edges "
            "use Graph.from_edges."
        )
    present = column_names(frame)
    if types and (source, target) == ("source", "target") and not has_named_ends(frame):
        source, target = named_as_types(present, type_pair(types)) or (source, target)
    if weight == "weight" and weight not in present:
        # "Weight" was surely meant, and ignoring it would change the result.
        alike = (name for name in present if str(name).strip().lower() == weight)
        weight = next(alike, None)
    for name in (source, target, weight):
        if name is not None and name not in present:
            raise ValueError(
                f"The table of edges has no column {name!r}, only {present[:10]}. Name "
                "its columns with Graph.from_dataframe, or for a table of rows by "
                "columns use Graph.from_biadjacency. In a Pipeline, pass the graph as "
                "graph= and node ids as X."
            )
    return [source, target], weight


def number_ends(
    edges: Any, types: Any, weight: Any
) -> tuple[NodeIndex, np.ndarray, np.ndarray]:
    """Return the nodes of a table of edges, and the rows of its sources and targets."""
    columns, names = split_columns(edges, width=2)
    kinds = (None, None) if types is None or types is False else type_pair(types)
    relation = (*names, weight, *kinds)
    (source_ids, sources), (target_ids, targets) = map(_numbered, columns, names)
    if kinds[0] != kinds[1]:
        check_order(names, kinds)
        targets += len(source_ids)
        return two_sided(source_ids, target_ids, kinds, relation), sources, targets
    if types is None and all(isinstance(name, str) for name in names):
        _check_spelled_alike(names, source_ids, target_ids)
    # Merge the two numberings in reading order: source, target, source...
    places = np.concatenate([2 * first_places(sources), 2 * first_places(targets) + 1])
    order = np.argsort(places, kind="stable")
    keys, merged = number_ids(np.concatenate([source_ids, target_ids])[order])
    rows = np.empty(len(order), sources.dtype)
    rows[order] = merged
    sources, targets = rows[sources], rows[len(source_ids) :][targets]
    if types is None and _may_be_two_types(names, keys, sources, targets):
        raise OptionError(
            f"The columns {names[0]!r} and {names[1]!r} hold some of the same numbers.",
            "If they number different things, such as users and items, pass {}. If a "
            "number means the same node in both, pass {}.",
            ("types", tuple(names)),
            ("types", False),
        )
    if kinds[0] is None:
        return NodeIndex(keys, relations=(relation,)), sources, targets
    codes = np.zeros(len(keys), np.int16)
    return NodeIndex(keys, codes, kinds[:1], True, (relation,)), sources, targets


def _check_spelled_alike(names: list, sources: np.ndarray, targets: np.ndarray) -> None:
    """One code such as 85123A makes pandas read its whole column as text."""
    if len(sources) and isinstance(sources[0], str) != isinstance(targets[0], str):
        for source, target in respelled(sources.tolist(), targets.tolist()):
            raise OptionError(
                f"The column {names[0]!r} has the id {source!r}, and {names[1]!r} has "
                f"{target!r}: one is text and the other a number.",
                "If that is one node, convert both columns with astype(str). If they "
                "are different things, such as users and items, pass {}.",
                ("types", tuple(names)),
            )


def _numbered(column: Any, name: Any) -> tuple[np.ndarray, np.ndarray]:
    try:
        ids, numbers = number_ids(column)
    except ValueError as error:
        where = "" if name is None else f"In the column {name!r}, "
        raise ValueError(f"{where}{error}") from None
    return ids, numbers.astype(np.int32 if len(numbers) < 2**30 else np.int64)


def _may_be_two_types(
    names: list, keys: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> bool:
    if not may_name_two_types(*names):
        return False
    leaving, arriving = (
        np.bincount(e, minlength=len(keys)) for e in (sources, targets)
    )
    # Integers count also as text or floats, and among codes such as 85123A.
    whole, shared = re.compile(r"-?\d+(\.0*)?").fullmatch, leaving * arriving > 0
    if keys.dtype == object and not all(map(whole, map(str, keys[shared]))):
        return False
    loops_by_chance = float(leaving @ arriving) / max(len(sources), 1)
    return 0 < loops_by_chance < _TELLING_LOOPS or bool((sources == targets).any())


def listed_nodes(nodes: Any, found: NodeIndex) -> tuple[NodeIndex, np.ndarray]:
    """Return the index of the user's list of nodes, and the row of each found one."""
    ids = as_ids(nodes).copy()
    index = (
        NodeIndex.of_pairs(ids, found.type_names) if found.paired else NodeIndex(ids)
    )
    index = replace(index, relations=found.relations)
    index.check_distinct()
    return index, index.require(found.nodes, "List every end of an edge in nodes.")
