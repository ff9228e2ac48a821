"""The sum or mean of node vectors."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.parameters import one_of
from ..estimator import with_parameters
from ..nodes.base import NodeEmbedder
from .node_based import HostedEmbedder


@with_parameters
class PooledEmbedding(HostedEmbedder):
    """The sum, or mean, of the vectors of a graph's nodes.

    With `graph`, samples are sets of its nodes. Otherwise they are separate graphs,
    and a node's vector is the mean of the vectors of its structural roles, which are
    learned at `fit`. A role that was not learned counts as zeros.

    Parameters
    ----------
    graph : graph, optional
        The host graph, when X holds sets of its nodes. If None, X holds graphs.
    embedder : node embedder, optional
        Embeds the host graph, or the graph of roles, by its own parameters. By default
        `Node2Vec` on one thread. A graph that it holds serves as the host.
    n_components : int, optional
        The width of the output. By default the embedder's, which is 128 unless set.
    pooling : {"sum", "mean"}, default="sum"
        The sum also reflects a graph's size.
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
        Seeds the default embedder.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    embedder_ : node embedder
        Fitted on the host graph, or on the graph of roles.

    Examples
    --------
    >>> import networkx as nx
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from skgraphembed import PooledEmbedding
    >>> model = make_pipeline(PooledEmbedding(), KNeighborsClassifier(1))
    >>> model = model.fit([nx.cycle_graph(8), nx.star_graph(7)], ["ring", "star"])
    >>> model.predict([nx.star_graph(8), nx.cycle_graph(9)]).tolist()
    ['star', 'ring']
    """

    graph: Any = None
    embedder: NodeEmbedder | None = None
    n_components: int | None = None
    pooling: str = "sum"
    node_label: Hashable | None = None
    depth: int = 1
    handle_unknown: str = "error"
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    _rules = {**HostedEmbedder._rules, "pooling": one_of("sum", "mean")}

    def _combine(self, members: sparse.csr_array, sizes: np.ndarray) -> np.ndarray:
        sums = members @ self.embedder_.embedding_
        return sums if self.pooling == "sum" else sums / np.maximum(sizes, 1)[:, None]
