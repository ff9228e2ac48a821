"""Graphs from files, and vectors to and from them."""

from ..nodes.precomputed import PrecomputedEmbedding
from .adjlist import read_adjlist
from .edgelist import read_edgelist
from .export import to_dataframe, to_keyed_vectors
from .mat import read_mat
from .tu import read_tu
from .vectors import read_vectors, write_vectors

__all__ = [
    "PrecomputedEmbedding",
    "read_adjlist",
    "read_edgelist",
    "read_mat",
    "read_tu",
    "read_vectors",
    "to_dataframe",
    "to_keyed_vectors",
    "write_vectors",
]
