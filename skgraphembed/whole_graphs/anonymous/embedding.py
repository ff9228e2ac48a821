"""Graph vectors learned from anonymous walks (Ivanov and Burnaev, 2018)."""

from typing import Any

import numpy as np

from ..._utils.estimator import with_parameters
from ..._utils.memory import require_memory
from ..._utils.parameters import integer
from ..._utils.threads import in_threads, thread_count
from ..base import GraphEmbedder, stack_rows
from .model import draw_windows, sample_windows, train
from .walks import WALK_LENGTH, AnonymousWalker, Kinds

#: These are 40 walks for each kind of the default length.
_WALKS_PER_GRAPH = 8192
#: The shared tables are small, so more graphs would add only time.
_MAX_TRAINING_GRAPHS = 512


@with_parameters
class AnonymousWalkEmbedding(GraphEmbedder):
    """A graph vector that helps to predict the graph's anonymous walks.

    Walks are drawn in windows that share a start node. A softmax predicts each walk
    from the mean vector of the others in its window and from the graph's vector.
    `fit` learns the tables that all graphs share. `transform` holds them fixed and
    solves for each graph's vector, so old and new graphs are treated alike.

    Walks are those of `AnonymousWalkDistribution`, and one that meets a dead end is a
    kind of its own. A graph with no edge between two nodes gets zeros.

    Parameters
    ----------
    n_components : int, default=128
        The width of the output. Columns beyond the number of kinds are zero.
    walk_length : int, default=7
        Nodes in each walk. Beyond the 1,023 commonest kinds, all count as one.
    n_walks : int, optional
        Walks from each node, on average, at `transform`. By default 8,192 walks are
        spread over a graph of any size.
    window : int, default=3
        How many other walks from the same node form a walk's context.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    random_state : int, NumPy generator or None, default=0
        Seeds the walks and the training.
    verbose : bool, default=False
        Show progress bars.

    References
    ----------
    Ivanov and Burnaev, "Anonymous Walk Embeddings", 2018.

    Examples
    --------
    >>> import networkx as nx
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from skgraphembed import AnonymousWalkEmbedding
    >>> triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    >>> model = make_pipeline(AnonymousWalkEmbedding(), KNeighborsClassifier(1))
    >>> model = model.fit([nx.cycle_graph(6), triangles], ["ring", "triangles"])
    >>> model.predict([nx.cycle_graph(3), nx.cycle_graph(7)]).tolist()
    ['triangles', 'ring']
    """

    n_components: int = 128
    walk_length: int = 7
    n_walks: int | None = None
    window: int = 3
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    _rules = {"walk_length": WALK_LENGTH, "window": integer(1, 100)}

    def _fit(self, samples: list, seed: int) -> None:
        kinds = Kinds(self.walk_length)
        linked = [graph for graph in samples if graph.linked().any()]
        chosen = np.random.default_rng(seed).permutation(len(linked))
        numbers = draw_windows(_WALKS_PER_GRAPH, self.window, kinds.length, seed)

        def windows_of(position: int) -> np.ndarray:
            walker = AnonymousWalker(linked[position].adjacency, kinds)
            return sample_windows(walker, numbers)

        windows = in_threads(windows_of, chosen[:_MAX_TRAINING_GRAPHS])
        corpus = np.array(windows, np.intp).reshape(-1, *numbers.shape[1:])
        self._model = train(corpus, len(kinds) + 1, self.n_components, seed)
        self._length, self._window = self.walk_length, self.window
        self._seed, self._width = seed, self.n_components

    def _n_walks(self, n_nodes: int) -> int:
        return int(self.n_walks) * n_nodes if self.n_walks else _WALKS_PER_GRAPH

    def _transform(self, samples: list) -> np.ndarray:
        most = self._n_walks(max(map(len, samples), default=0))
        require_memory(
            most * (4 * len(self._model.bias) + 500) * thread_count(),
            f"Predicting {most:,} walks of one graph",
            "Lower n_walks, or leave it unset.",
        )
        kinds = Kinds(self._length)

        def row_of(one: slice) -> np.ndarray:
            [graph] = samples[one]
            walker = AnonymousWalker(graph.adjacency, kinds)
            if not graph.linked().any():
                return np.zeros(self._width)
            n_walks = self._n_walks(len(graph))
            numbers = draw_windows(n_walks, self._window, self._length, self._seed)
            return self._model.infer(sample_windows(walker, numbers))

        return stack_rows(row_of, len(samples), self._width)
