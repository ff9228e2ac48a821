"""Features for whole graphs and subgraphs."""

from .pooled import PooledEmbedding
from .virtual_node import VirtualNodeEmbedding
from .walk_distribution import AnonymousWalkDistribution
from .walk_embedding import AnonymousWalkEmbedding

__all__ = [
    "AnonymousWalkDistribution",
    "AnonymousWalkEmbedding",
    "PooledEmbedding",
    "VirtualNodeEmbedding",
]
