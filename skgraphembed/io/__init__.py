"""Graphs from files, and vectors to and from them."""

from .adjlist import read_adjlist
from .edgelist import read_edgelist
from .export import to_dataframe, to_keyed_vectors
from .graphs import read_graph
from .mat import read_mat
from .tu import read_tu
from .vectors import write_vectors

__all__ = [
    "read_adjlist",
    "read_edgelist",
    "read_graph",
    "read_mat",
    "read_tu",
    "to_dataframe",
    "to_keyed_vectors",
    "write_vectors",
]
