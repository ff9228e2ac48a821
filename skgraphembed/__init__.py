"""Fast graph embeddings as scikit-learn transformers."""

from ._utils.cache import clear_cache
from .base import NodeEmbedder
from .cluster.backend import DaskBackend
from .cluster.embedding import DaskEmbedding
from .datasets.loaders import (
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
    read_adjlist,
    read_edgelist,
    read_graph,
    read_mat,
    read_tu,
    to_dataframe,
    to_keyed_vectors,
    write_vectors,
)
from .labels import NeighborLabels, NodeClassifier, NodeRegressor
from .links.dataset import make_link_dataset
from .links.edge_features import EdgeFeatures
from .links.edge_history import EdgeHistory
from .links.link_features import LinkFeatures
from .links.node_history import NodeHistory
from .links.overlap import NeighborhoodOverlap
from .links.recommender import LinkRecommender
from .metrics import TopKF1Scorer, recall_at_k, reconstruction_loss, top_k_f1_score
from .migrations.format_1 import restore_old_paths
from .nodes.attribute_embedding import AttributeEmbedding
from .nodes.deepwalk import DeepWalk
from .nodes.eigenmaps import LaplacianEigenmaps
from .nodes.graph_factorization import GraphFactorization
from .nodes.grarep import GraRep
from .nodes.hope import HOPE
from .nodes.line import LINE
from .nodes.metapath2vec import Metapath2Vec
from .nodes.netmf import NetMF
from .nodes.node2vec import Node2Vec
from .nodes.precomputed import PrecomputedEmbedding, read_vectors
from .nodes.prone import ProNE
from .nodes.role_embedding import RoleEmbedding
from .plot import plot_embedding, plot_search
from .triples import TriplePredictor
from .walks.random_walks import random_walks
from .whole_graphs.anonymous.distribution import AnonymousWalkDistribution
from .whole_graphs.anonymous.embedding import AnonymousWalkEmbedding
from .whole_graphs.pooled import PooledEmbedding
from .whole_graphs.virtual_node import VirtualNodeEmbedding
from .whole_graphs.weisfeiler_lehman import WeisfeilerLehman

__version__ = "0.4.0"

__all__ = [
    "HOPE",
    "LINE",
    "AnonymousWalkDistribution",
    "AnonymousWalkEmbedding",
    "AttributeEmbedding",
    "DaskBackend",
    "DaskEmbedding",
    "DeepWalk",
    "EdgeFeatures",
    "EdgeHistory",
    "GraRep",
    "Graph",
    "GraphFactorization",
    "LaplacianEigenmaps",
    "LinkFeatures",
    "LinkRecommender",
    "Metapath2Vec",
    "NeighborLabels",
    "NeighborhoodOverlap",
    "NetMF",
    "Node2Vec",
    "NodeClassifier",
    "NodeEmbedder",
    "NodeHistory",
    "NodeRegressor",
    "PooledEmbedding",
    "PrecomputedEmbedding",
    "ProNE",
    "RoleEmbedding",
    "TopKF1Scorer",
    "TriplePredictor",
    "VirtualNodeEmbedding",
    "WeisfeilerLehman",
    "clear_cache",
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
    "read_graph",
    "read_mat",
    "read_tu",
    "read_vectors",
    "recall_at_k",
    "reconstruction_loss",
    "to_dataframe",
    "to_keyed_vectors",
    "top_k_f1_score",
    "write_vectors",
]

# A stored scorer or Pipeline then names a function in a way that outlasts its file.
for _name in __all__:
    if not isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
restore_old_paths(globals())
