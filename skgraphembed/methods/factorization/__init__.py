"""Methods that factorize a similarity matrix."""

from .eigenmaps import LaplacianEigenmaps
from .graph_factorization import GraphFactorization
from .grarep import GraRep
from .hope import HOPE
from .netmf import NetMF

__all__ = ["HOPE", "GraRep", "GraphFactorization", "LaplacianEigenmaps", "NetMF"]
