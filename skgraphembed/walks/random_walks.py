"""The walks themselves, for users who want them."""

from itertools import chain
from math import ceil
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from .._utils.memory import require_memory
from .._utils.parameters import as_seed, check_parameters, integer
from .._utils.threads import blocks
from ..graph import Graph
from ..inputs import as_graph
from .corpus import Corpus
from .metapaths import METAPATHS, MetapathWalker, as_metapaths, metapath_steps
from .second_order import node2vec_walker
from .walker import Walker

_TASKS_PER_CORE = 4


def random_walks(
    graph: Any,
    *,
    n_walks: int = 10,
    walk_length: int = 80,
    p: float = 1,
    q: float = 1,
    metapaths: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Draw random walks from every node, by node2vec's exact law or along metapaths.

    A step follows an edge in proportion to its weight, times 1/p if it returns to the
    previous node, 1 if that node has an edge to the same place, and 1/q otherwise.

    Parameters
    ----------
    graph : graph
        Any kind of graph that the embedders accept.
    n_walks : int, default=10
        Walks from each node.
    walk_length : int, default=80
        Nodes in each walk, the start included.
    p : float, default=1
        The return parameter: below 1, walks step back more often.
    q : float, default=1
        The in-out parameter: below 1 walks go outward, above 1 they stay close.
    metapaths : list of tuples, optional
        Sequences of types or relations to follow, as for `Metapath2Vec`, in place of
        p and q. Walks then start only from the nodes that can follow one to its end.
    random_state : int, NumPy generator or None, default=0
        The same integer gives the same walks, whatever `n_jobs` is.
    n_jobs : int, optional
        Threads; -1 for all cores. Under a joblib backend, its workers are used.

    Returns
    -------
    ndarray of shape (n_walks * n_starts, walk_length)
        Row numbers of the graph, with -1 after a dead end. Walk i starts at row
        ``i % n_nodes``. With `metapaths`, the walks of each follow those of the last.

    Examples
    --------
    >>> from skgraphembed import Graph, random_walks
    >>> chain = Graph.from_edges([("a", "b"), ("b", "c")], directed=True)
    >>> random_walks(chain, n_walks=1, walk_length=3).tolist()
    [[0, 1, 2], [1, 2, -1], [2, -1, -1]]
    """
    rules = {"n_walks": integer(1), "walk_length": integer(1), "metapaths": METAPATHS}
    check_parameters(locals(), rules)
    graph, seed = as_graph(graph), as_seed(random_state)
    corpora = [
        Corpus(walker, starts, int(n_walks), int(walk_length), seed + number)
        for number, (walker, starts) in enumerate(_walkers(graph, p, q, metapaths))
    ]
    n_rows = sum(corpus.shape[0] for corpus in corpora)
    dtype = graph.adjacency.indices.dtype
    require_memory(
        n_rows * int(walk_length) * dtype.itemsize,
        f"Holding {n_rows:,} walks of {walk_length:,} nodes",
        "Lower n_walks or walk_length. The embedders stream theirs instead.",
    )
    walks = np.empty((n_rows, walk_length), dtype)
    parallel = Parallel(n_jobs, prefer="threads", return_as="generator")
    n_tasks, n_filled = _TASKS_PER_CORE * max(2, effective_n_jobs(-1)), 0
    for corpus in corpora:
        # A task makes many chunks, because on a cluster each task carries the graph.
        chunks = corpus.chunks()
        shares = blocks(len(chunks), ceil(len(chunks) / n_tasks))
        made = parallel(delayed(_make)(corpus, chunks[each]) for each in shares)
        for part in chain.from_iterable(made):
            walks[n_filled : n_filled + len(part)] = part
            n_filled += len(part)
    return walks


def _make(corpus: Corpus, chunks: list[slice]) -> list[np.ndarray]:
    return [corpus.make(chunk) for chunk in chunks]


def _walkers(
    graph: Graph, p: float, q: float, metapaths: Any
) -> list[tuple[Walker, np.ndarray]]:
    """Return each kind of walk that is asked for, and the nodes that it starts from."""
    if metapaths is None:
        return [(node2vec_walker(graph, p, q), np.arange(graph.n_nodes))]
    if not p == q == 1:
        raise ValueError("Walks follow either metapaths or p and q. Leave one out.")
    steps = (metapath_steps(graph, metapath) for metapath in as_metapaths(metapaths))
    walkers = map(MetapathWalker, steps)
    return [(walker, walker.first_nodes) for walker in walkers]
