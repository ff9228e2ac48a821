"""Two ways to bring attributes to one scale: as numbers, and as counts of words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from ..._utils.storage import stored_as
from ...linalg.dense import reciprocal, with_row_length
from ...linalg.randomized import principal_axes, randomized_svd

#: A rare flag is scaled as if it had this deviation, or it would swamp the others.
_MIN_DEVIATION = 0.1
#: A topic is scaled by its singular value to this power, since weak ones are noise.
_TOPIC_POWER = 0.25
_SVD_PASSES = 4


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
        spans = np.zeros(len(columns))
        for column, distances in enumerate(abs(values - median).T):
            if (distances > 0).any():
                spans[column] = 2 * np.quantile(distances[distances > 0], 0.9)
        inverse_span = reciprocal(spans)
        values = _compressed(values, median, inverse_span)
        mean = np.nanmean(values, axis=0)
        scale = 1 / np.maximum(np.nanstd(values, axis=0), _MIN_DEVIATION)
        has_gaps = gaps.any(axis=0) & ~gaps.all(axis=0)
        return cls(columns, median, inverse_span, mean, scale, has_gaps)

    def transform(self, matrix: Any) -> np.ndarray:
        """Return the standardised columns, then the flags."""
        values = dense_columns(matrix, self.columns)
        values = _compressed(values, self.median, self.inverse_span)
        values -= self.mean
        values *= self.scale
        gaps = np.isnan(values)
        values[gaps] = 0
        return np.hstack([values, 2 * gaps[:, self.has_gaps]], dtype=np.float32)


def dense_columns(matrix: Any, columns: np.ndarray) -> np.ndarray:
    """Return these ascending columns of a dense or sparse matrix."""
    if sparse.issparse(matrix):
        return matrix[:, columns].toarray()
    return matrix if len(columns) == matrix.shape[1] else matrix[:, columns]


def _compressed(
    values: np.ndarray, median: np.ndarray, inverse_span: np.ndarray
) -> np.ndarray:
    """Keep values within a span of the median linear, and take log log of others."""
    values = (values - median) * inverse_span
    far = abs(values) > 1
    values[far] = np.copysign(1 + np.log1p(np.log(abs(values[far]))), values[far])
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
        weights = TfidfTransformer().fit(counts).idf_.astype(np.float32)
        rows = _unit_rows(counts, weights)
        # Centring would make the rows dense, so it is done after the SVD.
        left, values, right = randomized_svd(rows, rank + 1, _SVD_PASSES, rng)
        mean = rows.mean(axis=0)
        values, axes = principal_axes(left * values - mean @ right, rank)
        axes = axes * values**_TOPIC_POWER
        # Equal rows have no topics but rounding errors.
        axes = axes[:, values > 1e-4 * len(left) ** 0.5]
        topics = right @ axes.astype(np.float32)
        return cls(columns, weights, topics, mean @ topics)

    def transform(self, matrix: Any) -> np.ndarray:
        """Return a column for each topic."""
        rows = _unit_rows(_counts(matrix, self.columns), self.weights)
        # A text counts for more than one number, and for less than one for each topic.
        lengths = self.topics.shape[1] ** 0.25 * (abs(rows).sum(axis=1) > 0)
        return with_row_length(rows @ self.topics - self.centre, lengths)


def _counts(matrix: Any, columns: np.ndarray) -> sparse.csr_array:
    """Return these columns, and one more word that stands for having none of them."""
    counts = sparse.csr_array(matrix, dtype=np.float32)[:, columns]
    np.nan_to_num(counts.data, copy=False)
    counts.eliminate_zeros()
    empty = sparse.csr_array(np.diff(counts.indptr)[:, None] == 0)
    return sparse.hstack([counts, empty], format="csr", dtype=np.float32)


def _unit_rows(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    counts.data *= weights[counts.indices]
    return sparse.csr_array(normalize(counts, copy=False))
