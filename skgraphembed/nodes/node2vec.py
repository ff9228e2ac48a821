"""node2vec (Grover and Leskovec, 2016)."""

from scipy import sparse

from .._utils.estimator import with_parameters
from ..embedding.encoding import Encoding
from ..graph import Graph
from ..walks.flows import node2vec_flows
from ..walks.second_order import node2vec_walker
from .walk_embedder import WalkEmbedder


@with_parameters
class Node2Vec(WalkEmbedder):
    """Skip-gram with negative sampling on second-order random walks.

    Nodes that walks visit close together get close vectors. The decoder is
    ``σ(z_u · c_v)``, with a node table z and a context table c.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output.
    p : float, default=1
        The return parameter: a step back to the previous node weighs 1/p.
    q : float, default=1
        The in-out parameter: a step away from the previous node's neighbours weighs
        1/q. Below 1 walks are depth-first, above 1 breadth-first.
    n_walks : int, optional
        Walks from each node. By default 1, and more if the graph is small or has dead
        ends; 10 with ``init="random"``. If it is set, all `negative` nodes are drawn.
    walk_length : int, optional
        Nodes in each walk. By default 12, or 80 with ``init="random"``.
    window : int, default=10
        How far apart on a walk two nodes may be to count as a pair.
    negative : int, default=5
        How many random (noise) nodes each true pair is compared with. The default short
        training draws fewer of them, and a bias makes up for the rest.
    ns_exponent : float, default=0.75
        A node's chance to be drawn as noise is how often walks visit it, to this power.
    learning_rate : float, optional
        The rate at which training begins. By default 0.05, or 0.035 on a directed
        graph; 0.025 with ``init="random"``.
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
    Grover and Leskovec, "node2vec: Scalable Feature Learning for Networks", 2016.

    Examples
    --------
    >>> import networkx as nx
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from skgraphembed import Node2Vec
    >>> two_cliques = nx.barbell_graph(5, 0)
    >>> model = make_pipeline(Node2Vec(graph=two_cliques, q=2), LogisticRegression())
    >>> model.fit([0, 9], ["left", "right"]).predict([2, 7]).tolist()
    ['left', 'right']
    """

    p: float = 1
    q: float = 1

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        # `NodeEmbedder.fit` calls this with the nodes that have an edge.
        walker = node2vec_walker(graph, self.p, self.q)
        return self._embed_walks(walker, self.n_components, seed)

    def _flows(self, adjacency: sparse.csr_array, seed: int) -> sparse.csr_array:
        return node2vec_flows(adjacency, self.p, self.q, seed)
