"""The sum or mean of node vectors."""

import numpy as np

from .._utils.estimator import with_parameters
from .._utils.parameters import one_of
from .batch import Bags
from .node_vectors import NodeVectorsEmbedder


@with_parameters
class PooledEmbedding(NodeVectorsEmbedder):
    """The sum, or mean, of the vectors of a graph's nodes.

    With `graph`, samples are sets of its nodes. Otherwise they are separate graphs. A
    node's vector then comes from its attributes and its patterns, such as "a carbon of
    degree 3", which are learned at `fit`. A pattern not learned counts as zeros. Edge
    weights and direction count, but edge labels do not.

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
        Seeds the default embedder, and the choice of graphs to learn attributes from.
    verbose : bool, default=False
        Show progress bars.
    pooling : {"sum", "mean"}, default="sum"
        The sum also reflects a graph's size.

    Attributes
    ----------
    embedder_ : node embedder
        Fitted on the host graph, the graph of patterns, or a sample of the graphs.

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

    pooling: str = "sum"

    _rules = {**NodeVectorsEmbedder._rules, "pooling": one_of("sum", "mean")}

    def _readout(self, bags: Bags, sizes: np.ndarray) -> np.ndarray:
        members, table = bags
        sums = members @ table
        return sums if self.pooling == "sum" else sums / np.maximum(sizes, 1)[:, None]
