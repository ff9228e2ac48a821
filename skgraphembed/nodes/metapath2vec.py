"""metapath2vec (Dong, Chawla and Swami, 2017), with a table for each metapath."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .._utils.estimator import with_parameters
from ..embedding.decoders import Sigmoid
from ..embedding.encoding import Encoding, feature_length
from ..embedding.placement import Placement
from ..graph import Graph
from ..graph.relation_groups import MAX_GROUPS
from ..linalg.csr import scaled
from ..linalg.dense import centred_directions, with_row_length
from ..linalg.propagate import propagate, step_matrix
from ..walks.metapaths import (
    METAPATHS,
    MetapathWalker,
    as_metapaths,
    default_metapaths,
    metapath_steps,
)
from .walk_embedder import WalkEmbedder, edge_prior

_MIN_COLUMNS_PER_METAPATH = 4
# These are tuned on the benchmark of typed graphs.
_METAPATH_STEPS, _FIRST_STEPS, _LAST_STEPS, _STAY = 4, 8, 4, 0.3
_OWN_WEIGHT = 0.7
_SMALL_COMPONENT = 20  # A component of this size counts half.
_LEAF_WEIGHT = 0.01  # A step to a node with one edge can only come straight back.


@with_parameters
class Metapath2Vec(WalkEmbedder):
    """Skip-gram on walks that follow sequences of node types or of relations.

    Each metapath has its own share of the columns, so a large relation cannot drown a
    small one. A node that is not on a metapath gets the mean of its neighbours there.
    The decoder is σ of the mean over the metapaths of ``z_u · c_v``.

    Parameters
    ----------
    graph : graph, optional
        The graph to embed, when X holds node ids, as in a Pipeline. If None, X is
        the graph.
    n_components : int, default=128
        The width of the output, which the metapaths share equally, in their order.
    metapaths : list of tuples, optional
        Each lists types, as ``("author", "paper", "author")``, or relations, as
        ``("wrote", "wrote")``, and repeats to the end of a walk. Direction is ignored.
        By default, there and back along each relation. ``metapaths_`` holds those used.
    n_walks : int, optional
        Walks from each node on a metapath. By default 1, and more if they are few or
        meet dead ends; 10 with ``init="random"``.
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
        The rate at which training begins. By default 0.05, or 0.025 with
        ``init="random"``.
    init : {"spectral", "random"}, default="spectral"
        Start from a quick factorization and train briefly, or follow the paper.
    normalize : bool, default=True
        Use z + c, blend each node with its surroundings on each metapath and on all,
        and give rows equal length. If False, return the tables z.
    n_jobs : int, optional
        Threads; -1 for all cores. Only one thread gives repeatable vectors.
    handle_unknown, random_state, memory, verbose
        The same for every node method: see "Shared parameters" in the manual.

    References
    ----------
    Dong, Chawla and Swami, "metapath2vec: Scalable Representation Learning for
    Heterogeneous Networks", 2017.

    Examples
    --------
    >>> from skgraphembed import Graph, Metapath2Vec
    >>> wrote = Graph.from_edges([("Ann", 1), ("Bo", 2)], types=("author", "paper"))
    >>> held = Graph.from_edges([(1, "KDD"), (2, "KDD")], types=("paper", "venue"))
    >>> model = Metapath2Vec(n_components=16).fit(Graph.join([wrote, held]))
    >>> model.metapaths_
    [('author', 'paper', 'author'), ('paper', 'venue', 'paper')]
    >>> model.transform([("author", "Ann")]).shape
    (1, 16)
    """

    metapaths: Any = None

    _rules = {"metapaths": METAPATHS}
    _tables, _bytes_per_arc = 8, 30

    def _embed_all(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        self.metapaths_: list[tuple] = []  # It stays empty if the graph has no edges.
        return super()._embed_all(graph, seed)

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        self.metapaths_ = self._choose_metapaths(graph)
        all_steps = [metapath_steps(graph, metapath) for metapath in self.metapaths_]
        # Each metapath fills its columns of the features, sources and contexts.
        tables = np.zeros((3, graph.n_nodes, self.n_components), np.float32)
        shares = np.array_split(tables, len(all_steps), axis=2)
        for steps, share in zip(all_steps, shares, strict=True):
            self._embed_metapath(graph, steps, seed, out=share)
        features, source, context = tables
        if self.normalize:
            features /= np.sqrt(len(all_steps))
            all_edges = sum(step for steps in all_steps for step in steps)
            features[:] = _groups_across_metapaths(features, all_edges)
            centred_directions(features, out=features)
            features *= feature_length(graph.n_nodes)
        context /= len(all_steps)
        prior = edge_prior(graph, self.ns_exponent)
        return Encoding(features, Sigmoid(source, context, prior))

    def _choose_metapaths(self, graph: Graph) -> list[tuple]:
        if self.metapaths is None:
            room = max(self.n_components // _MIN_COLUMNS_PER_METAPATH, 1)
            return default_metapaths(graph, min(room, MAX_GROUPS))
        metapaths = as_metapaths(self.metapaths)
        if len(metapaths) > self.n_components:
            raise ValueError(
                f"Each of the {len(metapaths)} metapaths needs columns of its own, but "
                f"n_components is {self.n_components}. Raise it, or give fewer."
            )
        return metapaths

    def _embed_metapath(
        self, graph: Graph, steps: list[sparse.csr_array], seed: int, out: np.ndarray
    ) -> None:
        """Train on the nodes of one metapath, and place the others among them."""
        on_path = Graph(sum(steps), directed=True).linked()
        if not on_path.any():  # The metapath has only self-loops.
            return
        rows = np.flatnonzero(on_path)
        steps = [step[rows][:, rows] for step in steps]
        walker, width = MetapathWalker(steps), out.shape[2]
        features, decoder, _ = self._embed_walks(walker, width, seed)
        if self.normalize:
            features = _groups_on_metapath(features, sum(steps))
        placement = Placement(graph.adjacency, on_path)
        learned = features, decoder.source, decoder.target
        for table, learned_rows in zip(out, learned, strict=True):
            table[rows] = learned_rows
            table[:] = placement.fill(table)


def _groups_on_metapath(features: np.ndarray, edges: sparse.csr_array) -> np.ndarray:
    """Average the rows over short walks on one metapath, and centre them.

    A small component, such as a director and two films, has an arbitrary vector that
    few labels would reach, so its rows are shortened.
    """
    _, components = csgraph.connected_components(edges, directed=False)
    sizes = np.bincount(components)[components]
    with_row_length(features, 1, out=features)
    features = propagate(_smoothing_step(edges), features, _METAPATH_STEPS)
    features -= features.mean(axis=0)
    features *= (sizes / (sizes + _SMALL_COMPONENT))[:, None]
    return features


def _groups_across_metapaths(
    features: np.ndarray, edges: sparse.csr_array
) -> np.ndarray:
    """Average the features over long walks on the edges of all the metapaths.

    That brings out groups that several relations agree on. Where they agree on none the
    average fades, and the part of each node's own row that is added to it decides.
    """
    step = _smoothing_step(edges)
    smoothed = propagate(step, features, _FIRST_STEPS)
    # Averaging shortens well-connected rows most, and the others would drown them.
    centred_directions(smoothed, out=smoothed)
    smoothed = propagate(step, smoothed, _LAST_STEPS, overwrite=True)
    smoothed += _OWN_WEIGHT * features
    return smoothed


def _smoothing_step(edges: sparse.csr_array) -> sparse.csr_array:
    edges = edges + edges.T
    target_weights = np.where(np.diff(edges.indptr) > 1, 1, _LEAF_WEIGHT)
    return step_matrix(scaled(edges, columns=target_weights), _STAY)
