"""From a graph's attributes to one narrow table of numbers, for every estimator."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from ..._utils.storage import stored_as
from ..._utils.threads import blocks, in_threads
from ...embedding.growing import GrowingGraph
from ...graph import Attributes, Graph, is_frame
from ...linalg.randomized import principal_axes
from ..inductive import SAMPLE_SIZE, sample
from .scaling import NumberScaler, TopicModel, dense_columns
from .schema import FEW_VALUES, Schema, shared_tokens

#: A matrix that is wider than this, and mostly zeros, is a bag of words.
_MAX_NUMBERS = 128
_MAX_WORDS = 2**15
#: Scales and topics are learned from fewer rows if those hold more entries than this.
_MAX_ENTRIES = 2**23
_ROWS_PER_BLOCK = 4096


class UniformAttributesError(ValueError):
    """No attribute tells any nodes apart."""


@stored_as("attribute_features")
@dataclass(frozen=True)
class AttributeFeatures:
    """A block of columns for each type of node, and zeros for nodes without a row."""

    encoders: dict[Hashable, "TableEncoder"]
    #: For each type, the names of a sparse frame's columns.
    names: dict[Hashable, tuple]

    @classmethod
    def fit(
        cls, graph: Graph, rank: int, n_unmixed: int, rng: np.random.Generator
    ) -> Self:
        """Keep up to `n_unmixed` columns, and mix each type's others into `rank`."""
        tables = _tables(graph)
        encoders, names = {}, {}
        for block in tables:
            share = n_unmixed // len(tables)
            encoders[block.node_type] = TableEncoder.fit(block.values, rank, share, rng)
            names[block.node_type] = block.names
        features = cls(encoders, names)
        if not features.width and len(graph) > 1:
            raise UniformAttributesError(
                "The attributes tell no nodes apart: each column has one value for "
                "all. For edges alone, use Node2Vec or RoleEmbedding."
            )
        return features

    @property
    def widths(self) -> list[int]:
        """The number of columns for each type."""
        return [encoder.axes.shape[1] for encoder in self.encoders.values()]

    @property
    def width(self) -> int:
        """The number of columns."""
        return sum(self.widths)

    def check(self, graph: Graph) -> None:
        """Raise unless the graph's attributes have the fitted types and columns."""
        for block in _tables(graph):
            if block.node_type not in self.encoders:
                raise ValueError(
                    f"The attributes have node_type={block.node_type!r}. Give "
                    f"with_attributes one of those at fit: {list(self.encoders)}."
                )
            self.encoders[block.node_type].schema.check(block.values)
            block.check_names(self.names[block.node_type])

    def types_described_by(self, frame: pd.DataFrame) -> list[Hashable]:
        """Return the types whose attributes this frame could hold."""
        schemas = {name: each.schema for name, each in self.encoders.items()}
        return [name for name, schema in schemas.items() if schema.describes(frame)]

    def transform(self, graph: Graph) -> np.ndarray:
        """Return a float32 row for each node."""
        features = np.zeros((len(graph), self.width), np.float32)
        for block in _tables(graph):
            self._fill(features, block.node_type, block.rows, block.values)
        return features

    def transform_rows(self, graph: GrowingGraph, rows: np.ndarray) -> np.ndarray:
        """Return the features of some nodes, from the latest attributes of each."""
        features = np.zeros((len(rows), self.width), np.float32)
        for part, places, own_rows in graph.parts(rows):
            for block in _tables(part):
                found = np.searchsorted(block.rows, own_rows)
                has_row = block.rows.take(found, mode="clip") == own_rows
                values = _take(block.values, found[has_row])
                self._fill(features, block.node_type, places[has_row], values)
        return features

    def _fill(
        self, features: np.ndarray, node_type: Hashable, rows: np.ndarray, values: Any
    ) -> None:
        """Encode the values of one type into its columns of these rows."""
        parts = np.hsplit(features, np.cumsum(self.widths)[:-1])
        columns = parts[list(self.encoders).index(node_type)]

        def fill_block(block: slice) -> None:
            columns[rows[block]] = self.encoders[node_type].transform(
                _take(values, block)
            )

        in_threads(fill_block, blocks(len(rows), _ROWS_PER_BLOCK))


