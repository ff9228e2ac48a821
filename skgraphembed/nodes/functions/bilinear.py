"""A decoder for vectors that were not trained to predict edges."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..._utils.storage import stored_as
from ...embedding.decoders import Decoder, RowMap, Targets
from ...linalg.csr import transitions
from ...linalg.dense import gram, row_dots
from .edges import sample

# A ridge, in units of the strongest axis' variance. Weak axes only fit the known edges.
_RIDGE = 0.02


@stored_as("bilinear")
@dataclass(frozen=True)
class Bilinear(Decoder):
    """(source[u] · form + appeal) · target[v]."""

    form: np.ndarray
    appeal: np.ndarray

    def _formula(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return row_dots(left @ self.form + self.appeal, right)

    def ranker(self, targets: Targets) -> RowMap:
        columns = self.target[targets].T
        return lambda rows: (self.source[rows] @ self.form + self.appeal) @ columns


def fit_bilinear(table: np.ndarray, adjacency: sparse.csr_array, seed: int) -> Bilinear:
    """Fit by least squares where a step from each node leads.

    So neighbours need not be alike: users may link to items, and leaves to hubs.
    """
    rng, width = np.random.default_rng(seed), table.shape[1]
    rows = sample(np.flatnonzero(np.diff(adjacency.indptr)), rng)
    if not len(rows) or not table[rows].any():
        return Bilinear(table, table, np.eye(width, dtype="f"), np.zeros(width, "f"))
    anyone = table[sample(np.flatnonzero(table.any(axis=1)), rng)]
    steps = transitions(adjacency[rows]).astype(np.float32)
    sources, reached = table[rows], steps @ table
    mean, usual = sources.mean(axis=0), reached.mean(axis=0)
    sources, middle = sources - mean, anyone.mean(axis=0)
    left, right = _precision(sources), _precision(anyone - middle)
    form = left @ gram(sources, reached - usual) @ right / len(rows)
    appeal = (usual - middle) @ right - mean @ form
    return Bilinear(table, table, form.astype("f"), appeal.astype("f"))


def _precision(centred: np.ndarray) -> np.ndarray:
    covariance = gram(centred, centred) / len(centred)
    ridge = _RIDGE * np.linalg.norm(covariance, 2) + 1e-6
    return np.linalg.inv(covariance + ridge * np.eye(len(covariance)))
