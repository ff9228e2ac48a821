"""Turn whatever the user calls a graph into a `Graph`."""

import inspect
import os
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.errors import OptionError
from .attributes import check_alike
from .foreign import is_foreign
from .graph import Graph
from .ids import NodeIndex, type_codes
from .names import may_name_two_types
from .pairing import spread_sides
from .roles import Roles
from .tables import as_table, is_frame, is_square, later_roles, recorded_roles
from .union import union
from .values import as_objects, is_collection


def is_graph_object(value: Any) -> bool:
    """Whether `value` can only be a graph, unlike a table or a matrix."""
    return isinstance(value, Graph) or is_foreign(value)


def as_graph(value: Any, **options: Any) -> Graph:
    """Convert any accepted kind of graph, leaving it unchanged.

    `options` are those of `Graph.from_dataframe`, and apply where they can.
    """
    if isinstance(value, Graph):
        return value
    if is_foreign(value):
        named = options.keys() & {"weight", "time", "relation"}
        return Graph.from_foreign(value, **{name: options[name] for name in named})
    if isinstance(value, str | os.PathLike):
        from ..io import read_graph  # which builds on this package

        return read_graph(value, **_for_a_file(options))
    if (order := _columns_by_row(value)) is not None:
        names = value.index.name, value.columns.name
        if value.index.dtype.kind in "iuf" and may_name_two_types(*names):
            raise ValueError(
                f"The rows {names[0]!r} and the columns {names[1]!r} have the same "
                "numbers. If those are different things, use Graph.from_biadjacency. "
                "If not, drop the names: frame.rename_axis(index=None, columns=None)."
            )
        return Graph(value.to_numpy()[:, order], value.index)
    if is_frame(value):
        return Graph.from_dataframe(value, **options)
    if sparse.issparse(value) or isinstance(value, np.ndarray):
        return Graph(value)
    kind = f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")
    raise TypeError(
        "Expected a Graph, a graph of NetworkX, igraph or PyTorch Geometric, a square "
        f"matrix, a DataFrame of edges or a file's path, got {kind}. For a list of "
        "edges use Graph.from_edges. In a Pipeline, pass the graph as graph= and node "
        "ids as X."
    )


def _for_a_file(options: dict[str, Any]) -> dict[str, Any]:
    """Leave out the defaults, which not every reader takes."""
    usual = inspect.signature(Graph.from_dataframe).parameters
    told = {k: v for k, v in options.items() if v != usual[k].default}
    return told | ({"weight": False} if told.get("weight", "") is None else {})


def _columns_by_row(value: Any) -> np.ndarray | None:
    """Return each row's column, if `value` is a frame with the same labels on both."""
    if not isinstance(value, pd.DataFrame) or len(value) != value.shape[1]:
        return None
    # As text, since read_csv makes numbers of an index but not of a header.
    rows, columns = (pd.Index(list(map(str, axis))) for axis in value.axes)
    same = len(rows) and columns.is_unique and set(rows) == set(columns)
    return columns.get_indexer(rows) if same else None


def is_labelled_matrix(value: Any) -> bool:
    """Whether `value` is a frame with the same labels on both axes."""
    return _columns_by_row(value) is not None


def holds_rows(value: Any, like: Graph) -> bool:
    """Whether `value` has a row for each edge, unlike a graph object or a matrix."""
    if is_graph_object(value) or sparse.issparse(value):
        return False
    # Two pairs look like a matrix, which could not be a grown graph.
    shape: tuple = getattr(value, "shape", ())
    if shape[1:] == (2,) and (shape[0] != 2 or len(like) > 2):
        return True
    if is_frame(value):
        return not is_labelled_matrix(value)
    return len(shape) != 2 and (
        is_collection(value) or isinstance(value, str | os.PathLike)
    )


