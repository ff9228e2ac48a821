"""The node attributes of separate graphs: the columns that they share, and vectors."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._utils.storage import stored_as
from .._utils.threads import blocks
from ..graph import Attributes, Graph, is_frame
from ..graph.attributes import stacked
from ..linalg.randomized import principal_axes
from ..nodes.attribute_embedding import AttributeEmbedding, UniformAttributesError
from .batch import Batch, sample_graphs
from .inputs import read_each
from .labels import Labels

_QUANTILES = np.linspace(0, 1, 5)  # the quartiles and the two extremes
# These bound the memory of the binned table, which is five times as wide.
_ROWS_PER_BLOCK, _SAMPLE_ROWS = 4096, 2**15


@stored_as("joining")
@dataclass(frozen=True)
class Schema:
    """What `fit` saw: any direction, each type's attribute `columns`, and `labels`."""

    directed: bool
    columns: dict[Hashable, Any]
    labels: Labels

    @classmethod
    def fit(
        cls, graphs: Sequence[Graph], node_label: Hashable, node_attributes: Any
    ) -> Self:
        """Take the columns of the first graph that has them, and check the others."""
        columns: dict[Hashable, Any] = {}
        if node_attributes is not False:
            for graph in graphs:
                columns = _columns(graph) | columns
            if node_attributes is not None and not columns:
                raise ValueError(
                    f"node_attributes={node_attributes!r}, but no graph has any. Pass "
                    "NetworkX graphs, or add them with Graph.with_attributes."
                )
        labels = Labels.fit("node", node_label, graphs)
        schema = cls(any(graph.directed for graph in graphs), columns, labels)
        schema.check(graphs)
        return schema

    def check(self, graphs: Sequence[Graph]) -> None:
        """Raise unless each graph has the fitted columns and labels."""

        def check_one(graph: Graph) -> None:
            found = _columns(graph)
            if len(graph) and not (found and found.items() <= self.columns.items()):
                raise ValueError(
                    f"Its node attributes have {_described(found)}, but the fit has "
                    f"{_described(self.columns)}. Give every graph the same columns, "
                    "or fit with node_attributes=False."
                )

        if self.columns:
            read_each(check_one, graphs)
        self.labels.codes(graphs)

    def disjoint_union(self, graphs: Sequence[Graph]) -> Graph:
        """Return the graphs as one, with their labels as one more attribute."""
        # One by one: together, the weights of undirected graphs would be doubled.
        batch = Batch([g if self.directed else g.to_undirected() for g in graphs])
        by_type = defaultdict(list)
        for graph, start in zip(graphs, batch.offsets, strict=False):
            for block in graph.attributes if self.columns and len(graph) else ():
                moved = block.moved(start + np.arange(len(graph)))
                by_type[block.node_type].append(moved)
        blocks = list(map(stacked, by_type.values()))
        if (codes := self.labels.codes(graphs)) is not None:
            labels = pd.DataFrame({"label": pd.Categorical(codes)})
            blocks.append(Attributes("node_label", np.arange(len(codes)), labels))
        union = Graph(batch.adjacency, directed=self.directed)
        return union._with(attributes=tuple(blocks))


def _columns(graph: Graph) -> dict[Hashable, Any]:
    """Return, for each type, the names of a frame's columns or a matrix's width."""
    tables = {b.node_type: b.values for b in graph.attributes if len(b.rows)}
    return {
        node_type: sorted(table, key=str) if is_frame(table) else table.shape[1]
        for node_type, table in tables.items()
    }


def _described(columns: dict[Hashable, Any]) -> str:
    each = (
        (f"{held} columns" if isinstance(held, int) else f"the columns {held[:10]}")
        + ("" if node_type is None else f" for type {node_type!r}")
        for node_type, held in columns.items()
    )
    return " and ".join(each) or "no columns"


@stored_as("attribute_ranges")
@dataclass(frozen=True)
class QuantileBins:
    """Vectors of attributes, whose sum over a graph keeps their distribution.

    A sum of the attributes themselves cannot tell values near 5 from a mix of 0 and 10.
    So each is spread over bins at its quantiles, and the bins are projected on their
    principal `axes`. The vectors are centred, and their mean squared length is 1.
    """

    schema: Schema
    #: Brings numbers, categories and words to one scale, and fills their gaps.
    scaler: AttributeEmbedding
    #: For each column of the scaler that varies, its distinct quantiles.
    knots: dict[int, np.ndarray]
    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(
        cls, graphs: Sequence[Graph], node_attributes: Any, max_width: int, seed: int
    ) -> Self | None:
        """Return None if the graphs have no attributes that vary and are wanted."""
        schema = Schema.fit(graphs, False, node_attributes)
        if not schema.columns:
            return None
        graph = schema.disjoint_union(sample_graphs(graphs, seed))
        try:
            scaler = AttributeEmbedding(reach=0, random_state=seed).fit(graph)
        except UniformAttributesError:
            return None
        scaled = scaler._fitted().features[:: 1 + len(graph) // _SAMPLE_ROWS]
        each = map(np.unique, np.quantile(scaled, _QUANTILES, axis=0).T)
        knots = {column: at for column, at in enumerate(each) if len(at) > 1}
        binned = _binned(scaled, knots)
        centre = binned.mean(axis=0)
        values, axes = principal_axes(binned - centre, max_width)
        axes *= len(binned) ** 0.5 / (np.linalg.norm(values) or 1)
        return cls(schema, scaler, knots, centre, axes)

    def transform(self, graphs: Sequence[Graph]) -> np.ndarray:
        """Return a vector for each node."""
        scaled = self.scaler._result.encode(self.schema.disjoint_union(graphs))
        vectors = np.empty((len(scaled), self.axes.shape[1]), np.float32)
        for rows in blocks(len(scaled), _ROWS_PER_BLOCK):
            binned = _binned(scaled[rows], self.knots)
            vectors[rows] = (binned - self.centre) @ self.axes
        return vectors


def _binned(scaled: np.ndarray, knots: dict[int, np.ndarray]) -> np.ndarray:
    """Split each value between the two knots around it, as a linear spline does."""
    columns = [
        np.interp(scaled[:, column], at, unit_vector)
        for column, at in knots.items()
        for unit_vector in np.eye(len(at))
    ]
    return np.column_stack(columns or [np.zeros(len(scaled))])
