"""Train the vector of one extra node, against nodes whose vectors are frozen.

The loss is skip-gram's: tell the node's neighbours from as many noise nodes. It is
convex in the one free vector, so its minimum depends on no start and no batch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from .._utils.storage import stored_as
from ..walks.training import noise_weights
from .newton import minimize

_MAX_NOISE_NODES = 512
_NS_EXPONENT = 0.75
_TOLERANCE = 1e-4


@stored_as("virtual_nodes")
@dataclass(frozen=True)
class VirtualNodes:
    """The vectors of `noise` nodes, their `shares`, and a map from rows to contexts.

    Contexts are centred and scaled, so that one penalty suits every embedder.
    """

    noise: np.ndarray
    shares: np.ndarray
    centre: np.ndarray
    scale: float

    @classmethod
    def beside(cls, degrees: np.ndarray, table: np.ndarray, seed: int) -> Self:
        """Prepare to add nodes to those of these degrees and vectors."""
        degrees = degrees * table.any(axis=1)
        shares = noise_weights(degrees if degrees.any() else degrees + 1, _NS_EXPONENT)
        if len(shares) > _MAX_NOISE_NODES:
            draws = np.random.default_rng(seed).multinomial(_MAX_NOISE_NODES, shares)
            shares = draws / _MAX_NOISE_NODES
        noise, shares = table[shares > 0], shares[shares > 0].astype(np.float32)
        centre = shares @ noise
        spread = np.sqrt(shares @ np.square(noise - centre, dtype=float).sum(1))
        return cls(noise, shares, centre, float(1 / spread) if spread else 0.0)

    def embed(self, neighbours: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the vector of a node with edges of these weights to these vectors."""
        embedded, width = neighbours.any(axis=1), neighbours.shape[1]
        neighbours, weights = neighbours[embedded], weights[embedded]
        if not (degree := float(weights.sum())):
            return np.zeros(width, np.float32)
        contexts = (np.vstack([neighbours, self.noise]) - self.centre) * self.scale
        contexts[len(neighbours) :] *= -1
        # The loss is divided by the degree, so that one tolerance suits every node.
        weights = np.concatenate([weights / degree, self.shares], dtype=np.float32)

        def objective(vector: np.ndarray) -> tuple[float, np.ndarray, Callable]:
            logits = contexts @ vector
            misses = expit(-logits)

            def curvature() -> np.ndarray:
                rows = contexts * np.sqrt(weights * misses * (1 - misses))[:, None]
                return rows.T @ rows

            loss = weights @ np.logaddexp(0, -logits)
            return loss, -(weights * misses) @ contexts, curvature

        return minimize(objective, width, 1 / degree, _TOLERANCE)
