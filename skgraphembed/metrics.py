"""Measures of node classification, of suggested links, and of a decoder's fit."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import f1_score
from sklearn.utils.validation import check_is_fitted

from ._utils.parameters import NONE, as_seed, check_parameters, integer, one_of
from ._utils.storage import reduce_to_public_name
from ._utils.threads import blocks
from .graph import align, is_frame
from .inputs import EdgeSchema, as_graph, is_graph_object
from .links.recall import recall_at_k

__all__ = ["TopKF1Scorer", "recall_at_k", "reconstruction_loss", "top_k_f1_score"]

_AVERAGE = {"average": one_of("micro", "macro")}
_PAIRS_PER_BLOCK = 2**14
_MAX_PAIRS = 25_000**2


def top_k_f1_score(y_true: Any, y_score: Any, *, average: str = "micro") -> float:
    """F1 when a node with k labels is given its k best, as in the papers.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_samples, n_labels)
        1 where a node has a label, else 0.
    y_score : array-like of shape (n_samples, n_labels)
        Higher for a likelier label.
    average : {"micro", "macro"}, default="micro"
        Count all decisions together, or average the F1 of each label.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> from skgraphembed import top_k_f1_score
    >>> top_k_f1_score([[1, 1, 0], [0, 1, 1]], [[3, 2, 1], [2, 1, 3]])
    0.75
    """
    check_parameters({"average": average}, _AVERAGE)
    truth = y_true.toarray() if sparse.issparse(y_true) else np.asarray(y_true)
    scores = np.asarray(y_score, dtype=float)
    is_binary = np.isin(truth, (0, 1)).all()
    if truth.ndim != 2 or truth.shape != scores.shape or not is_binary:
        raise ValueError(
            "y_true must hold 0 or 1, in a column for each label like y_score. Got "
            f"shapes {truth.shape} and {scores.shape}."
        )
    if np.isnan(scores).any():
        raise ValueError("y_score holds NaN, which cannot be ranked.")
    ranks = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
    chosen = ranks < truth.sum(axis=1, keepdims=True)
    return float(f1_score(truth == 1, chosen, average=average, zero_division=0))


class TopKF1Scorer:
    """`top_k_f1_score` as a scorer, for ``scoring=`` in `GridSearchCV`.

    With one label per node it is the ordinary F1 of the predictions.

    Parameters
    ----------
    average : {"micro", "macro"}, default="micro"
        Count all decisions together, or average the F1 of each label.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.multiclass import OneVsRestClassifier
    >>> from skgraphembed import TopKF1Scorer
    >>> X, y = [[-2], [0], [2]], [[1, 0], [1, 1], [0, 1]]
    >>> TopKF1Scorer("macro")(OneVsRestClassifier(LogisticRegression()).fit(X, y), X, y)
    1.0
    """

    __reduce_ex__ = reduce_to_public_name

    def __init__(self, average: str = "micro") -> None:
        check_parameters({"average": average}, _AVERAGE)
        self.average = average

    def __call__(self, estimator: Any, X: Any, y: Any) -> float:
        if np.ndim(y) == 1 or np.shape(y)[1] == 1:
            guess = estimator.predict(X)
            return float(f1_score(y, guess, average=self.average, zero_division=0))
        # Probabilities come first, as a label unseen in training has a decision of 0.
        if hasattr(estimator, "predict_proba"):
            scores = estimator.predict_proba(X)
        else:
            scores = estimator.decision_function(X)
        if isinstance(scores, list):  # A forest gives a table for each label.
            pairs = zip(scores, estimator.classes_, strict=True)
            scores = np.column_stack([chances @ classes for chances, classes in pairs])
        return top_k_f1_score(y, scores, average=self.average)

    def __repr__(self) -> str:
        return f"TopKF1Scorer({self.average!r})"


def reconstruction_loss(
    embedder: Any,
    similarity: Any,
    *,
    n_pairs: int | None = None,
    random_state: Any = 0,
) -> float:
    """The mean of ``(decode(u, v) − similarity[u, v])²`` over ordered pairs of nodes.

    Parameters
    ----------
    embedder : fitted node embedder
        Its `decode` is measured.
    similarity : matrix of shape (n_nodes, n_nodes), or graph
        Dense or sparse, in the order of ``embedder.nodes_``. A graph stands for its
        adjacency matrix; it and a square DataFrame are matched by id. For
        `LaplacianEigenmaps`, whose decoder is a distance, pass squared distances.
    n_pairs : int, optional
        Estimate from this many random pairs, at most 625 million. By default all are
        used, (u, u) too.
    random_state : int, NumPy generator or None, default=0
        Decides the sample.

    Returns
    -------
    float
        The mean squared error.

    Examples
    --------
    >>> import numpy as np
    >>> from skgraphembed import GraphFactorization, reconstruction_loss
    >>> blocks = np.kron(np.eye(2), np.ones((5, 5)))
    >>> model = GraphFactorization(n_components=2).fit(blocks)
    >>> reconstruction_loss(model, blocks) < 0.01
    True
    """
    check_parameters(locals(), {"n_pairs": integer(1, _MAX_PAIRS) | NONE})
    check_is_fitted(embedder)
    nodes, n = embedder.nodes_, len(embedder.nodes_)
    matrix = _as_matrix(similarity, nodes)
    if n_pairs is None and n * n > _MAX_PAIRS:
        raise ValueError(f"{n:,} nodes have too many pairs. Sample them: set n_pairs.")
    rng = np.random.default_rng(as_seed(random_state))
    count, total = n_pairs or n * n, 0.0
    for part in blocks(count, _PAIRS_PER_BLOCK):
        if n_pairs is None:
            keys = np.arange(part.start, part.stop)
        else:
            keys = rng.integers(n * n, size=part.stop - part.start)
        u, v = np.divmod(keys, n)
        errors = embedder.decode(nodes[np.column_stack([u, v])]) - matrix[u, v]
        total += float(errors @ errors)
    return total / count


def _as_matrix(similarity: Any, nodes: np.ndarray) -> Any:
    """Return a dense or sparse matrix in the order of the nodes."""
    is_edges = is_frame(similarity) and EdgeSchema().names_ends(similarity)
    if is_graph_object(similarity) or is_edges:
        graph = as_graph(similarity)
        return graph.take(graph.index.require(nodes)).adjacency
    if is_frame(similarity):
        by_row = align(similarity, nodes, "similarities", required=True)
        similarity = align(by_row.T, nodes, "similarities", required=True).T
    if sparse.issparse(similarity):
        matrix = sparse.csr_array(similarity, dtype=float)
    else:
        matrix = np.asarray(similarity, dtype=float)
    if matrix.shape != (len(nodes), len(nodes)):
        raise ValueError(
            f"similarity must have a row and a column for each of the {len(nodes)} "
            f"nodes, got shape {matrix.shape}."
        )
    return matrix
