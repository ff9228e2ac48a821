"""The estimator contract, written once: validation, reuse, lookup and tags."""

from .embedder import FEATURE_LENGTH, Encoding, NodeEmbedder
from .estimator import Estimator
from .lookup import NodeLookup

__all__ = ["FEATURE_LENGTH", "Encoding", "Estimator", "NodeEmbedder", "NodeLookup"]