@stored_as("attribute_columns")
@dataclass(frozen=True)
class TableEncoder:
    """From one type's attributes to centred rows, whose mean squared length is 1."""

    schema: Schema
    #: Each with the place of the matrix that it reads in `schema.matrices`.
    transformers: list[tuple[int, NumberScaler | TopicModel]]
    centre: np.ndarray
    axes: np.ndarray
    #: How many of the first columns hold one input each. The others are mixtures.
    n_unmixed: int

    @classmethod
    def fit(
        cls, values: Any, rank: int, n_unmixed: int, rng: np.random.Generator
    ) -> Self:
        """Keep up to `n_unmixed` columns, and `rank` principal components of others."""
        values = _sample_rows(values, rng)
        schema = Schema.fit(values)
        matrices = schema.matrices(values)
        numbers, words = _numbers_and_words(matrices[0])
        vocabularies = [words]
        for (name, _), tokens in zip(schema.tokenizers, matrices[1:], strict=True):
            vocabularies.append(shared_tokens(values[name], tokens))

        transformers: list = []
        for columns in schema.by_vector(numbers):
            transformers.append((0, NumberScaler.fit(matrices[0], columns)))
        for place, counts in enumerate(vocabularies):
            if len(counts):
                topics = TopicModel.fit(matrices[place], _commonest(counts), rank, rng)
                transformers.append((place, topics))
        tables = [each.transform(matrices[place]) for place, each in transformers]
        table = _joined(tables, values.shape[0])
        centre = table.mean(axis=0, dtype=float).astype(np.float32)
        table -= centre

        # The first axes pick the unmixed columns that vary. The others mix the rest.
        unmixed = _unmixed([each.shape[1] for each in tables], n_unmixed)
        varying = np.flatnonzero(unmixed & table.any(axis=0))
        axes = np.arange(len(unmixed))[:, None] == varying
        if not unmixed.all():
            mixing = _components(table * ~unmixed, rank, rng)
            # The mixture counts as a text does, so that it drowns no single number.
            mixing *= mixing.shape[1] ** 0.25 / _mean_length(table @ mixing)
            axes = np.hstack([axes, mixing])
        axes = (axes / _mean_length(table @ axes)).astype(np.float32)
        return cls(schema, transformers, centre, axes, len(varying))

    def transform(self, values: Any) -> np.ndarray:
        """Return a row of features for each row of values."""
        matrices = self.schema.matrices(values)
        tables = [each.transform(matrices[at]) for at, each in self.transformers]
        return (_joined(tables, values.shape[0]) - self.centre) @ self.axes


def _tables(graph: Graph) -> list[Attributes]:
    return [block for block in graph.attributes if len(block.rows)]


def _sample_rows(values: Any, rng: np.random.Generator) -> Any:
    """Return a sample, and a row for each rare flag or category that it missed."""
    n_rows, width = values.shape
    some = _take(values, slice(None, None, 1 + n_rows // 64))
    per_row = 1 + _count_nonzero(some) // some.shape[0]
    size = int(np.clip(_MAX_ENTRIES // per_row, 1024, SAMPLE_SIZE))
    if n_rows <= size:
        return values
    rows = [sample(np.arange(n_rows), rng, size)]
    if is_frame(values) or width <= _MAX_NUMBERS:
        table = values if is_frame(values) else dense_columns(values, np.arange(width))
        for _, column in pd.DataFrame(table, copy=False).items():
            if column.iloc[rows[0]].nunique() < FEW_VALUES:
                rows.append(column.drop_duplicates().index[:FEW_VALUES].to_numpy())
    return _take(values, np.unique(np.concatenate(rows)))


def _count_nonzero(values: Any) -> int:
    if sparse.issparse(values):
        return values.count_nonzero()
    return int(np.count_nonzero(values))


def _numbers_and_words(matrix: Any) -> tuple[np.ndarray, pd.Series]:
    """Return the columns that are numbers, and how many rows have each other one.

    In a bag of words, a number is a column that is always filled, or a common one whose
    values are on another scale than the words', as an amount's are beside dummies.
    """
    n_rows, width = matrix.shape
    if width <= _MAX_NUMBERS or _count_nonzero(matrix) > n_rows * width / 2:
        return np.arange(width), pd.Series()
    entries = sparse.coo_array(matrix)
    filled = entries.data != 0
    columns = pd.Series(abs(entries.data[filled])).groupby(entries.col[filled])
    counts, scales = columns.size(), columns.median()
    other_scale = ~(scales / scales.median()).between(0.1, 10)
    is_number = (counts > 0.995 * n_rows) | (other_scale & (counts > n_rows / 100))
    return _commonest(counts[is_number]), counts[~is_number]


def _commonest(counts: pd.Series) -> np.ndarray:
    """Return the ascending columns that the most rows have."""
    return np.sort(counts.sort_index().nlargest(_MAX_WORDS).index)


def _unmixed(widths: list[int], n_unmixed: int) -> np.ndarray:
    """Mark the columns of all tables if they fit, or of narrow ones in half the space.

    Mixed with a text, an age would be lost on a linear model and on trees alike.
    """
    order = np.argsort(widths, kind="stable")
    totals = np.empty(len(widths), int)  # each table's width with all narrower ones
    totals[order] = np.cumsum(np.array(widths, int)[order])
    limit = n_unmixed if sum(widths) <= n_unmixed else n_unmixed // 2
    return np.repeat(totals <= limit, widths)


def _components(table: np.ndarray, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Return principal axes, exactly unless the table is far wider than `rank`."""
    if table.shape[1] <= 8 * rank:
        return principal_axes(table, rank)[1]
    *_, rough = randomized_svd(table, rank, n_iter=4, random_state=rng.integers(2**31))
    return rough.T @ principal_axes(table @ rough.T, rank)[1]


def _mean_length(table: np.ndarray) -> float:
    """Return the root mean square of the rows' lengths, or 1 if all are zero."""
    return float(np.linalg.norm(table)) / len(table) ** 0.5 or 1.0


def _joined(tables: list[np.ndarray], n_rows: int) -> np.ndarray:
    return np.hstack([np.empty((n_rows, 0), np.float32), *tables])


def _take(values: Any, rows: np.ndarray | slice) -> Any:
    return values.iloc[rows] if is_frame(values) else values[rows]
