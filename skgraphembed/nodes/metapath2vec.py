"""metapath2vec (Dong, Chawla and Swami, 2017), with a table for each metapath."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .._utils.estimator import with_parameters
from ..base import NodeEmbedder
from ..embedding.decoders import Sigmoid
from ..embedding.encoding import Encoding, feature_length
from ..embedding.placement import Placement
from ..graph import Graph
from ..linalg.csr import scaled
from ..linalg.dense import RowBlocks, centred_directions, with_row_length
from ..walks.embed import (
    WalkOptions,
    edge_prior,
    embed_walks,
    peak_bytes,
)
from ..walks.metapaths import (
    METAPATHS,
    MetapathWalker,
    as_metapaths,
    default_metapaths,
    metapath_steps,
)
from ..walks.spectral_start import lazy_steps

_MAX_DEFAULT_METAPATHS, _MIN_DEFAULT_COLUMNS = 8, 4
# Tuned on the benchmark of typed graphs, and on planted graphs with a noisy relation.
_METAPATH_STEPS, _FIRST_STEPS, _LAST_STEPS, _LAZINESS = 4, 8, 4, 0.3
_OWN_WEIGHT, _SMALL_COMPONENT = 0.7, 20
_LEAF_WEIGHT = 0.01  # a step to a node with one edge can only come straight back


@with_parameters
class Metapath2Vec(NodeEmbedder):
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

    graph: Any = None
    n_components: int = 128
    metapaths: Any = None
    n_walks: int | None = None
    walk_length: int | None = None
    window: int = 10
    negative: int = 5
    ns_exponent: float = 0.75
    learning_rate: float | None = None
    init: str = "spectral"
    normalize: bool = True
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _rules = {"metapaths": METAPATHS}

    def _embed_all(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        self.metapaths_: list[tuple] = []  # stays so if the graph has no edges
        return super()._embed_all(graph, seed)

    def _embed(self, graph: Graph, seed: int) -> Encoding:
        self.metapaths_ = self._choose_metapaths(graph)
        all_steps = [metapath_steps(graph, metapath) for metapath in self.metapaths_]
        options = WalkOptions.of(self)
        # The features, the source table and the context table.
        tables = np.zeros((3, graph.n_nodes, self.n_components), np.float32)
        shares = np.array_split(tables, len(all_steps), axis=2)
        for steps, share in zip(all_steps, shares, strict=True):
            _embed_metapath(graph, steps, options, seed, out=share)
        features, source, context = tables
        if self.normalize:
            features /= np.sqrt(len(all_steps))
            features[:] = _groups_across_metapaths(features, sum(map(sum, all_steps)))
            centred_directions(features, out=features)
            features *= feature_length(graph.n_nodes)
        context /= len(all_steps)
        prior = edge_prior(graph, self.ns_exponent)
        return Encoding(features, Sigmoid(source, context, prior))

    def _choose_metapaths(self, graph: Graph) -> list[tuple]:
        if self.metapaths is None:
            most = min(
                self.n_components // _MIN_DEFAULT_COLUMNS, _MAX_DEFAULT_METAPATHS
            )
            return default_metapaths(graph, max(most, 1))
        if len(metapaths := as_metapaths(self.metapaths)) > self.n_components:
            raise ValueError(
                f"Each of the {len(metapaths)} metapaths needs columns of its own, but "
                f"n_components is {self.n_components}. Raise it, or give fewer."
            )
        return metapaths

    def _peak_bytes(self, graph: Graph) -> float:
        paths = as_metapaths(self.metapaths) if self.metapaths else graph.relations
        # Beside its three tables are those of smoothing, or of one metapath's fit.
        return peak_bytes(graph, self.n_components, 5 if len(paths) > 1 else 11)


def _embed_metapath(
    graph: Graph,
    steps: list[sparse.csr_array],
    options: WalkOptions,
    seed: int,
    out: np.ndarray,
) -> None:
    """Train on the nodes of one metapath, and place the others among them."""
    on_path = Graph(sum(steps), directed=True).linked()
    if not len(rows := np.flatnonzero(on_path)):  # it has only self-loops
        return
    steps = [step[rows][:, rows] for step in steps]
    options = replace(options, n_components=out.shape[2])
    features, decoder, _ = embed_walks(MetapathWalker(steps), options, seed)
    if options.normalize:
        features = _groups_on_metapath(features, sum(steps))
    placement = Placement(graph.adjacency, on_path)
    for table, learned in zip(
        out, (features, decoder.source, decoder.target), strict=True
    ):
        table[rows] = learned
        table[:] = placement.fill(table)


def _groups_on_metapath(features: np.ndarray, edges: sparse.csr_array) -> np.ndarray:
    """Return centred rows, of length up to about 1, that show one metapath's groups.

    A small component, such as a director and two films, has an arbitrary vector that
    few labels would reach, so its rows are shortened.
    """
    _, components = csgraph.connected_components(edges, directed=False)
    sizes = np.bincount(components)[components]
    with_row_length(features, 1, out=features)
    features = _averaged(features, _smoothing_step(edges), _METAPATH_STEPS)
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
    smoothed = _averaged(features, step, _FIRST_STEPS)
    # Averaging shortens well-connected rows most, and the others would drown them.
    centred_directions(smoothed, out=smoothed)
    smoothed = _averaged(smoothed, step, _LAST_STEPS)
    smoothed += _OWN_WEIGHT * features
    return smoothed


def _smoothing_step(edges: sparse.csr_array) -> RowBlocks:
    edges = edges + edges.T
    leads_on = np.where(np.diff(edges.indptr) > 1, 1, _LEAF_WEIGHT)
    return lazy_steps(scaled(edges, None, leads_on), _LAZINESS, 1 - _LAZINESS)


def _averaged(table: np.ndarray, step: RowBlocks, n_steps: int) -> np.ndarray:
    for _ in range(n_steps):
        table = step @ table
    return table
