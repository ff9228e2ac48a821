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

#: A rare flag is scaled as if it had this deviation, or it would swamp the others.
_LEAST_DEVIATION = 0.1
#: A topic is scaled by its singular value to this power, since weak ones are mostly
#: noise. Tuned on the attribute benchmarks.
_TOPIC_POWER = 0.25
_SVD_PASSES, _ROUNDING = 4, 1e-4


@stored_as("attribute_numbers")
@dataclass(frozen=True)
class NumberScaler:
    """Standardises columns, with outliers compressed, and flags missing values."""

    columns: np.ndarray
    median: np.ndarray
    inverse_span: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    has_gaps: np.ndarray

    @classmethod
    def fit(cls, matrix: Any, columns: np.ndarray) -> Self:
        """Fit on these columns of a dense or sparse matrix."""
        values = np.array(dense_columns(matrix, columns), float, order="F")
        gaps = np.isnan(values)
        values[:, gaps.all(axis=0)] = 0
        median = np.nanmedian(values, axis=0)
        # Unlike the interquartile range, this span is not 0 if most values are equal.
        distances = (each[each > 0] for each in abs(values - median).T)
        spans = [2 * np.quantile(each, 0.9) if len(each) else 0 for each in distances]
        inverse_span = reciprocal(np.array(spans, float))
        scaler = StandardScaler().fit(_compressed(values, median, inverse_span))
        scale = 1 / np.maximum(np.sqrt(scaler.var_), _LEAST_DEVIATION)
        has_gaps = gaps.any(axis=0) & ~gaps.all(axis=0)
        return cls(columns, median, inverse_span, scaler.mean_, scale, has_gaps)

    def transform(self, matrix: Any) -> np.ndarray:
        """Return the standardised columns, then the flags."""
        values = _compressed(
            dense_columns(matrix, self.columns), self.median, self.inverse_span
        )
        values -= self.mean
        values *= self.scale
        values[gaps := np.isnan(values)] = 0
        return np.hstack([values, 2 * gaps[:, self.has_gaps]], dtype=np.float32)


def dense_columns(matrix: Any, columns: np.ndarray) -> np.ndarray:
    """Return these ascending columns of a dense or sparse matrix."""
    if sparse.issparse(matrix):
        return _picked(matrix, columns).toarray()
    return matrix if len(columns) == matrix.shape[1] else matrix[:, columns]


def _compressed(
    values: np.ndarray, median: np.ndarray, inverse_span: np.ndarray
) -> np.ndarray:
    """Keep values within a span of the median linear, and take log log of others."""
    values = (values - median) * inverse_span
    tails = values[far := abs(values) > 1]
    values[far] = np.copysign(1 + np.log1p(np.log(abs(tails))), tails)
    return values


@stored_as("attribute_words")
@dataclass(frozen=True)
class TopicModel:
    """Latent semantic analysis: the principal components of TF-IDF rows."""

    columns: np.ndarray
    weights: np.ndarray
    topics: np.ndarray
    centre: np.ndarray

    @classmethod
    def fit(
        cls, matrix: Any, columns: np.ndarray, rank: int, rng: np.random.Generator
    ) -> Self:
        """Fit on these columns, none of them empty, of a dense or sparse matrix."""
        counts = _counts(matrix, columns)
        # Dividing by a column's mean count makes its unit irrelevant.
        inverse_mean = counts.count_nonzero(axis=0) * reciprocal(
            abs(counts).sum(axis=0)
        )
        weights = (TfidfTransformer().fit(counts).idf_ * inverse_mean).astype(
            np.float32
        )
        rows = _unit_rows(counts, weights)
        left, values, topics = randomized_svd(rows, rank + 1, _SVD_PASSES, rng)
        mean = rows.mean(axis=0)
        values, axes = principal_axes(left * values - mean @ topics, rank)
        real = values > _ROUNDING * len(left) ** 0.5  # equal rows have no topics
        topics = topics @ (axes * values**_TOPIC_POWER)[:, real].astype(np.float32)
        return cls(columns, weights, topics, mean @ topics)

    def transform(self, matrix: Any) -> np.ndarray:
        """Return a column for each topic."""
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
