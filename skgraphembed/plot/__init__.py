"""Pictures of embeddings and of searches. They need the ``plot`` extra."""

from .embedding import plot_embedding
from .search import plot_search

__all__ = ["plot_embedding", "plot_search"]
