"""What is known about each node: its embeddings, its attributes, the labels around."""

import copy
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from .._utils.storage import stored_as
from ..base import NodeEmbedder
from ..graph import Graph
from ..linalg.csr import without_loops
from ..linalg.propagate import propagate, step_matrix
from ..nodes.attribute_embedding import AttributeEmbedding
from ..nodes.attributes.features import AttributeFeatures, UniformAttributesError
from ..nodes.metapath2vec import Metapath2Vec
from ..nodes.node2vec import Node2Vec
from ..nodes.prone import ProNE
from ..nodes.role_embedding import RoleEmbedding
from .neighbor_labels import NeighborLabels

# Trees do best on each attribute as it is. Words, and more columns than this, are
# reduced to their main axes.
_MAX_UNMIXED, _N_AXES = 64, 16
#: The attributes are averaged over the neighbours this many times.
_N_STEPS = 3


class Features(NamedTuple):
    """The features of some nodes, with a row for each."""

    #: The vectors of each embedding method, by its name.
    embeddings: dict[str, np.ndarray]
    #: The columns of `NeighborLabels`, as nodes by distances by classes. After the
    #: classes comes the share of nodes that are labelled at that distance.
    labels: np.ndarray
    #: The nodes' attributes, and their means at each step.
    attribute_means: np.ndarray


@stored_as("label_sources")
@dataclass(frozen=True)
class Sources:
    """The fitted transformers that give `Features`, all on the same graph."""

    graph: Graph
    labels: NeighborLabels
    embedders: dict[str, NodeEmbedder]
    attributes: AttributeFeatures | None
    means: np.ndarray

    @classmethod
    def fit(
        cls,
        graph: Graph,
        X: Any,
        y: Any,
        kind: str,
        seed: int,
        n_jobs: int | None,
        **options: Any,
    ) -> Self:
        """Spread the labels y of the ids X, and embed by every method that suits.

        `kind` is that of their `Targets`. The options, such as `memory`, go to each
        embedder.
        """
        shared: dict = {"graph": graph, "n_jobs": n_jobs, "random_state": seed}
        target_type = "numbers" if kind == "numbers" else "classes"
        labels = NeighborLabels(target_type=target_type, **shared)
        # We need arrays, even if the user has set scikit-learn to give frames.
        labels.set_output(transform="default").fit(X, y)

        methods: list[type] = [Node2Vec, ProNE, RoleEmbedding]
        if len(graph.relations) > 1:
            methods.append(Metapath2Vec)
        try:
            rng = np.random.default_rng(seed)
            attributes = AttributeFeatures.fit(graph, _N_AXES, _MAX_UNMIXED, rng)
            methods.insert(0, AttributeEmbedding)  # `extended` needs it to be first
        except UniformAttributesError:  # there are none, or none that varies
            attributes = None
        embedders = {each.__name__: each(**shared, **options).fit() for each in methods}
        return cls(graph, labels, embedders, attributes, _means(graph, attributes))

    def extended(self, additions: Any) -> Self:
        """Return the sources of the grown graph, and leave these as they are."""
        # Only AttributeEmbedding reads a table of attributes, so it comes first.
        first = next(iter(self.embedders.values()))
        new, add_up = first.read_additions(additions)
        embedders = {
            name: embedder.extended(new, add_up)
            for name, embedder in self.embedders.items()
        }
        graph = next(iter(embedders.values())).graph_
        labels = copy.copy(self.labels).extend(graph)
        means = _means(graph, self.attributes)
        return type(self)(graph, labels, embedders, self.attributes, means)

    def features(self, rows: np.ndarray) -> Features:
        """Return the features of these rows of the graph."""
        embeddings = {
            name: embedder.result_.vectors(rows)
            for name, embedder in self.embedders.items()
        }
        labels = self.labels.transform(self.graph.index.take(rows))
        labels = labels.reshape(len(rows), -1, len(self.labels.classes_) + 1)
        return Features(embeddings, labels, self.means[rows])


def _means(graph: Graph, attributes: AttributeFeatures | None) -> np.ndarray:
    """Return each node's attributes, and their means at each of a few steps."""
    if attributes is None:
        return np.empty((len(graph), 0), np.float32)
    # The main axes lose how much a node has, such as the length of its text.
    n_filled = np.zeros((len(graph), 1), np.float32)
    for block in graph.attributes:
        n_filled[block.rows, 0] = (block.values != 0).sum(axis=1)
    step = step_matrix(without_loops(graph.to_undirected().adjacency))
    tables = [np.hstack([attributes.transform(graph), np.log1p(n_filled)])]
    for _ in range(_N_STEPS):
        tables.append(propagate(step, tables[-1]))
    return np.hstack(tables)
