"""The vectors of a fitted embedder as other libraries' objects."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._utils.extras import import_extra


def fitted_table(embedder: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the ids and vectors of a fitted node embedder."""
    if hasattr(embedder, "fit"):
        check_is_fitted(embedder)
    if not (hasattr(embedder, "nodes_") and hasattr(embedder, "embedding_")):
        raise TypeError(
            f"Expected a fitted node embedder, got {type(embedder).__name__}. From a "
            "Pipeline pass its embedding step, such as pipeline[0]."
        )
    return embedder.nodes_, embedder.embedding_


def column_names(embedder: Any) -> list[str]:
    """Name the columns of one vector, however many id columns were fitted."""
    method = type(embedder).__name__.lower()
    return [f"{method}{i}" for i in range(embedder.embedding_.shape[1])]


def id_texts(nodes: np.ndarray) -> list[str]:
    """Return the ids as text, or raise if they could not be told from it again."""
    ids = nodes.tolist()
    kinds = set(map(type, ids))
    if not any(all(issubclass(k, kind) for k in kinds) for kind in (int, str)):
        raise ValueError(
            "Only ids that are all integers or all strings can be exported as text, "
            f"but these are of type {' and '.join(sorted(k.__name__ for k in kinds))}. "
            "Use to_dataframe, or pickle the embedder."
        )
    return list(map(str, ids))


def to_dataframe(embedder: Any) -> Any:
    """Copy the vectors into a pandas DataFrame indexed by id.

    Parameters
    ----------
    embedder : fitted node embedder
        Its ids may be of any type.

    Returns
    -------
    DataFrame of shape (n_nodes, n_components)
        A row for each of `nodes_`.

    Examples
    --------
    >>> from skgraphembed import Graph, Node2Vec, to_dataframe
    >>> model = Node2Vec(n_components=2).fit(Graph.from_edges([("a", "b")]))
    >>> to_dataframe(model).loc["b"].index.tolist()
    ['node2vec0', 'node2vec1']
    """
    nodes, table = fitted_table(embedder)
    pandas = import_extra("pandas", "pandas")
    index = pandas.Index(nodes, name="id", tupleize_cols=False, copy=True)
    return pandas.DataFrame(table, index, column_names(embedder), copy=True)


def to_keyed_vectors(embedder: Any) -> Any:
    """Copy the vectors into gensim's KeyedVectors, for its similarity queries.

    Parameters
    ----------
    embedder : fitted node embedder
        Its ids must be all strings or all integers.

    Returns
    -------
    KeyedVectors
        Its keys are strings, since gensim takes an unknown integer for a position.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import Node2Vec, to_keyed_vectors
    >>> vectors = to_keyed_vectors(Node2Vec().fit(nx.barbell_graph(5, 0)))
    >>> vectors.most_similar_to_given("0", ["1", "9"])
    '1'
    """
    from gensim.models import KeyedVectors

    nodes, table = fitted_table(embedder)
    vectors = KeyedVectors(table.shape[1])
    vectors.add_vectors(id_texts(nodes), table)
    return vectors
