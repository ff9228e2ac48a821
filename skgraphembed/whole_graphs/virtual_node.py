"""The vector of an extra node that is joined to a whole graph."""

from collections.abc import Hashable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.estimator import with_parameters
from .._utils.memory import require_memory
from .._utils.threads import thread_count
from ..base import FEATURE_LENGTH, NodeEmbedder
from ..linalg.dense import with_row_length
from .extra_node import VirtualNodes
from .joining import sample
from .node_based import HostedEmbedder


@with_parameters
class VirtualNodeEmbedding(HostedEmbedder):
    """The vector of an extra node that is joined to every node of a graph.

    The extra node is trained as skip-gram trains any node, to tell its neighbours from
    noise nodes, while the other vectors c stay frozen. Its vector z minimizes
    ``−Σ_v [log σ(z · c_v) + E_noise log σ(−z · c_noise)] + ‖z‖² / 2`` over its
    neighbours v. Unlike a mean, it stresses what sets them apart from other nodes.
    Here c is centred and scaled, and noise nodes of a host graph count by their degree
    to the power 0.75. The loss is convex, so each graph has one answer.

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
    normalize : bool, default=True
        Scale each row to a Euclidean length of 2, as node vectors are. If False, return
        z itself, which grows with the size of the graph.
    node_label : attribute name or False, optional
        The node attribute of NetworkX graphs that holds a category, such as the atom.
        A `Graph` supplies its own `labels` if it has any, unless this is False.
    node_attributes : attribute name, list of names or False, optional
        The node attributes of NetworkX graphs that hold numbers or arrays. A `Graph`
        supplies all its own `attributes` if it has any, unless this is False. They get
        up to half of the columns. Like `node_label`, this is refused with `graph` or
        with `RoleEmbedding`.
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

    graph: Any = None
    embedder: NodeEmbedder | None = None
    n_components: int | None = None
    normalize: bool = True
    node_label: Hashable | None = None
    node_attributes: Any = None
    depth: int = 1
    handle_unknown: str = "error"
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    def _learn(self, items: list, seed: int) -> None:
        super()._learn(items, seed)
        require_memory(
            8 * self._width**2 * thread_count(),
            f"Solving for a virtual node in {self._width:,} columns",
            "Lower n_components.",
        )
        if self._ranges or self._joining:  # the noise is nodes of the graphs themselves
            table = self._bags(sample(items, seed))[1]
            degrees = np.ones(len(table))
        else:
            host, table = self.embedder_.graph_, self.embedder_.embedding_
            degrees = np.diff(host.to_undirected().adjacency.indptr)
        self._virtual = VirtualNodes.beside(degrees, table, seed)

    def _combine(
        self, members: sparse.csr_array, table: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        vectors = np.array(
            [
                self._virtual.embed(table[members.indices[a:b]], members.data[a:b])
                for a, b in pairwise(members.indptr)
            ]
        )
        return with_row_length(vectors, FEATURE_LENGTH) if self.normalize else vectors
