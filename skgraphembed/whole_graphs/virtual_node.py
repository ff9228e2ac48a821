"""The vector of an extra node that is joined to a whole graph."""

from collections.abc import Hashable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.memory import require_memory
from .._utils.threads import thread_count
from ..estimator import with_parameters
from ..linalg import with_row_length
from ..nodes.base import FEATURE_LENGTH, NodeEmbedder
from ..solvers.virtual_node import VirtualNodes
from .node_based import HostedEmbedder


@with_parameters
class VirtualNodeEmbedding(HostedEmbedder):
    """The vector of an extra node that is joined to every node of a graph.

    The extra node is trained as skip-gram trains any node, to tell its neighbours from
    noise nodes, while the other vectors c stay frozen. Its vector z minimizes
    ``−Σ_v [log σ(z · c_v) + E_noise log σ(−z · c_noise)] + ‖z‖² / 2`` over its
    neighbours v. Unlike a mean, it stresses what sets them apart from other nodes.

    With `graph`, samples are sets of its nodes. Otherwise they are separate graphs,
    whose nodes stand for their structural roles, which are learned at `fit`.

    Parameters
    ----------
    graph : graph, optional
        The host graph, when X holds sets of its nodes. If None, X holds graphs.
    embedder : node embedder, optional
        Embeds the host graph, or the graph of roles, by its own parameters. By default
        `Node2Vec` on one thread. A graph that it holds serves as the host.
    n_components : int, optional
        The width of the output. By default the embedder's, which is 128 unless set.
    normalize : bool, default=True
        Return rows of one length, that of node vectors. If False, return z itself,
        which grows with the size of the graph.
    node_label : attribute name, optional
        A category of each node, such as its atom, that refines the roles. For a
        `Graph`, any value but None selects its `labels`.
    depth : int, default=1
        Rounds of Weisfeiler-Lehman colouring: how far the finest role looks.
    handle_unknown : {"error", "zeros"}, default="error"
        What an id that is not in the host graph gets.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    random_state : int, NumPy generator or None, default=0
        Seeds the default embedder and the choice of noise nodes.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    embedder_ : node embedder
        Fitted on the host graph, or on the graph of roles.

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
        host, table = self.embedder_.graph_, self.embedder_.embedding_
        degrees = np.diff(host.to_undirected().adjacency.indptr)
        self._virtual = VirtualNodes.beside(degrees, table, seed)

    def _combine(self, members: sparse.csr_array, sizes: np.ndarray) -> np.ndarray:
        table = self.embedder_.embedding_
        vectors = np.array(
            [
                self._virtual.embed(table[members.indices[a:b]], members.data[a:b])
                for a, b in pairwise(members.indptr)
            ]
        )
        return with_row_length(vectors, FEATURE_LENGTH) if self.normalize else vectors
