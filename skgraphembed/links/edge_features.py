"""Features for tables whose rows are observed edges."""

from typing import Any, Self

from .._utils.parameters import BOOLEAN, instance
from ..graph import Graph, has_named_ends, is_graph_object
from ..nodes.base import NodeEmbedder
from .base import PairFeatures


class EdgeFeatures(PairFeatures):
    """Features of observed edges, such as payments, from the graph that they form.

    Only the rows given to `fit` are embedded, so cross-validation, `TimeSeriesSplit`
    included, sees nothing of its test rows. An id that they lack gets zeros.

    Parameters
    ----------
    embedder : node embedder
        Without ``graph=``.
    operator : {"concat", "hadamard", "average", "l1", "l2"}, default="concat"
        How to combine the two vectors, as in `LinkFeatures`. "concat" puts the first
        column's vector first.
    directed : bool, default=False
        Whether to embed the rows as arcs from the first column to the second.

    Attributes
    ----------
    embedder_ : node embedder
        The fitted clone of `embedder`.

    Examples
    --------
    >>> from skgraphembed import EdgeFeatures, ProNE
    >>> payments = [("a", "shop"), ("b", "shop"), ("b", "cafe"), ("a", "shop")]
    >>> features = EdgeFeatures(ProNE(n_components=2)).fit(payments)
    >>> (features.transform([("newcomer", "shop")]) != 0).any(axis=0)[:3].tolist()
    [False, False, True]
    """

    _rules = {
        **PairFeatures._rules,
        "embedder": instance("a node embedder such as Node2Vec()", NodeEmbedder),
        "directed": BOOLEAN,
    }

    def __init__(
        self, embedder: Any, *, operator: str = "concat", directed: bool = False
    ) -> None:
        self.embedder = embedder
        self.operator = operator
        self.directed = directed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Embed the graph of these rows. Repeated rows add up.

        Parameters
        ----------
        X : array-like of shape (n_edges, 2), or DataFrame
            Source and target ids, or a frame with the columns source, target and
            perhaps weight.
        y : ignored
            Never used.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._check_parameters()
        if self.embedder.graph is not None:
            raise ValueError(
                "EdgeFeatures embeds the rows of X, so its embedder must not have "
                "graph= set. To embed a graph of your own, use LinkFeatures."
            )
        graph = self._graph_of(X)
        embedder = self._unfitted_embedder().set_params(handle_unknown="zeros")
        self.embedder_ = embedder.fit(graph)
        self._keep_columns(X, 2)
        return self

    def extend(self, graph: Any) -> Self:
        """Place the ids that are new in later rows, without refitting.

        Parameters
        ----------
        graph : rows as for `fit`, a Graph or a NetworkX graph
            The new edges.

        Returns
        -------
        self
            This transformer, which now knows the new ids.
        """
        return super().extend(
            graph if is_graph_object(graph) else self._graph_of(graph)
        )

    def _graph_of(self, X: Any) -> Graph:
        read = Graph.from_dataframe if has_named_ends(X) else Graph.from_edges
        return read(X, directed=self.directed)