def as_edges(value: Any, like: Graph, roles: Roles | None = None) -> Graph:
    """Convert pairs, a frame or any graph, to the direction and types of `like`.

    Columns are matched by name to `roles`, or else to those that `like` was built from.
    Its `type_names` begin with those of `like`, so their `type_codes` agree.
    """
    rows = holds_rows(value, like) and not isinstance(value, str | os.PathLike)
    if roles and (rows or (isinstance(value, np.ndarray) and not is_square(value))):
        table = as_table(value)
        graph = Graph._from_table(table, roles.matched(table), like.directed)
    elif rows and is_frame(value):
        table = as_table(value)
        found = recorded_roles(table, like.index) or [later_roles(table, like.index)]
        graphs = [Graph._from_table(table, each, like.directed) for each in found]
        graph = graphs[0] if len(graphs) == 1 else union(graphs)
    elif rows:
        graph = Graph.from_edges(value, directed=like.directed, types=False)
    elif isinstance(value, str | os.PathLike):
        graph = as_graph(value, **_options_like(like, roles))
    else:
        graph = as_graph(value)
    if graph.directed != like.directed:
        graph = union([graph], like.directed)
    if _named_relations(like) == 1 and not _named_relations(graph):
        graph = graph._named(like.relations[0])
    check_alike(like.attributes + graph.attributes)
    return graph._with(index=_typed_like(graph, like))


def _named_relations(graph: Graph) -> int:
    return 0 if graph._events is None else len(graph._events.relation_names)


def _options_like(like: Graph, roles: Roles | None) -> dict[str, Any]:
    """Return the options that read a later file as the first table was read."""
    roles = roles or next(iter(like.index.roles), Roles(None, None))
    names = "source", "target", "weight", "time", "relation"
    told = {k: v for k in names if (v := getattr(roles, k)) is not None}
    told |= {"weight": False} if roles.unweighted else {}
    told |= {"types": roles.types or False} if told or roles.types else {}
    return told | {"directed": like.directed}


def _typed_like(graph: Graph, like: Graph) -> NodeIndex:
    index, known = graph.index, like.type_names
    if like.index.paired and not index.paired:
        return NodeIndex.of_pairs(index.keys, known)
    if index.paired and not like.index.paired:
        raise ValueError(
            f"These edges have ids such as {index.take(slice(3)).tolist()}, but the "
            "fitted graph's are not pairs (type, id). Build them with types=False."
        )
    if not known:
        return replace(index, codes=None, type_names=())
    if index.codes is None:
        return NodeIndex.typed(index.keys, _guess_types(graph, like), False, known)
    names = tuple(dict.fromkeys(known + index.type_names))
    codes = type_codes(index.type_names, names)[index.codes]
    index = replace(index, codes=codes, type_names=names)
    _check_sides(index, like.index)
    return index


def _check_sides(later: NodeIndex, first: NodeIndex) -> None:
    """Ask once columns that shared no number do, as a first table would have."""
    if all(roles.paired for roles in first.roles) or later.keys.dtype == object:
        return
    if first.paired or first.codes is None or later.codes is None:
        return
    rows = first.find(later.keys)
    for at in np.flatnonzero((rows >= 0) & (first.codes[rows] != later.codes)):
        now, before = later.codes[at], first.codes[rows[at]]
        raise OptionError(
            f"The id {later.keys[at]} was in the column {later.type_names[before]!r}, "
            f"and is now in {later.type_names[now]!r}.",
            "Build the first graph with {} if these are different things, or with {} "
            "if an id means the same node in both columns.",
            ("types", first.type_names[:2]),
            ("types", False),
        )


def _guess_types(graph: Graph, like: Graph) -> np.ndarray:
    """Give a new node the only type that its known neighbours link to, or None."""
    rows = like.index.find(graph.index.keys)
    sides, possible = like.pairing
    linked = (possible + possible.T).tocsr()
    partners = np.full(len(like.type_names), -1)
    single = np.flatnonzero(np.diff(linked.indptr) == 1)
    partners[single] = linked.indices[linked.indptr[single]]
    codes = np.where(rows >= 0, sides[rows], -1)
    spread_sides(codes, np.array(graph.adjacency.tocoo().coords), partners)
    return as_objects([*like.type_names, None])[codes]
