"""Fast graph embeddings as scikit-learn transformers."""

from . import datasets, io, plot
from .datasets import *  # noqa: F403
from .graph import Graph
from .io import *  # noqa: F403
from .methods import factorization, graphs
from .methods.factorization import *  # noqa: F403
from .methods.factorization.prone import ProNE
from .methods.graphs import *  # noqa: F403
from .methods.links.dataset import make_link_dataset
from .methods.links.edge_features import EdgeFeatures
from .methods.links.link_features import LinkFeatures
from .methods.walks.deepwalk import DeepWalk
from .methods.walks.line import LINE
from .methods.walks.node2vec import Node2Vec
from .methods.walks.random_walks import random_walks
from .metrics import TopKF1Scorer, reconstruction_loss, top_k_f1_score
from .plot import *  # noqa: F403

__version__ = "0.1.0"

__all__ = [
    "LINE",
    "DeepWalk",
    "EdgeFeatures",
    "Graph",
    "LinkFeatures",
    "Node2Vec",
    "ProNE",
    "TopKF1Scorer",
    "make_link_dataset",
    "random_walks",
    "reconstruction_loss",
    "top_k_f1_score",
]
__all__ += io.__all__ + factorization.__all__ + graphs.__all__
__all__ += datasets.__all__ + plot.__all__
