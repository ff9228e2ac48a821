"""From a graph's attributes to one narrow table of numbers."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from ..._utils.storage import stored_as
from ..._utils.threads import blocks, in_threads
from ...embedding.growing import GrowingGraph
from ...graph import Graph, is_frame
from ...linalg.randomized import principal_axes
from ..inductive import SAMPLE_SIZE, sample
from .scaling import NumberScaler, TopicModel, dense_columns
from .schema import FEW_VALUES, Schema, shared_tokens

#: A matrix that is wider than this, and mostly zeros, is a bag of words.
_MOST_NUMBERS = 128
_MOST_WORDS = 2**15
_ENTRIES_PER_BLOCK, _ENTRIES_TO_FIT_ON = 2**18, 2**23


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
        tables = [block for block in graph.attributes if len(block.rows)]
        encoders = {
            b.node_type: TableEncoder.fit(b.values, rank, n_unmixed // len(tables), rng)
            for b in tables
        }
        return cls(encoders, {block.node_type: block.names for block in tables})

    @property
    def width(self) -> int:
        """The number of columns."""
        return sum(encoder.axes.shape[1] for encoder in self.encoders.values())

    def check(self, graph: Graph) -> None:
        """Raise unless the graph's attributes have the fitted types and columns."""
        for block in (block for block in graph.attributes if len(block.rows)):
            if block.node_type not in self.encoders:
                raise ValueError(
                    f"The attributes have node_type={block.node_type!r}, but those at "
                    f"fit had {' and '.join(map(repr, self.encoders))}. Give "
                    "with_attributes the same node_type= as then."
                )
            self.encoders[block.node_type].schema.check(block.values)
            block.check_names(self.names[block.node_type])

    def transform(self, graph: Graph) -> np.ndarray:
        """Return a float32 row for each node."""
        tables = ((b.node_type, b.rows, b.values) for b in graph.attributes)
        return self._filled(graph.n_nodes, tables)

    def transform_rows(self, graph: GrowingGraph, rows: np.ndarray) -> np.ndarray:
        """Return the features of some nodes, from the latest attributes of each."""
        tables = []
        for part, places, own_rows in graph.parts(rows):
            for block in part.attributes:
                at = np.searchsorted(block.rows, own_rows)
                held = at < np.searchsorted(block.rows, own_rows, side="right")
                values = _take(block.values, at[held])
                tables.append((block.node_type, places[held], values))
        return self._filled(len(rows), tables)

    def _filled(
        self, n_rows: int, tables: Iterable[tuple[Hashable, np.ndarray, Any]]
    ) -> np.ndarray:
        features = np.zeros((n_rows, self.width), np.float32)
        ends = np.cumsum([encoder.axes.shape[1] for encoder in self.encoders.values()])
        views = dict(zip(self.encoders, np.hsplit(features, ends[:-1]), strict=True))
        for node_type, rows, values in tables:
            if len(rows):
                self.encoders[node_type].fill(views[node_type], rows, values)
        return features


@stored_as("attribute_columns")
@dataclass(frozen=True)
class TableEncoder:
    """From one type's attributes to centred rows, whose mean squared length is 1."""

    schema: Schema
    #: Each with the place of the matrix that it reads in `schema.matrices`.
    transformers: list[tuple[int, NumberScaler | TopicModel]]
    centre: np.ndarray
    axes: np.ndarray
    #: The factor that standardises each unmixed column again, and 0 for the others.
    unmixed_scales: np.ndarray

    @classmethod
    def fit(
        cls, values: Any, rank: int, n_unmixed: int, rng: np.random.Generator
    ) -> Self:
        """Keep up to `n_unmixed` columns, and `rank` principal components of others."""
        values = _sample_rows(values, rng)
        schema = Schema.fit(values)
        matrices = schema.matrices(values)
        numbers, words = _numbers_and_words(matrices[0])
        vocabularies = [words] + [
            shared_tokens(values[name], tokens)
            for (name, _), tokens in zip(schema.tokenizers, matrices[1:], strict=True)
        ]
        transformers: list = [
            (0, NumberScaler.fit(matrices[0], columns))
            for columns in schema.by_vector(numbers)
        ] + [
            (place, TopicModel.fit(matrices[place], _commonest(counts), rank, rng))
            for place, counts in enumerate(vocabularies)
            if len(counts)
        ]
        tables = [each.transform(matrices[place]) for place, each in transformers]
        table = _joined(tables, values.shape[0])
        centre = table.mean(axis=0, dtype=float).astype(np.float32)
        table -= centre
        unmixed = _unmixed([each.shape[1] for each in tables], n_unmixed)
        varying = np.flatnonzero(unmixed & table.any(axis=0))
        axes = np.arange(len(unmixed))[:, None] == varying
        if not unmixed.all():
            axes = np.hstack([axes, _components(table * ~unmixed, rank, rng)])
        length = np.linalg.norm(table @ axes) / len(table) ** 0.5 or 1
        scales = length * (np.arange(axes.shape[1]) < len(varying))
        axes = (axes / length).astype(np.float32)
        return cls(schema, transformers, centre, axes, scales)

    def fill(self, out: np.ndarray, rows: np.ndarray, values: Any) -> None:
        """Write the features of these values into `rows` of `out`."""

        def fill(part: slice) -> None:
            matrices = self.schema.matrices(_take(values, part))
            tables = [each.transform(matrices[at]) for at, each in self.transformers]
            joined = _joined(tables, part.stop - part.start)
            out[rows[part]] = (joined - self.centre) @ self.axes

        in_threads(fill, blocks(len(rows), _rows_within(_ENTRIES_PER_BLOCK, values)))


