"""Decoders: from the rows of two nodes to the similarity that a method models."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from .._utils.lazy import lazy
from .._utils.storage import stored_as
from ..linalg.dense import reciprocal, row_dots, row_lengths

RowMap = Callable[[np.ndarray], np.ndarray]
#: Row numbers, or a slice of rows, which copies no table.
Targets = np.ndarray | slice
#: Takes a decoder on some sources, and scores each of them against every target.
Ranker = Callable[[Any], np.ndarray]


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
    def ranker(self, targets: Targets) -> Ranker:
        """Return the function that scores these targets; higher is likelier."""

    def with_rows(self, remap: RowMap, origins: np.ndarray) -> Self:
        """Return this decoder on other nodes.

        `remap` turns a table of vectors into the new one, as by averaging rows. What
        cannot be averaged, such as a path in a tree, is copied instead: new row i takes
        that of old row ``origins[i]``, or zeros for -1.
        """
        source = remap(self.source)
        target = source if self.target is self.source else remap(self.target)
        return replace(self, source=source, target=target)

    def take(self, rows: np.ndarray) -> Self:
        """Return this decoder on some of its nodes, with tables of its own."""
        return self.with_rows(lambda table: table[rows], rows)

    def node_tables(self) -> list[str]:
        """Name the fields that have a row for each node: those that `take` replaces."""
        empty = self.take(np.arange(0))
        names = (each.name for each in fields(self))
        return [n for n in names if getattr(self, n) is not getattr(empty, n)]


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

    def ranker(self, targets: Targets) -> Ranker:
        columns = self.target[targets].T
        if self.prior is None:
            return lambda sources: sources.source @ columns
        prior = self.prior[targets]
        return lambda sources: sources.source @ columns + prior

    def with_rows(self, remap: RowMap, origins: np.ndarray) -> Self:
        moved = super().with_rows(remap, origins)
        if self.prior is None:
            return moved
        return replace(moved, prior=self.prior[origins] * (origins >= 0))


class Cosine(Decoder):
    """The cosine of two rows of one table, which is 0 for a row of zeros."""

    def _formula(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        lengths = row_lengths(left) * row_lengths(right)
        return row_dots(left, right) * reciprocal(lengths)

    @lazy
    def scales(self) -> np.ndarray:
        """The factor that gives each row the length 1, or 0 for a row of zeros."""
        # In float32 this is far quicker than `row_lengths`.
        lengths = np.sqrt(np.vecdot(self.target, self.target))
        return reciprocal(lengths).astype(np.float32)

    def ranker(self, targets: Targets, weight: float = 1.0) -> Ranker:
        columns, scales = self.target[targets].T, self.scales[targets]

        def cosines(sources: Cosine) -> np.ndarray:
            directions = weight * sources.source * sources.scales[:, None]
            return directions @ columns * scales

        return cosines


@stored_as("inner_product_ranked_with_cosine")
@dataclass(frozen=True, kw_only=True)
class RankedWithCosine(InnerProduct):
    """An inner product whose rankings also count the cosine of two nodes' features.

    Factors see only shared neighbours, and spend their rank on the densest parts.
    """

    features: np.ndarray
    #: The default is ProNE's, tuned on the link benchmarks.
    cosine_weight: float = 3.0

    @lazy
    def cosine(self) -> Cosine:
        """The decoder of the features."""
        return Cosine(self.features, self.features)

    def ranker(self, targets: Targets) -> Ranker:
        products = super().ranker(targets)
        cosines = self.cosine.ranker(targets, self.cosine_weight)
        return lambda sources: products(sources) + cosines(sources.cosine)

    def with_rows(self, remap: RowMap, origins: np.ndarray) -> Self:
        return replace(super().with_rows(remap, origins), features=remap(self.features))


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

    @lazy
    def _in_float64(self) -> tuple[np.ndarray, np.ndarray]:
        """The targets and their squared lengths. In float32, near rows would cancel."""
        rows = self.target.astype(np.float64)
        return rows, row_dots(rows, rows)

    def ranker(self, targets: Targets) -> Ranker:
        rows, squares = (each[targets] for each in self._in_float64)
        return lambda sources: 2.0 * sources.source @ rows.T - squares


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

    def ranker(self, targets: Targets) -> Ranker:
        paths, n_forks = self.target[targets], len(self.forks)
        leaves, depths = np.nonzero(paths)
        turns = paths[leaves, depths]
        taken = sparse.csr_array(
            (np.ones(len(turns)), (leaves, abs(turns) - 1 + n_forks * (turns < 0))),
            shape=(len(paths), 2 * n_forks),
        )

        def log_probabilities(sources: TreeSoftmax) -> np.ndarray:
            logits = self.forks @ sources.source.T
            return (taken @ log_expit(np.vstack([logits, -logits]))).T

        return log_probabilities

    def with_rows(self, remap: RowMap, origins: np.ndarray) -> Self:
        paths = self.target[origins] * (origins >= 0)[:, None]
        return replace(self, source=remap(self.source), target=paths)
