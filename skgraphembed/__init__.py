"""Fast graph embeddings as scikit-learn transformers."""

from .datasets import (
    fetch_astroph,
    fetch_blogcatalog,
    fetch_cora,
    fetch_dblp,
    fetch_ego_facebook,
    fetch_email_eu,
    fetch_facebook_pages,
    fetch_mutag,
    fetch_ppi,
    fetch_wiki_vote,
    fetch_wikipedia,
)
from .graph import Graph
from .io import (
    PrecomputedEmbedding,
    read_adjlist,
    read_edgelist,
    read_mat,
    read_tu,
    read_vectors,
    to_dataframe,
    to_keyed_vectors,
    write_vectors,
)
from .methods.factorization.eigenmaps import LaplacianEigenmaps
from .methods.factorization.graph_factorization import GraphFactorization
from .methods.factorization.grarep import GraRep
from .methods.factorization.hope import HOPE
from .methods.factorization.netmf import NetMF
from .methods.factorization.prone import ProNE
from .methods.graphs.pooled import PooledEmbedding
from .methods.graphs.virtual_node import VirtualNodeEmbedding
from .methods.graphs.walk_distribution import AnonymousWalkDistribution
from .methods.graphs.walk_embedding import AnonymousWalkEmbedding
from .methods.links.dataset import make_link_dataset
from .methods.links.edge_features import EdgeFeatures
from .methods.links.link_features import LinkFeatures
from .methods.walks.deepwalk import DeepWalk
from .methods.walks.line import LINE
from .methods.walks.node2vec import Node2Vec
from .methods.walks.random_walks import random_walks
from .metrics import TopKF1Scorer, reconstruction_loss, top_k_f1_score
from .plot import plot_embedding, plot_search

__version__ = "0.1.0"

__all__ = [
    "HOPE",
    "LINE",
    "AnonymousWalkDistribution",
    "AnonymousWalkEmbedding",
    "DeepWalk",
    "EdgeFeatures",
    "GraRep",
    "Graph",
    "GraphFactorization",
    "LaplacianEigenmaps",
    "LinkFeatures",
    "NetMF",
    "Node2Vec",
    "PooledEmbedding",
    "PrecomputedEmbedding",
    "ProNE",
    "TopKF1Scorer",
    "VirtualNodeEmbedding",
    "fetch_astroph",
    "fetch_blogcatalog",
    "fetch_cora",
    "fetch_dblp",
    "fetch_ego_facebook",
    "fetch_email_eu",
    "fetch_facebook_pages",
    "fetch_mutag",
    "fetch_ppi",
    "fetch_wiki_vote",
    "fetch_wikipedia",
    "make_link_dataset",
    "plot_embedding",
    "plot_search",
    "random_walks",
    "read_adjlist",
    "read_edgelist",
    "read_mat",
    "read_tu",
    "read_vectors",
    "reconstruction_loss",
    "to_dataframe",
    "to_keyed_vectors",
    "top_k_f1_score",
    "write_vectors",
]
