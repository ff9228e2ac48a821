"""Fast graph embeddings as scikit-learn transformers."""

from . import io
from .graph import Graph
from .io import *  # noqa: F403
from .methods import factorization, graphs
from .methods.factorization import *  # noqa: F403
from .methods.graphs import *  # noqa: F403
from .methods.walks.node2vec import Node2Vec
from .methods.walks.random_walks import random_walks

__version__ = "0.1.0"

__all__ = [
    "Graph",
    "Node2Vec",
    "random_walks",
]
__all__ += io.__all__ + factorization.__all__ + graphs.__all__
