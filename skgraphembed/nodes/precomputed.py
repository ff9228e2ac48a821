"""Stored vectors as a transformer."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from ..estimator import with_parameters
from ..graph import NodeIndex, as_ids, is_frame
from ..io.cells import typed_ids
from .lookup import NodeLookup


@with_parameters
class PrecomputedEmbedding(NodeLookup):
    """Look up vectors that were made earlier or elsewhere.

    Parameters
    ----------
    vectors : DataFrame, KeyedVectors, dict, or pair (ids, table)
        A vector for each id. A DataFrame is indexed by id. The keys of KeyedVectors
        become integers if all are written as such. Clones share this object.
    handle_unknown : {"error", "zeros"}, default="error"
        What an id without a vector gets.

    Attributes
    ----------
    nodes_ : ndarray of shape (n_nodes,)
        The ids.
    embedding_ : ndarray of shape (n_nodes, n_components)
        Their float32 vectors.

    See Also
    --------
    read_vectors : Make one from a file.

    Examples
    --------
    >>> from skgraphembed import PrecomputedEmbedding
    >>> stored = PrecomputedEmbedding(vectors={"a": [1, 0], "b": [0, 2]})
    >>> stored.fit_transform(["b", "a"]).tolist()
    [[0.0, 2.0], [1.0, 0.0]]
    """

    vectors: Any = None
    handle_unknown: str = "error"

    _shared_parameter = "vectors"

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the vectors and index them. Nothing is learned.

        Parameters
        ----------
        X : array-like of shape (n_samples,) or (n_samples, k), optional
            Node ids, which are only checked.
        y : ignored
            Never used.

        Returns
        -------
        self
            The fitted transformer.
        """
        self._check_parameters()
        ids, rows = _ids_and_rows(self.vectors)
        index = NodeIndex(as_ids(ids).copy())
        index.check_distinct()
        table = _as_table(rows, index.nodes)
        self._keep_columns(X, self._check_ids(X, index))
        self._keep_table(index, table)
        return self


def _ids_and_rows(vectors: Any) -> tuple[Any, Any]:
    if is_frame(vectors) and hasattr(vectors, "index"):
        if ids := {"id", "node"} & {str(name).lower() for name in vectors.columns}:
            raise ValueError(
                f"The column {ids.pop()!r} would be taken for part of the vectors. "
                "Make it the index with set_index."
            )
        return vectors.index.tolist(), vectors
    if hasattr(vectors, "index_to_key"):
        keys = vectors.index_to_key
        textual = set(map(type, keys)) == {str}
        return typed_ids(keys) if textual else keys, vectors.vectors
    if isinstance(vectors, Mapping):
        return list(vectors), list(vectors.values())
    if isinstance(vectors, tuple) and len(vectors) == 2:
        return vectors
    raise TypeError(
        "vectors must be a DataFrame indexed by id, KeyedVectors, a dict or a pair "
        f"such as (model.nodes_, model.embedding_), got {type(vectors).__name__}. For "
        "a file use read_vectors."
    )


def _as_table(rows: Any, nodes: np.ndarray) -> np.ndarray:
    # Only a table that nobody can change is shared by the fitted clones.
    frozen = isinstance(rows, np.ndarray) and not rows.flags.writeable
    try:
        with np.errstate(over="ignore"):
            table = np.array(rows, np.float32, order="C", copy=None if frozen else True)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Vectors must be equally many numbers: {error}") from None
    if table.ndim != 2 or len(table) != len(nodes) or not table.size:
        raise ValueError(
            f"Expected a vector for each of {len(nodes)} ids, got shape {table.shape}."
        )
    if not (finite := np.isfinite(table).all(axis=1)).all():
        [node] = nodes[~finite][:1].tolist()
        raise ValueError(f"The vector of {node!r} holds NaN or an infinite value.")
    return table