def _sample_rows(values: Any, rng: np.random.Generator) -> Any:
    """Return a sample, and a row for each rare flag or category that it missed."""
    size = min(SAMPLE_SIZE, _rows_within(_ENTRIES_TO_FIT_ON, values))
    if values.shape[0] <= size:
        return values
    some = _take(values, rows := sample(np.arange(values.shape[0]), rng, size))
    columns = []
    if is_frame(values):
        seen = ((values[name], column.unique()) for name, column in some.items())
        columns = [pair for pair in seen if len(pair[1]) < FEW_VALUES]
    elif values.shape[1] <= _MOST_NUMBERS:
        some = dense_columns(some, np.arange(values.shape[1]))
        constant = np.flatnonzero(((some == some[0]) | np.isnan(some)).all(axis=0))
        whole: Any = dense_columns(values, constant).T if len(constant) else []
        columns = list(zip(map(pd.Series, whole), some[:1, constant].T, strict=True))
    missed = (
        column[~column.isin(seen)].drop_duplicates().index[: FEW_VALUES - len(seen)]
        for column, seen in columns
    )
    return _take(values, np.unique(np.concatenate([rows, *missed])))


def _rows_within(n_entries: int, values: Any) -> int:
    """Return how many rows hold about this many entries other than zero."""
    some = _take(values, slice(None, None, 1 + values.shape[0] // 64))
    per_row = _count_nonzero(some) // some.shape[0]
    return max(n_entries // max(per_row, 16), 1024)


def _count_nonzero(values: Any) -> int:
    return int(
        values.count_nonzero() if sparse.issparse(values) else np.count_nonzero(values)
    )


def _numbers_and_words(matrix: Any) -> tuple[np.ndarray, pd.Series]:
    """Return the columns that are numbers, and how many rows have each other one.

    In a bag of words, a number is a column that is always filled, or whose values often
    lie outside the range of the words', as an amount's do beside dummies.
    """
    n_rows, width = matrix.shape
    if width <= _MOST_NUMBERS or _count_nonzero(matrix) > n_rows * width / 2:
        return np.arange(width), pd.Series()
    matrix = sparse.csr_array(matrix)
    filled = np.flatnonzero(matrix.data)
    entries, columns = matrix.data[filled], matrix.indices[filled]
    stats = pd.Series(entries).groupby(columns).agg(["size", "min", "max"])
    # The range of the words is that of all columns but the few most extreme.
    share = min(0.25, _MOST_NUMBERS / max(len(stats), 1))
    low, high = stats["min"].quantile(share), stats["max"].quantile(1 - share)
    outside = pd.Series(columns[(entries < low) | (entries > high)]).value_counts()
    counts = stats["size"]
    unlike = outside.reindex(counts.index) > np.maximum(counts / 4, n_rows / 100)
    is_number = unlike | (counts > 0.995 * n_rows)
    return _commonest(counts[is_number]), counts[~is_number]


def _commonest(counts: pd.Series) -> np.ndarray:
    return np.sort(counts.sort_index().nlargest(_MOST_WORDS).index)


def _unmixed(widths: list[int], n_unmixed: int) -> np.ndarray:
    """Mark the columns of all tables if they fit, or of narrow ones in half the space.

    Mixed with a text, an age would be lost on a linear model and on trees alike.
    """
    order = np.argsort(widths, kind="stable")
    taken = np.cumsum(np.array(widths, int)[order])[np.argsort(order)]
    limit = n_unmixed if sum(widths) <= n_unmixed else n_unmixed // 2
    return np.repeat(taken <= limit, widths)


def _components(table: np.ndarray, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Return principal axes, exactly unless the table is far wider than `rank`."""
    if table.shape[1] <= 8 * rank:
        return principal_axes(table, rank)[1]
    rough = randomized_svd(table, rank, n_iter=4, random_state=rng.integers(2**31))[2].T
    return rough @ principal_axes(table @ rough, rank)[1]


def _joined(tables: list[np.ndarray], n_rows: int) -> np.ndarray:
    return np.hstack([np.empty((n_rows, 0), np.float32), *tables])


def _take(values: Any, rows: np.ndarray | slice) -> Any:
    return values.iloc[rows] if is_frame(values) else values[rows]
