"""DeepWalk (Perozzi, Al-Rfou and Skiena, 2014)."""

from .._utils.estimator import with_parameters
from .._utils.parameters import integer
from ..embedding.encoding import Encoding
from ..graph import Graph
from ..walks.walker import Walker
from .walk_embedder import WalkEmbedder


@with_parameters
class DeepWalk(WalkEmbedder):
    """Skip-gram on first-order random walks.

    The decoder is ``σ(z_u · c_v)``, with a node table z and a context table c. With
    ``negative=0`` it is the softmax ``P(v | u)``: the product of ``σ(±z_u · c_k)``
    over the forks k on the way to v in a Huffman tree.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    n_walks : int, optional
        Walks from each node. By default 1, and more if the graph is small or has dead
        ends; 10 with ``init="random"``.
    walk_length : int, optional
        Nodes in each walk. By default 12, or 80 with ``init="random"``.
    window : int, default=10
        How far apart on a walk two nodes may be to count as a pair.
    negative : int, default=5
        How many random (noise) nodes each true pair is compared with, or 0 for the
        paper's hierarchical softmax. The default short training draws fewer of them,
        and a bias makes up for the rest.
    ns_exponent : float, default=0.75
        A node's chance to be drawn as noise is how often walks visit it, to this power.
    learning_rate : float, optional
        The rate at which training begins. By default 0.05, or 0.035 on a directed
        graph; 0.025 with ``init="random"`` or ``negative=0``.
    init : {"spectral", "random"}, default="spectral"
        Start from a quick factorization and train briefly, or follow the paper.
    normalize : bool, default=True
        Return z + c with rows of equal length, which suits a classifier: 2, growing
        to 4 on large graphs. If False, return the paper's table z.
    n_jobs : int, optional
        Threads; -1 for all cores. Only one thread gives repeatable vectors.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Perozzi, Al-Rfou and Skiena, "DeepWalk: Online Learning of Social
    Representations", 2014.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import DeepWalk
    >>> model = DeepWalk(n_components=8, negative=0).fit(nx.barbell_graph(5, 0))
    >>> round(float(model.decode([(0, v) for v in range(10)]).sum()), 3)
    1.0
    """

    _rules = {"negative": integer(0, 1_000)}

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        return self._embed_walks(Walker(graph), self.n_components, seed)
