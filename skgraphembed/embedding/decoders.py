"""Decoders: from the rows of two nodes to the similarity that a method models."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from .._utils.storage import stored_as
from ..linalg.dense import row_dots

RowMap = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Decoder(ABC):
    """Tables with a row per node, and the formula that reads them.

    A method with one table passes it as both `source` and `target`.
    """

    source: np.ndarray
    target: np.ndarray

    def decode(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return the value of each pair of row numbers, where -1 is a row of zeros."""
        return self._formula(
            self.source[sources] * (sources >= 0)[:, None],
            self.target[targets] * (targets >= 0)[:, None],
        )

    @abstractmethod
    def _formula(self, left: np.ndarray, right: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def ranker(self, targets: np.ndarray) -> RowMap:
        """Return a map from source rows to a score per target; higher is likelier."""

    def with_rows(self, remap: RowMap, origins: np.ndarray) -> Self:
        """Return this decoder on other nodes.

        `remap` turns a table into the new one. `origins` holds the old row most like
        each new row, or -1, for what cannot be averaged.
        """
        source = remap(self.source)
        target = source if self.target is self.source else remap(self.target)
        return replace(self, source=source, target=target)

    def take(self, rows: np.ndarray) -> Self:
        """Return this decoder on some of its nodes."""
        return self.with_rows(lambda table: table[rows], rows)


@stored_as("inner_product")
@dataclass(frozen=True)
class InnerProduct(Decoder):
    """source[u] · target[v].

    `prior` is added to each target's score in a ranking, and not in `decode`. Its
    least value must be 0, which is what a node that is placed later gets.
    """

    prior: np.ndarray | None = None

    def _formula(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return row_dots(left, right)

    def ranker(self, targets: np.ndarray) -> RowMap:
        columns = self.target[targets].T
        prior = 0 if self.prior is None else self.prior[targets]
        return lambda sources: self.source[sources] @ columns + prior

    def with_rows(self, remap: RowMap, origins: np.ndarray) -> Self:
        moved = super().with_rows(remap, origins)
        if self.prior is None:
            return moved
        return replace(moved, prior=self.prior[origins] * (origins >= 0))


@stored_as("sigmoid")
class Sigmoid(InnerProduct):
    """σ(source[u] · target[v])."""

    def _formula(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return expit(row_dots(left, right).astype(np.float64))


class SquaredDistance(Decoder):
    """‖source[u] − target[v]‖², where nearer is likelier."""

    def _formula(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        gaps = left - right
        return row_dots(gaps, gaps)

    def ranker(self, targets: np.ndarray) -> RowMap:
        rows = self.target[targets].astype(np.float64)  # near rows would cancel
        squares = row_dots(rows, rows)
        return lambda sources: 2 * self.source[sources] @ rows.T - squares


@stored_as("tree_softmax")
@dataclass(frozen=True)
class TreeSoftmax(Decoder):
    """P(v | u): the product of σ(±source[u] · forks[k]) down the path to leaf v.

    Row v of `target` lists that path: k + 1 where the sign at fork k is plus,
    -(k + 1) where it is minus, then zeros.
    """

    forks: np.ndarray

    def _formula(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        total = np.zeros(len(right))
        for turns in right.T:
            logits = np.sign(turns) * row_dots(left, self.forks[abs(turns) - 1])
            total += log_expit(logits) * (turns != 0)
        return np.exp(total) * right.any(axis=1)

    def ranker(self, targets: np.ndarray) -> RowMap:
        paths, n_forks = self.target[targets], len(self.forks)
        leaves, depths = np.nonzero(paths)
        turns = paths[leaves, depths]
        taken = sparse.csr_array(
            (np.ones(len(turns)), (leaves, abs(turns) - 1 + n_forks * (turns < 0))),
            shape=(len(paths), 2 * n_forks),
        )

        def log_probabilities(sources: np.ndarray) -> np.ndarray:
            logits = self.forks @ self.source[sources].T
            return (taken @ log_expit(np.vstack([logits, -logits]))).T

        return log_probabilities

    def with_rows(self, remap: RowMap, origins: np.ndarray) -> Self:
        paths = self.target[origins] * (origins >= 0)[:, None]
        return replace(self, source=remap(self.source), target=paths)


class Encoding(NamedTuple):
    """What a method learns: the table that users get, and its decoder."""

    features: np.ndarray
    decoder: Decoder


def as_encoding(result: Encoding | np.ndarray) -> Encoding:
    """Give a bare table the inner product of its rows as its decoder."""
    if isinstance(result, Encoding):
        return result
    dense: Any = result
    table = np.asarray(dense.toarray() if sparse.issparse(dense) else dense, np.float32)
    return Encoding(table, InnerProduct(table, table))
