"""Vectors for the nodes of separate graphs, from an embedder that encodes any graph."""

from collections import ChainMap, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from .._utils.storage import stored_as
from ..base import NodeEmbedder
from ..graph import Attributes, Graph, is_frame
from ..graph.attributes import stacked
from .batch import Bags, Batch, sample_graphs
from .inputs import read_each
from .labels import Labels


@stored_as("encoded_vectors")
@dataclass(frozen=True)
class EncodedVectors:
    """What an `AttributeEmbedding` or a `RoleEmbedding` gives the nodes of graphs."""

    embedder: NodeEmbedder
    labels: Labels
    uses_attributes: bool

    @classmethod
    def fit(
        cls,
        embedder: NodeEmbedder,
        graphs: Sequence[Graph],
        labels: Labels,
        uses_attributes: bool,
        seed: int,
    ) -> Self:
        """Fit the embedder on a sample of the graphs."""
        if uses_attributes:
            _check_columns(graphs, dict(ChainMap(*map(_columns, graphs))))
        vectors = cls(embedder, labels, uses_attributes)
        directed = any(graph.directed for graph in graphs)
        embedder.fit(vectors._disjoint_union(sample_graphs(graphs, seed), directed))
        return vectors

    def check(self, graphs: Sequence[Graph]) -> None:
        """Raise unless each graph has the fitted attributes and labels."""
        if self.uses_attributes:
            _check_columns(graphs, _columns(self.embedder.graph_))
        self.labels.codes(graphs)

    def transform(self, graphs: Sequence[Graph]) -> np.ndarray:
        """Return a vector for each node."""
        union = self._disjoint_union(graphs, self.embedder.graph_.directed)
        return self.embedder.result_.encode(union)

    def bags(self, graphs: Sequence[Graph]) -> Bags:
        """Return the bags of graphs, with a vector for each node."""
        return Batch(graphs).membership, self.transform(graphs)

    def _disjoint_union(self, graphs: Sequence[Graph], directed: bool) -> Graph:
        """Return the graphs as one, with their labels as one more attribute."""
        # Dropping the direction of the union would double undirected graphs' weights.
        batch = Batch([g if directed else g.to_undirected() for g in graphs])
        by_type = defaultdict(list)
        for graph, start in zip(graphs, batch.offsets, strict=False):
            if self.uses_attributes and has_attributes(graph):
                for block in graph.attributes:
                    moved = block.moved(start + np.arange(len(graph)))
                    by_type[block.node_type].append(moved)
        blocks = list(map(stacked, by_type.values()))
        codes = self.labels.codes(graphs)
        if codes is not None:
            labels = pd.DataFrame({"label": pd.Categorical(codes)})
            blocks.append(Attributes("node_label", np.arange(len(codes)), labels))
        union = Graph(batch.adjacency, directed=directed)
        return union.with_parts(attributes=tuple(blocks))


def has_attributes(graph: Graph) -> bool:
    """Whether any node of the graph has attributes."""
    return any(len(block.rows) for block in graph.attributes)


def _columns(graph: Graph) -> dict:
    """Return, for each type, the names of a frame's columns or a matrix's width."""
    tables = {b.node_type: b.values for b in graph.attributes if len(b.rows)}
    return {
        node_type: set(table) if is_frame(table) else f"{table.shape[1]} columns"
        for node_type, table in tables.items()
    }


def _check_columns(graphs: Sequence[Graph], expected: Mapping) -> None:
    def check(graph: Graph) -> None:
        columns = _columns(graph)
        if len(graph) and not (columns and columns.items() <= expected.items()):
            raise ValueError(
                f"Its attributes, by node type, are {columns} and not {expected}. Give "
                "every graph the same columns, or fit with node_attributes=False."
            )

    read_each(check, graphs)
