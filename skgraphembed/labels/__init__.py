"""Features and predictions from the labels that some nodes are known to have."""

from .classifier import NodeClassifier
from .neighbor_labels import NeighborLabels
from .regressor import NodeRegressor

__all__ = ["NeighborLabels", "NodeClassifier", "NodeRegressor"]
