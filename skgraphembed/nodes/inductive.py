"""What the methods that learn a function share: samples, local edges and a decoder."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from .._utils.storage import stored_as
from ..embedding.decoders import Decoder, Ranker, Targets
from ..embedding.growing import GrowingGraph
from ..linalg.csr import entry_rows, without_loops
from ..linalg.dense import gram, row_dots
from ..linalg.propagate import step_matrix

#: Scales and axes are estimated from at most this many rows.
SAMPLE_SIZE = 2**15
#: The decoder's penalty, as a share of the largest variance. Without it, weak axes
#: would memorise the known edges.
_RIDGE = 0.02


def sample(
    rows: np.ndarray, rng: np.random.Generator, size: int = SAMPLE_SIZE
) -> np.ndarray:
    """Return all of the rows, or an ascending sample if they are many."""
    return rows if len(rows) <= size else np.sort(rng.choice(rows, size, replace=False))


def by_direction(adjacency: sparse.csr_array, directed: bool) -> list[sparse.csr_array]:
    """Return the edges without self-loops: outgoing, and if directed also incoming."""
    edges = without_loops(adjacency)
    return [edges, edges.T.tocsr()] if directed else [edges]


def edges_around(
    graph: GrowingGraph, rows: np.ndarray
) -> tuple[np.ndarray, sparse.csr_array]:
    """Return `rows` and then their neighbours, and among these the edges of `rows`."""
    leaving, arriving = graph.leaving(rows), graph.arriving(rows)
    neighbours = np.union1d(leaving.indices, arriving.indices)
    nodes = np.append(rows, np.setdiff1d(neighbours, rows))
    order = np.argsort(nodes)

    def renumbered(edges: sparse.csr_array) -> sparse.csr_array:
        columns = order[np.searchsorted(nodes, edges.indices, sorter=order)]
        ends = entry_rows(edges), columns
        return sparse.csr_array((edges.data, ends), (len(nodes),) * 2)

    return nodes, renumbered(leaving).maximum(renumbered(arriving).T)


@stored_as("bilinear")
@dataclass(frozen=True)
class Bilinear(Decoder):
    """(source[u] · weights + bias) · target[v], on the first ``len(bias)`` columns.

    It decodes vectors that were not trained to predict edges. Neighbours need not be
    alike: users may link to items, and leaves to hubs.
    """

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, adjacency: sparse.csr_array, seed: int) -> Self:
        """Regress the mean vector of a node's neighbours on the node's own."""
        rng = np.random.default_rng(seed)
        # The cost is cubic in the width, so the padding of zeros is left out.
        width = 1 + np.flatnonzero(vectors.any(axis=0)).max(initial=0)
        table = vectors[:, :width]
        rows = sample(np.flatnonzero(np.diff(adjacency.indptr)), rng)
        if not table[rows].any():  # with nothing to learn from, like links to like
            identity = np.eye(width, dtype=np.float32)
            return cls(vectors, vectors, identity, np.zeros(width, np.float32))
        nodes = table[sample(np.flatnonzero(table.any(axis=1)), rng)]
        sources = table[rows]
        targets = (step_matrix(adjacency[rows]) @ vectors)[:, :width]
        source_mean, target_mean = sources.mean(axis=0), targets.mean(axis=0)
        node_mean = nodes.mean(axis=0)
        sources -= source_mean
        # As in linear discriminant analysis, a target is set against all nodes.
        left, right = _precision(sources), _precision(nodes - node_mean)
        weights = left @ gram(sources, targets - target_mean) @ right / len(rows)
        bias = (target_mean - node_mean) @ right - source_mean @ weights
        return cls(
            vectors, vectors, weights.astype(np.float32), bias.astype(np.float32)
        )

    def _formula(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return row_dots(self._queries(left), right[:, : len(self.bias)])

    def ranker(self, targets: Targets) -> Ranker:
        columns = self.target[targets, : len(self.bias)].T
        return lambda sources: self._queries(sources.source) @ columns

    def _queries(self, sources: np.ndarray) -> np.ndarray:
        return sources[:, : len(self.bias)] @ self.weights + self.bias


def _precision(centred: np.ndarray) -> np.ndarray:
    """Return the inverse of the covariance, with a ridge."""
    covariance = gram(centred, centred) / len(centred)
    ridge = _RIDGE * np.linalg.eigvalsh(covariance)[-1] + 1e-6
    return np.linalg.inv(covariance + ridge * np.eye(len(covariance)))
