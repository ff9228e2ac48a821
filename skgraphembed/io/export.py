"""The vectors of a fitted embedder as other libraries' objects."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..graph import as_ids
from .keys import digit_types, split_typed, to_keys


def fitted_table(embedder: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the ids and vectors of a fitted node embedder."""
    if hasattr(embedder, "fit"):
        check_is_fitted(embedder)
    if not (hasattr(embedder, "nodes_") and hasattr(embedder, "embedding_")):
        raise TypeError("Pass a fitted node embedder, such as pipeline[0].")
    return embedder.nodes_, embedder.embedding_


def column_names(embedder: Any) -> list[str]:
    """Name the columns of one vector, however many id columns were fitted."""
    method = type(embedder).__name__.lower()
    return [f"{method}{i}" for i in range(embedder.embedding_.shape[1])]


def to_dataframe(embedder: Any) -> pd.DataFrame:
    """Copy the vectors into a pandas DataFrame indexed by id.

    Parameters
    ----------
    embedder : fitted node embedder
        Its ids may be of any type.

    Returns
    -------
    DataFrame of shape (n_nodes, n_components)
        A row for each of `nodes_`. Typed ids give the two levels type and id.

    Examples
    --------
    >>> from skgraphembed import Graph, Node2Vec, to_dataframe
    >>> model = Node2Vec(n_components=2).fit(Graph.from_edges([("a", "b")]))
    >>> to_dataframe(model).loc["b"].index.tolist()
    ['node2vec0', 'node2vec1']
    """
    nodes, table = fitted_table(embedder)
    types, ids = split_typed(nodes)
    index = pd.Index(as_ids(ids), name="id", tupleize_cols=False)
    if types:
        index = pd.MultiIndex.from_arrays([types, index], names=["type", "id"])
    # pandas would transpose the table as it copies, which is ten times slower.
    return pd.DataFrame(table.copy(), index, column_names(embedder), copy=False)


def to_keyed_vectors(embedder: Any) -> Any:
    """Copy the vectors into gensim's KeyedVectors, for its similarity queries.

    Parameters
    ----------
    embedder : fitted node embedder
        Its ids, or those of each type, must be all strings or all integers.

    Returns
    -------
    KeyedVectors
        Its keys are strings: "30" for node 30, and "(user,5)" for ("user", 5). An
        integer also finds its node, where gensim's own class takes it for a position.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import Node2Vec, to_keyed_vectors
    >>> vectors = to_keyed_vectors(Node2Vec().fit(nx.barbell_graph(5, 0)))
    >>> vectors.most_similar_to_given(0, ["1", "9"])
    '1'
    """
    from .keyed import NodeVectors  # gensim is slow to import

    nodes, table = fitted_table(embedder)
    vectors = NodeVectors(table.shape[1])
    vectors.add_vectors(to_keys(nodes), table)
    vectors.text_ids = "" in digit_types(nodes)
    return vectors
