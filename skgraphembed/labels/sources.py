"""All that `NodeClassifier` learns from, as fitted transformers."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from .._utils.storage import stored_as
from ..base import NodeEmbedder
from ..graph import Graph
from ..linalg.csr import transitions, without_loops
from ..linalg.dense import RowBlocks
from ..nodes.attribute_embedding import AttributeEmbedding, UniformAttributesError
from ..nodes.attributes.features import AttributeFeatures
from ..nodes.metapath2vec import Metapath2Vec
from ..nodes.node2vec import Node2Vec
from ..nodes.prone import ProNE
from ..nodes.role_embedding import RoleEmbedding
from .neighbor_labels import NeighborLabels

# Trees want each attribute as it is. Words, and more than this many, are reduced to
# their main axes.
_MAX_UNMIXED, _N_AXES = 64, 16
_N_STEPS = 3  # tuned on minesweeper; no other benchmark graph gains from the third


class Features(NamedTuple):
    """What is known about some nodes."""

    embeddings: dict[str, np.ndarray]
    #: The columns of `NeighborLabels`, as nodes by distances by classes plus one.
    labels: np.ndarray
    #: The nodes' attributes, and their means at each step.
    means: np.ndarray


@stored_as("label_sources")
@dataclass(frozen=True)
class Sources:
    """The labels around each node, its embeddings, and its attributes if it has any."""

    graph: Graph
    labels: NeighborLabels
    embedders: dict[str, NodeEmbedder]
    attributes: AttributeFeatures | None
    means: np.ndarray

    @classmethod
    def fit(cls, labels: NeighborLabels, **options: Any) -> Self:
        """Embed the graph of the fitted `labels`, with their seed and threads."""
        graph, embedders, attributes = labels.graph_, {}, None
        options |= {"n_jobs": labels.n_jobs, "random_state": labels.random_state}

        def add(method: type, **own: Any) -> None:
            embedder = method(graph=graph, **options, **own)
            embedders[method.__name__] = embedder.set_output(transform="default").fit()

        if widths := [b.values.shape[1] for b in graph.attributes if len(b.rows)]:
            with suppress(UniformAttributesError):
                # Words can fill more than the usual number of columns.
                add(AttributeEmbedding, n_components=256 if max(widths) > 256 else 128)
                rng = np.random.default_rng(labels.random_state)
                attributes = AttributeFeatures.fit(graph, _N_AXES, _MAX_UNMIXED, rng)
        for method in (Node2Vec, ProNE, RoleEmbedding):
            add(method)
        if len(graph.relations) > 1:
            add(Metapath2Vec)
        return cls(graph, labels, embedders, attributes, _means(graph, attributes))

    def extended(self, additions: Any) -> Self:
        """Extend every transformer, and return the sources of the grown graph."""
        # The first is AttributeEmbedding if there is one, which alone takes attributes.
        first, *others = self.embedders.values()
        graph = first.extend(additions).graph_
        for transformer in [*others, self.labels]:
            transformer.extend(graph)
        return replace(self, graph=graph, means=_means(graph, self.attributes))

    def features(self, rows: np.ndarray) -> Features:
        """Return the features of these rows of the graph."""
        ids = self.graph.index.take(rows)
        tables = {name: model.transform(ids) for name, model in self.embedders.items()}
        shape = len(ids), -1, len(self.labels.classes_) + 1
        labels = self.labels.transform(ids).reshape(shape)
        return Features(tables, labels, self.means[rows])


def _means(graph: Graph, attributes: AttributeFeatures | None) -> np.ndarray:
    """Return each node's attributes, and their means at each of a few steps."""
    if attributes is None:
        return np.empty((len(graph), 0), np.float32)
    # How much a node has, such as the length of its text, which the main axes lose.
    counts = np.zeros((len(graph), 1), np.float32)
    for block in graph.attributes:
        counts[block.rows, 0] = (block.values != 0).sum(axis=1)
    step = RowBlocks(transitions(without_loops(graph.to_undirected().adjacency)))
    tables = [np.hstack([attributes.transform(graph), np.log1p(counts)])]
    for _ in range(_N_STEPS):
        tables.append(step @ tables[-1])
    return np.hstack(tables)
