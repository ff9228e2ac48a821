"""Turn whatever the user calls a graph into a `Graph`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .attributes import check_alike
from .foreign import from_foreign, is_foreign
from .graph import Graph
from .ids import NodeIndex, type_codes
from .names import may_name_two_types
from .tables import column_names, has_named_ends, is_frame, pair_columns
from .union import union
from .values import as_objects, is_collection


def is_graph_object(value: Any) -> bool:
    """Whether `value` can only be a graph, unlike a table or a matrix."""
    return isinstance(value, Graph) or is_foreign(value)


def as_graph(value: Any) -> Graph:
    """Convert any accepted kind of graph, leaving it unchanged."""
    if isinstance(value, Graph):
        return value
    if is_foreign(value):
        return from_foreign(value)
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
        return Graph.from_dataframe(value)
    if sparse.issparse(value) or isinstance(value, np.ndarray):
        return Graph(value)
    kind = f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")
    raise TypeError(
        "Expected a Graph, a graph of NetworkX, igraph or PyTorch Geometric, a square "
        f"matrix or a DataFrame of edges, got {kind}. For a list of edges use "
        "Graph.from_edges, and for a file read_graph. In a Pipeline, pass the graph "
        "as graph= and node ids as X."
    )


def _columns_by_row(value: Any) -> np.ndarray | None:
    """Return each row's column, if `value` is a frame with the same labels on both."""
    if not isinstance(value, pd.DataFrame) or len(value) != value.shape[1]:
        return None
    # As text, since read_csv makes numbers of an index but not of a header.
    rows, columns = (pd.Index(list(map(str, axis))) for axis in value.axes)
    same = len(rows) and columns.is_unique and set(rows) == set(columns)
    return columns.get_indexer(rows) if same else None


def as_edges(value: Any, like: Graph) -> Graph:
    """Convert pairs, a frame or any graph, to the direction and types of `like`.

    Its `type_names` begin with those of `like`, so their `type_codes` agree.
    """
    # Two pairs look like a matrix, which could not be a grown graph.
    shape: tuple = getattr(value, "shape", ())
    two_wide = shape[1:] == (2,) and (shape[0] != 2 or len(like) > 2)
    if is_frame(value) and (two_wide or _columns_by_row(value) is None):
        graph = _from_frame(value, like)
    elif sparse.issparse(value) or (len(shape) == 2 and not two_wide):
        graph = as_graph(value)
    elif is_collection(value) and not is_graph_object(value):
        graph = Graph.from_edges(value, directed=like.directed, types=False)
    else:
        graph = as_graph(value)
    if graph.directed != like.directed:
        graph = union([graph], like.directed)
    check_alike(like.attributes + graph.attributes)
    return graph._with(index=_typed_like(graph, like))


def _from_frame(frame: Any, like: Graph) -> Graph:
    """Read the columns that `like` was built from, or that are named as its types."""
    present = {name for name in column_names(frame) if isinstance(name, str)}
    columns, graphs = like.index.type_columns, []
    # In a typed graph, a name that stood for several types no longer says which.
    usable = present & set(columns) if like.index.paired else present
    for source, target, weight, *types in like.index.relations:
        source = source if source in usable else types[0]
        target = target if target in usable else types[1]
        if source != target and {source, target} <= usable:
            bare = like.index.paired and type(next(iter(frame[source]), 0)) is not tuple
            named = source, target, weight if weight in present else "weight"
            kinds = types if bare else False
            graphs.append(
                Graph.from_dataframe(frame, *named, like.directed, types=kinds)
            )
    if graphs:
        return graphs[0] if len(graphs) == 1 else union(graphs)
    if has_named_ends(frame) or 2 not in (frame.shape[1], len(present & set(columns))):
        return Graph.from_dataframe(frame, directed=like.directed, types=False)
    pairs = np.column_stack(pair_columns(frame, columns))
    return Graph.from_edges(pairs, directed=like.directed)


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
    return replace(index, codes=codes, type_names=names)


def _guess_types(graph: Graph, like: Graph) -> np.ndarray:
    """Give a new node the only type that its known neighbours link to, or None."""
    rows = like.index.find(graph.index.keys)
    sides, possible = like.pairing
    linked = (possible + possible.T).tocsr()
    partner = np.full(len(like.type_names) + 1, -1)
    single = np.flatnonzero(np.diff(linked.indptr) == 1)
    partner[single] = linked.indices[linked.indptr[single]]
    codes = np.where(rows >= 0, sides[rows], -1)
    sources, targets = graph.to_undirected().adjacency.tocoo().coords
    for _ in range(3):  # also a newcomer's new neighbours, and theirs
        reached = (codes[targets] < 0) & (partner[codes[sources]] >= 0)
        codes[targets[reached]] = partner[codes[sources[reached]]]
    return as_objects([*like.type_names, None])[codes]
