"""The options that name labels and attributes, and the question if none is set."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from numbers import Real

import numpy as np

from .._utils.parameters import NONE, Rule, instance
from ..graph import Graph
from ..graph.network import Network, flat

NODE_LABEL = instance("the name of a node attribute", Hashable)
NODE_ATTRIBUTES = NONE | Rule(
    "False or the name of a node attribute or a list of such names",
    lambda v: v is False or (isinstance(v, str | list | tuple) and len(v) > 0),
)
#: Weights, igraph's ids, and what NetworkX's generators note of how they made a graph.
_NOT_DESCRIPTIVE = {"weight", "edge_weight", "name"}
_NOT_DESCRIPTIVE |= {"bipartite", "block", "club", "pos", "subset"}
#: Numbers with no more distinct values than these may well be categories, such as the
#: masses or the atomic numbers of the elements in a collection of molecules.
_MAX_FRACTIONS, _MAX_INTEGERS = 50, 100


def refuse_ignored_attributes(
    graphs: list[Graph | Network], options: Collection[str]
) -> None:
    """Raise if the graphs have attributes that one of these unset options could use."""
    networks = [g for g in graphs if isinstance(g, Network) and len(g.nodes)]
    takes_numbers = "node_attributes" in options
    # The features of PyTorch Geometric are used without being named.
    if takes_numbers and any(network.features for network in networks):
        return
    columns = list(_varying_columns([network.node_data for network in networks]))
    if "edge_label" in options:
        columns += _varying_columns([n.edge_data for n in networks if len(n.sources)])
    usable = [name for name, values in columns if takes_numbers or _are_labels(values)]
    if usable:
        raise ValueError(
            f"The graphs have the attributes {usable}, which would be ignored. Name "
            f"those to use in {'= or '.join(options)}=, or pass node_label=False to do "
            "without."
        )


def _varying_columns(tables: list[Mapping]) -> Iterator[tuple[Hashable, list]]:
    """Yield the attributes that are never missing and not always the same."""
    for name in tables[0] if tables else ():
        if name not in _NOT_DESCRIPTIVE and all(name in table for table in tables):
            values = [x for table in tables for x in flat(table[name]).tolist()]
            same = (np.array_equal(value, values[0]) for value in values)
            if not (any(value is None for value in values) or all(same)):
                yield name, values


def _are_labels(values: list) -> bool:
    hashable = all(isinstance(value, Hashable) for value in values)
    return hashable and not are_measurements(list(set(values)), len(values))


def are_measurements(distinct: list, n_labels: int) -> bool:
    """Whether the labels are numbers, or tuples of them, that repeat too seldom."""
    values = [x for each in distinct for x in (each if type(each) is tuple else [each])]
    if not all(isinstance(value, Real) for value in values):
        return False
    if any(value % 1 for value in values):
        return len(distinct) > min(_MAX_FRACTIONS, n_labels / 2)
    return len(distinct) > max(_MAX_INTEGERS, n_labels / 2)
