"""Walks that follow a metapath: a repeating sequence of node types or of relations."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.pairs import pair_keys
from .._utils.parameters import NONE, Rule
from ..graph import Graph
from ..graph.relation_groups import group_relations
from ..linalg.csr import entry_rows, select_entries
from .walker import Walker

Metapath = tuple[Hashable, ...]

METAPATHS = NONE | Rule(
    'a list of metapaths, such as [("author", "paper", "author")]',
    lambda value: isinstance(value, list | tuple) and len(value) > 0,
)
_MAX_LISTED = 30


class MetapathWalker(Walker):
    """Walks that take their steps in turn, each along the edges of its own matrix.

    These are first-order walks on a graph of states, with a layer of nodes for each
    step and arcs from each layer to the next. `graph` holds the edges of all the steps,
    weighted so that each step carries as much as any other.
    """

    def __init__(self, steps: Sequence[sparse.csr_array]) -> None:
        n_steps, n_nodes = len(steps), steps[0].shape[0]
        flows: sparse.csr_array = sum(step / step.sum() for step in steps)
        super().__init__(Graph(flows + flows.T))
        layers: list[list] = [[None] * n_steps for _ in steps]
        for layer, step in enumerate(steps):
            layers[layer][(layer + 1) % n_steps] = step
        states = Graph(sparse.block_array(layers), directed=True)
        self._on_states, self.has_dead_ends = Walker(states), True
        # A walk enters the metapath where it can go furthest, and early if that ties.
        reach = _reach(steps)
        self._entry = reach.argmax(axis=0) * n_nodes + np.arange(n_nodes)
        #: The nodes that can follow the metapath from its first step to its last.
        self.first_nodes = np.flatnonzero(reach[0] == n_steps)

    def walk(
        self, starts: np.ndarray, length: int, rng: np.random.Generator
    ) -> np.ndarray:
        states = self._on_states.walk(self._entry[starts], length, rng)
        return np.fmod(states, self.graph.n_nodes)  # This keeps the padding, -1.


def _reach(steps: Sequence[sparse.csr_array]) -> np.ndarray:
    """Return, for each step and node, how many steps of one round can follow."""
    reach = np.zeros((len(steps), steps[0].shape[0]), np.int32)
    for done in range(len(steps)):
        # A step gets one further if it has an edge to a node from which the next step
        # has got this far.
        ends = np.roll(reach == done, -1, axis=0)
        reach += [step @ end > 0 for step, end in zip(steps, ends, strict=True)]
    return reach


def as_metapaths(value: Sequence) -> list[Metapath]:
    """Return a list of metapaths, or one alone, as a list of tuples."""
    if not all(isinstance(each, list | tuple) for each in value):
        value = [value]
    return [tuple(metapath) for metapath in value]


def default_metapaths(graph: Graph, max_metapaths: int) -> list[Metapath]:
    """Return a metapath there and back along each relation, or group of relations."""
    names = graph.relations
    if len(names) > max_metapaths:
        groups = group_relations(graph, max_groups=max_metapaths)
        return [(group, group) for group in groups]
    by_types = {f"{a}-{b}": (a, b, a) for a, b in _linked_types(graph)}
    pairs = {frozenset(by_types[name]) for name in names if name in by_types}
    if len(pairs) == len(names):  # Each relation is a pair of types of its own.
        return [by_types[name] for name in names]
    # A bare name that a type also has would be read as the type.
    steps = [(name,) if name in graph.type_names else name for name in names]
    return [(step, step) for step in steps]


def metapath_steps(graph: Graph, metapath: Metapath) -> list[sparse.csr_array]:
    """Return the edges that each step may take, or raise if no walk can take them all.

    A step may cross an edge in either direction.
    """
    graph, types = graph.to_undirected(), graph.type_names
    groups = [_relation_group(name, graph) for name in metapath]
    if len(metapath) > 1 and all(name in types for name in metapath):
        if metapath[0] != metapath[-1]:
            raise ValueError(
                f"A metapath repeats, so {metapath} must end with its first type."
            )
        steps = [_edges_between(graph, *pair) for pair in pairwise(metapath)]
    elif metapath and all(groups):
        edges = {group: graph.select(*group).adjacency for group in set(groups)}
        steps = [edges[group] for group in groups]
    else:
        raise ValueError(
            f"The metapath {metapath} must list only types or only relations. The "
            f"graph has the types {types}, which types= sets, and the "
            f"relations {graph.relations[:_MAX_LISTED]}."
        )
    if _reach(steps)[0].max() < len(steps):
        raise ValueError(f"No path in the graph follows the metapath {metapath}.")
    return steps


def _relation_group(name: Any, graph: Graph) -> tuple:
    """Return the relations that a step names, or none if one is unknown."""
    several = isinstance(name, list | tuple) and name not in graph.relations
    group = tuple(name) if several else (name,)
    return group if all(each in graph.relations for each in group) else ()


def _edges_between(
    graph: Graph, source: Hashable, target: Hashable
) -> sparse.csr_array:
    adjacency, codes = graph.adjacency, np.asarray(graph.type_codes)
    is_source = codes == graph.type_names.index(source)
    is_target = codes == graph.type_names.index(target)
    between = is_source[entry_rows(adjacency)] & is_target[adjacency.indices]
    return select_entries(adjacency, between)


def _linked_types(graph: Graph) -> list[tuple]:
    """Return the pairs of types that an edge joins, in both orders."""
    codes, names = graph.type_codes, graph.type_names
    if codes is None:
        return []
    adjacency = graph.to_undirected().adjacency
    keys = pair_keys(codes[entry_rows(adjacency)], codes[adjacency.indices], len(names))
    pairs = (divmod(key, len(names)) for key in np.unique(keys))
    return [(names[source], names[target]) for source, target in pairs]
