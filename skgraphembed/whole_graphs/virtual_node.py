"""The vector of an extra node that is joined to a whole graph."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.special import expit

from .._utils.estimator import with_parameters
from .._utils.storage import stored_as
from ..embedding.encoding import FEATURE_LENGTH
from ..linalg.dense import with_row_length
from ..nodes.inductive import sample
from .batch import Bags, sample_graphs
from .newton import minimize
from .node_vectors import HostVectors, NodeVectorsEmbedder

#: Each graph's loss sums over all noise nodes, so of more a sample is taken.
_MAX_NOISE_NODES = 512


@with_parameters
class VirtualNodeEmbedding(NodeVectorsEmbedder):
    """The vector of an extra node that is joined to every node of a graph.

    The extra node is trained as skip-gram trains any node, to tell its neighbours from
    noise nodes, while the other vectors c stay frozen. Its vector z minimizes
    ``−Σ_v [log σ(z · c_v) + E_noise log σ(−z · c_noise)] + ‖z‖² / 2`` over its
    neighbours v. Unlike a mean, it stresses what sets them apart from other nodes.
    Here c is centred and scaled. The loss is convex, so each graph has one answer.

    With `graph`, samples are sets of its nodes. Otherwise they are separate graphs,
    whose nodes are described as in `PooledEmbedding`.

    Parameters
    ----------
    graph : graph, optional
        The host graph, when X holds sets of its nodes. If None, X holds graphs.
    embedder : node embedder, optional
        Gives the vectors, by its own parameters. By default `Node2Vec` on one thread.
        `AttributeEmbedding` and `RoleEmbedding` encode the nodes of separate graphs
        directly; any other embeds their patterns. A graph that it holds is the host.
    n_components : int, optional
        The width of the output. By default the embedder's, which is 128 unless set.
    node_label : attribute name or False, optional
        The node attribute that holds a category, such as the atom.
        A `Graph` supplies its own `labels` if it has any, unless this is False.
    node_attributes : attribute name, list of names or False, optional
        The node attributes that hold numbers or arrays. A `Graph` supplies all its own
        `attributes`, and PyTorch Geometric its `x`, unless this is False. They get up
        to half of the columns. Like `node_label`, this is refused with `graph` or with
        `RoleEmbedding`. If neither is set but one could be, `fit` asks.
    depth : int, default=1
        How many steps from its node the largest pattern reaches. Another value is
        refused with `graph`, `AttributeEmbedding` or `RoleEmbedding`.
    handle_unknown : {"error", "zeros"}, default="error"
        What an id that is not in the host graph gets. Applies only with `graph`.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    random_state : int, NumPy generator or None, default=0
        Seeds the default embedder, and the choice of noise nodes and sampled graphs.
    verbose : bool, default=False
        Show progress bars.
    normalize : bool, default=True
        Scale each row to a Euclidean length of 2, as node vectors are. If False, return
        z itself, which grows with the size of the graph.

    Attributes
    ----------
    embedder_ : node embedder
        Fitted on the host graph, the graph of patterns, or a sample of the graphs.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import VirtualNodeEmbedding
    >>> two_cliques = nx.barbell_graph(5, 0)
    >>> model = VirtualNodeEmbedding(graph=two_cliques)
    >>> left, also_left, right = model.fit_transform([{0, 1}, {2, 3}, {7, 8, 9}])
    >>> bool(left @ also_left > left @ right)
    True
    """

    normalize: bool = True

    def _fit(self, samples: list, seed: int) -> None:
        super()._fit(samples, seed)
        if isinstance(self._source, HostVectors):
            table = self.embedder_.result_.features
        else:
            _, table = self._bags(sample_graphs(samples, seed))
        self._loss = NegativeSampling.fit(table, np.random.default_rng(seed))

    def _readout(self, bags: Bags, sizes: np.ndarray) -> np.ndarray:
        members, table = bags
        vectors = np.empty((len(sizes), table.shape[1]), np.float32)
        for row, (start, stop) in enumerate(pairwise(members.indptr)):
            neighbours = table[members.indices[start:stop]]
            vectors[row] = self._loss.solve(neighbours, members.data[start:stop])
        return with_row_length(vectors, FEATURE_LENGTH) if self.normalize else vectors


@stored_as("virtual_nodes")
@dataclass(frozen=True)
class NegativeSampling:
    """Skip-gram's loss for one new node, while all other vectors stay frozen.

    It tells the node's neighbours from the `noise` vectors. All are centred and scaled
    first, so that one penalty suits every embedder.
    """

    noise: np.ndarray
    probabilities: np.ndarray
    centre: np.ndarray
    scale: float

    @classmethod
    def fit(cls, table: np.ndarray, rng: np.random.Generator) -> Self:
        """Draw the noise evenly from the nodes that have a vector."""
        rows = sample(np.flatnonzero(table.any(axis=1)), rng, _MAX_NOISE_NODES)
        noise = table[rows] if len(rows) else np.zeros((1, table.shape[1]), np.float32)
        probabilities = np.full(len(noise), 1 / len(noise), np.float32)
        spread = float(noise.var(axis=0, dtype=float).sum()) ** 0.5
        scale = 1 / spread if spread else 0.0
        return cls(noise, probabilities, noise.mean(axis=0), scale)

    def solve(self, neighbours: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the vector of a node with edges of these weights to these vectors."""
        embedded, width = neighbours.any(axis=1), neighbours.shape[1]
        neighbours, weights = neighbours[embedded], weights[embedded]
        degree = float(weights.sum())
        if not degree:
            return np.zeros(width, np.float32)
        contexts = (np.vstack([neighbours, self.noise]) - self.centre) * self.scale
        contexts[len(neighbours) :] *= -1
        # The loss is divided by the degree, so that one tolerance suits every node.
        weights = np.concatenate(
            [weights / degree, self.probabilities], dtype=np.float32
        )

        def objective(vector: np.ndarray) -> tuple[float, np.ndarray, Callable]:
            logits = contexts @ vector
            errors = expit(-logits)

            def curvature() -> np.ndarray:
                rows = contexts * np.sqrt(weights * errors * (1 - errors))[:, None]
                return rows.T @ rows

            loss = weights @ np.logaddexp(0, -logits)
            return loss, -(weights * errors) @ contexts, curvature

        return minimize(objective, width, 1 / degree)
