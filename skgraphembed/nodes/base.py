"""The base of every node method: it validates, calls one hook and keeps the result."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from .._utils.cache import reuse
from .._utils.memory import require_memory
from .._utils.parameters import as_seed
from .._utils.threads import progress, running
from ..embedding.decoders import Encoding, as_encoding
from ..embedding.fit import Fit
from ..graph import Graph, as_graph
from ..linalg.dense import widened
from .docstrings import spelled_out
from .queries import Queried
from .reuse import identity, recipe

#: The length of normalized rows. At 1, a classifier's default penalty underfits.
FEATURE_LENGTH = 2.0

_TABLES_AT_PEAK, _BYTES_PER_ARC = 7, 80


class NodeEmbedder(Queried):
    """Base of the node methods. Subclass it to write one of your own.

    A subclass stores its parameters in `__init__`, as scikit-learn asks, and defines
    ``_embed(graph, seed)``. Shared parameters that it omits keep their defaults.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import NodeEmbedder
    >>> class Degree(NodeEmbedder):
    ...     n_components = 1
    ...
    ...     def _embed(self, graph, seed):
    ...         return graph.adjacency.sum(axis=1)[:, None]
    >>> Degree().fit(nx.star_graph(3)).transform([0, 1]).tolist()
    [[3.0], [1.0]]
    """

    graph: Any = None
    n_components: int = 128
    handle_unknown: str = "error"
    n_jobs: int | None = None
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False

    _identity: ClassVar[str | None]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._identity = identity(cls)
        cls.__doc__ = cls.__doc__ and spelled_out(cls.__doc__)

    @abstractmethod
    def _embed(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        """Learn at most `n_components` columns, for a graph without lone nodes."""

    def _embed_all(self, graph: Graph, seed: int) -> Encoding | np.ndarray:
        """Embed the whole graph. By default lone nodes get zeros."""
        return without_lone_nodes(self._embed, graph, seed)

    def _peak_bytes(self, graph: Graph) -> float:
        """Estimate the memory that a fit needs beyond the graph itself."""
        tables = 4.0 * _TABLES_AT_PEAK * graph.n_nodes * self.n_components
        return tables + _BYTES_PER_ARC * graph.adjacency.nnz

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Embed every node of the graph.

        Parameters
        ----------
        X : graph, or array-like of shape (n_samples,) or (n_samples, k)
            The graph if the parameter `graph` is None. Otherwise node ids, which are
            only checked: they do not limit what is embedded.
        y : ignored
            Never used, so no label can leak into the vectors.

        Returns
        -------
        self
            The fitted embedder.
        """
        self._check_parameters()
        graph = as_graph(X if self.graph is None else self.graph)
        if not graph.n_nodes:
            raise ValueError("The graph has no nodes, so there is nothing to embed.")
        ids = None if self.graph is None else X
        n_columns = self._check_ids(ids, graph.index)
        if (key := recipe(self, graph)) is None:
            encoding = self._encoding(graph)
        else:
            encoding, learned = reuse(key, lambda: self._rehearse(graph), self.memory)
            self.__dict__ |= learned
        self._keep_columns(ids, n_columns)
        self._matrices = {graph.digest: None}
        self._keep_fit(Fit.first(graph, *encoding))
        return self

    def fit_transform(self, X: Any = None, y: Any = None) -> np.ndarray:
        """Embed the graph and return the vectors of X, as ``fit(X).transform(X)``.

        Parameters
        ----------
        X : graph, or array-like of shape (n_samples,) or (n_samples, k)
            As for `fit`.
        y : ignored
            Never used.

        Returns
        -------
        ndarray of shape (n_samples, k * n_components)
            The vectors. For a graph, or without X, one row for each of `nodes_`.
        """
        self.fit(X)
        return self.transform(self.graph_ if self.graph is None or X is None else X)

    def _rehearse(self, graph: Graph) -> tuple[Encoding, dict[str, Any]]:
        """Embed with an unfitted twin, to see which attributes the hooks set."""
        twin = type(self)(**self.get_params(deep=False))
        before = dict(vars(twin))
        encoding = twin._encoding(graph)
        after = vars(twin).items()
        return encoding, {
            k: v for k, v in after if k not in before or before[k] is not v
        }

    def _encoding(self, graph: Graph) -> Encoding:
        name, n_nodes, width = type(self).__name__, graph.n_nodes, self.n_components
        require_memory(
            self._peak_bytes(graph),
            f"Embedding {n_nodes:,} nodes in {width:,} columns",
            "Lower n_components, or drop the weakest edges.",
        )
        with running(self.n_jobs, self.verbose), progress(name, 1, "fit") as bar:
            result = self._embed_all(graph, as_seed(self.random_state))
            bar.update()
        features, decoder = _checked(result, n_nodes)
        if not np.isfinite(features).all():
            raise FloatingPointError(
                f"{name} overflowed or gave NaN. Lower learning_rate if it is set, or "
                "rescale the weights."
            )
        if features.shape[1] > width:
            raise ValueError(f"{name} made more columns than n_components={width}.")
        if features.shape[1] < width:
            features = widened(features, width)
        return Encoding(np.ascontiguousarray(features, np.float32), decoder)


def without_lone_nodes(embed: Callable, graph: Graph, seed: int) -> Encoding:
    """Embed the nodes that have an edge, and give the others zeros."""
    linked = graph.linked()
    if linked.all():
        return embed(graph, seed)
    if not linked.any():
        return as_encoding(np.zeros((graph.n_nodes, 1)))
    rows = np.flatnonzero(linked)
    features, decoder = _checked(embed(graph.take(rows), seed), len(rows))

    def spread(table: np.ndarray) -> np.ndarray:
        if len(table) == len(linked):  # spread already
            return table
        whole = np.zeros((len(linked), *table.shape[1:]), table.dtype)
        whole[rows] = table
        return whole

    # One table at a time, so that only one is ever held twice.
    features = spread(features)
    if decoder.target is not decoder.source:
        decoder = replace(decoder, source=spread(decoder.source))
    origins = np.where(linked, np.cumsum(linked) - 1, -1)
    return Encoding(features, decoder.with_rows(spread, origins))


def _checked(result: Encoding | np.ndarray, n_nodes: int) -> Encoding:
    encoding = as_encoding(result)
    if len(shape := encoding.features.shape) != 2 or shape[0] != n_nodes:
        raise ValueError(
            f"A method must return a row for each of the {n_nodes:,} nodes that it is "
            f"given, got shape {shape}."
        )
    return encoding
