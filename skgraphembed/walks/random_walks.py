"""The walks themselves, for users who want them."""

from itertools import chain
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs

from .._utils.memory import require_memory
from .._utils.parameters import as_seed, check_parameters, integer
from .._utils.threads import blocks
from ..graph import as_graph
from .corpus import Corpus
from .second_order import SecondOrderWalker

_TASKS_PER_CORE = 4


def random_walks(
    graph: Any,
    *,
    n_walks: int = 10,
    walk_length: int = 80,
    p: float = 1,
    q: float = 1,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Draw random walks from every node, by node2vec's exact law.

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
    random_state : int, NumPy generator or None, default=0
        The same integer gives the same walks, whatever `n_jobs` is.
    n_jobs : int, optional
        Threads; -1 for all cores. Under a joblib backend, its workers are used.

    Returns
    -------
    ndarray of shape (n_walks * n_nodes, walk_length)
        Row numbers of the graph, with -1 after a dead end. Walk i starts at row
        ``i % n_nodes``.

    Examples
    --------
    >>> from skgraphembed import Graph, random_walks
    >>> chain = Graph.from_edges([("a", "b"), ("b", "c")], directed=True)
    >>> random_walks(chain, n_walks=1, walk_length=3).tolist()
    [[0, 1, 2], [1, 2, -1], [2, -1, -1]]
    """
    check_parameters(locals(), {"n_walks": integer(1), "walk_length": integer(1)})
    graph = as_graph(graph)
    adjacency = graph.adjacency
    shape = (int(n_walks) * adjacency.shape[0], int(walk_length))
    require_memory(
        shape[0] * shape[1] * adjacency.indices.itemsize,
        f"Holding {shape[0]:,} walks of {shape[1]:,} nodes",
        "Lower n_walks or walk_length. The embedders stream theirs instead.",
    )
    walks = np.empty(shape, adjacency.indices.dtype)
    seed = as_seed(random_state)
    walker = SecondOrderWalker(graph, p, q)
    corpus = Corpus(walker, np.arange(graph.n_nodes), n_walks, walk_length, seed)
    chunks = corpus.chunks()
    # Few tasks, because on a cluster each one carries the graph.
    n_tasks = _TASKS_PER_CORE * max(2, effective_n_jobs(-1))
    shares = [chunks[part] for part in blocks(len(chunks), -(-len(chunks) // n_tasks))]
    parallel = Parallel(n_jobs, prefer="threads", return_as="generator")
    made = parallel(delayed(_make)(corpus, share) for share in shares)
    for chunk, part in zip(chunks, chain.from_iterable(made), strict=True):
        walks[chunk] = part
    return walks


def _make(corpus: Corpus, chunks: list[slice]) -> list[np.ndarray]:
    return list(map(corpus.make, chunks))
