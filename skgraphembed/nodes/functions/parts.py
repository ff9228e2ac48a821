"""Two ways to bring attributes to one scale: as numbers, and as counts of words.

scikit-learn's transformers learn the scales. Only their arrays are kept, so that a
stored model opens under any version of it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, normalize

from ..._utils.storage import stored_as
from ...linalg.dense import reciprocal, with_row_length
from ...linalg.randomized import principal_axes, randomized_svd

_LEAST_DEVIATION = 0.1
_PASSES, _ROUNDING = 4, 1e-4
_TOPIC_POWER = 0.25


@stored_as("attribute_numbers")
@dataclass(frozen=True)
class Numbers:
    """Standardised columns with tamed outliers, and a flag for each that has gaps."""

    columns: np.ndarray
    median: np.ndarray
    per_unit: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    has_gaps: np.ndarray

    @classmethod
    def learn(cls, matrix: Any, columns: np.ndarray) -> Self:
        """Learn from these columns of a dense or sparse matrix."""
        values = np.array(_dense(matrix, columns), float, order="F")
        gaps = np.isnan(values)
        values[:, gaps.all(axis=0)] = 0
        median = np.nanmedian(values, axis=0)
        # Most of a column may equal its median, as in a rare flag.
        distances = (each[each > 0] for each in abs(values - median).T)
        spans = [2 * np.quantile(each, 0.9) if len(each) else 0 for each in distances]
        per_unit = reciprocal(np.array(spans, float))
        scaler = StandardScaler().fit(_tamed(values, median, per_unit))
        scale = 1 / np.maximum(np.sqrt(scaler.var_), _LEAST_DEVIATION)
        has_gaps = gaps.any(axis=0) & ~gaps.all(axis=0)
        return cls(columns, median, per_unit, scaler.mean_, scale, has_gaps)

    def __call__(self, matrix: Any) -> np.ndarray:
        values = _tamed(_dense(matrix, self.columns), self.median, self.per_unit)
        values -= self.mean
        values *= self.scale
        values[gaps := np.isnan(values)] = 0
        return np.hstack([values, 2 * gaps[:, self.has_gaps]], dtype=np.float32)


def _dense(matrix: Any, columns: np.ndarray) -> np.ndarray:
    if sparse.issparse(matrix):
        return _picked(matrix, columns).toarray()
    return matrix if len(columns) == matrix.shape[1] else matrix[:, columns]


def _tamed(values: np.ndarray, median: np.ndarray, per_unit: np.ndarray) -> np.ndarray:
    """Keep the bulk of each column as it is, and press its tails together."""
    values = (values - median) * per_unit
    tails = values[far := abs(values) > 1]
    values[far] = np.copysign(1 + np.log1p(np.log(abs(tails))), tails)
    return values


@stored_as("attribute_words")
@dataclass(frozen=True)
class Words:
    """The main topics of TF-IDF rows. A category is a document of one word."""

    columns: np.ndarray
    weights: np.ndarray
    topics: np.ndarray
    centre: np.ndarray

    @classmethod
    def learn(
        cls, matrix: Any, columns: np.ndarray, rank: int, rng: np.random.Generator
    ) -> Self:
        """Learn from these columns, none of them empty, of a dense or sparse matrix."""
        counts = _counts(matrix, columns)
        per_usual = counts.count_nonzero(axis=0) * reciprocal(abs(counts).sum(axis=0))
        weights = (TfidfTransformer().fit(counts).idf_ * per_usual).astype(np.float32)
        rows = _unit_rows(counts, weights)
        left, values, topics = randomized_svd(rows, rank + 1, _PASSES, rng)
        mean = rows.mean(axis=0)
        values, axes = principal_axes(left * values - mean @ topics, rank)
        real = values > _ROUNDING * len(left) ** 0.5  # equal rows have no topics
        # The stronger a topic, the less of it is chance.
        topics = topics @ (axes * values**_TOPIC_POWER)[:, real].astype(np.float32)
        return cls(columns, weights, topics, mean @ topics)

    def __call__(self, matrix: Any) -> np.ndarray:
        rows = _unit_rows(_counts(matrix, self.columns), self.weights)
        # A text counts for more than one number, and for less than one for each topic.
        lengths = self.topics.shape[1] ** 0.25 * (abs(rows).sum(axis=1) > 0)
        return with_row_length(rows @ self.topics - self.centre, lengths)


def _counts(matrix: Any, columns: np.ndarray) -> sparse.csr_array:
    """Return these columns, and one more word that stands for having none of them."""
    counts = _picked(sparse.csr_array(matrix, dtype=np.float32), columns)
    np.nan_to_num(counts.data, copy=False)
    counts.eliminate_zeros()
    empty = sparse.csr_array(np.diff(counts.indptr)[:, None] == 0)
    return sparse.hstack([counts, empty], format="csr", dtype=np.float32)


def _unit_rows(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    counts.data *= weights[counts.indices]
    return sparse.csr_array(normalize(counts, copy=False))


def _picked(matrix: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    """Return a copy of these columns. Indexing would cost time for every other one."""
    places = pd.Index(columns).get_indexer(matrix.indices)
    kept = places >= 0
    starts = np.append(0, np.cumsum(kept))[matrix.indptr]
    shape = matrix.shape[0], len(columns)
    return sparse.csr_array((matrix.data[kept], places[kept], starts), shape)
