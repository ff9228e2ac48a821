"""Give a later graph the direction, the relation and the types of the fitted one."""

from dataclasses import replace

import numpy as np

from .._utils.errors import OptionError
from ..graph import Graph, NodeIndex
from ..graph.attributes import check_alike
from ..graph.values import as_objects


def conform(graph: Graph, fitted: Graph, directed: bool) -> Graph:
    """Return `graph` in the form of `fitted`, whose `type_names` then come first."""
    graph = graph.with_direction(directed)
    if fitted.has_relations and len(fitted.relations) == 1 and not graph.has_relations:
        graph = graph.with_relation(fitted.relations[0])
    check_alike(fitted.attributes + graph.attributes)
    return graph.with_parts(index=_typed_index(graph, fitted))


def _typed_index(graph: Graph, fitted: Graph) -> NodeIndex:
    index, known = graph.index, fitted.type_names
    if fitted.index.paired:
        index = index.as_pairs(known)
    elif index.paired:
        raise ValueError("The fitted ids are no pairs (type, id), so pass types=False.")
    if not known:
        return replace(index, codes=None, type_names=())
    if index.codes is None:
        return NodeIndex.typed(index.keys, _types_by_edges(graph, fitted), False, known)
    no_nodes = replace(fitted.index.subset(np.zeros(0, int)), roles=())
    index = NodeIndex.concatenate([no_nodes, index])  # for the order of the types
    _check_sides(index, fitted.index)
    return index


def _types_by_edges(graph: Graph, fitted: Graph) -> np.ndarray:
    """Give a new node the only type that its known neighbours link to, or None."""
    rows = fitted.index.find(graph.index.keys)
    is_new = rows < 0
    n_nodes = len(fitted) + int(is_new.sum())
    rows[is_new] = np.arange(len(fitted), n_nodes)
    ends = rows[np.array(graph.adjacency.tocoo().coords)]
    sides = fitted.pairing.extended(ends, n_nodes).sides[rows]
    return as_objects([*fitted.type_names, None])[sides]


def _check_sides(later: NodeIndex, fitted: NodeIndex) -> None:
    """Ask if two columns that shared no number at the fit now share one.

    The fit would have asked too, had it seen these rows.
    """
    types_were_given = all(roles.paired for roles in fitted.roles)
    if types_were_given or fitted.paired or later.keys.dtype == object:
        return
    assert fitted.codes is not None and later.codes is not None
    rows = fitted.find(later.keys)
    moved = later.keys[(rows >= 0) & (fitted.codes[rows] != later.codes)]
    if len(moved):
        raise OptionError(
            f"The id {moved[0]} was in the other column at the fit.",
            "Build the first graph with {} if it is another thing there, or else {}.",
            ("types", fitted.type_names[:2]),
            ("types", False),
        )
