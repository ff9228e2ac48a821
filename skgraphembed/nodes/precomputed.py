"""Stored vectors as a transformer."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from .._utils.atomic import all_or_nothing
from .._utils.estimator import with_parameters
from .._utils.parameters import BOOLEAN, NONE, check_parameters, one_of
from ..embedding.embedding import Embedding
from ..embedding.encoding import as_encoding
from ..embedding.lookup import LookupMixin
from ..graph import Graph, as_ids, ids_and_rows
from ..io.keys import ids_of_keyed_vectors, split_typed
from ..io.text import PathLike
from ..io.vectors import load_vectors


@with_parameters
class PrecomputedEmbedding(LookupMixin, BaseEstimator):
    """Look up vectors that were made earlier or elsewhere.

    Parameters
    ----------
    vectors : DataFrame, KeyedVectors, dict, or pair (ids, table)
        A vector for each id. A DataFrame is indexed by id. The keys of KeyedVectors
        become integers, or typed ids, if all are written as such. Clones share this
        object.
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
        ids = as_ids(ids)
        no_edges = sparse.csr_array((len(ids), len(ids)))
        graph = Graph(no_edges, ids, types=split_typed(ids)[0] or None)
        table = _as_table(rows, graph.nodes)
        with all_or_nothing(self):
            self._fit_ids(X, graph.index)
            self._result = Embedding.of(graph, as_encoding(table))
        return self


def read_vectors(
    path: PathLike,
    *,
    id_column: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    text_ids: bool = False,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> PrecomputedEmbedding:
    """Read a file in which each line is an id and its vector.

    Parameters
    ----------
    path : path
        A .csv, .tsv, .xlsx or .parquet table, or else word2vec's text format, with or
        without its first line of sizes. Text may be compressed.
    id_column : str or int, optional
        A table's column of ids, by name or by position from 0. By default the one
        that is named as such, or else the first.
    sep, decimal : str, optional
        A table's separator and decimal mark, as for `read_edgelist`.
    text_ids : bool, default=False
        Keep ids as strings. By default they are integers if all are written as such.
    encoding : str, default="utf-8"
        The encoding of the text.
    sheet : str, optional
        The name of the sheet, if a workbook has several.

    Returns
    -------
    PrecomputedEmbedding
        Fitted, and ready for a Pipeline or for `align_to`.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from skgraphembed import read_vectors
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "vectors.txt").write_text("2 2\\n7 1 0\\n9 0 0.5\\n")
    ...     stored = read_vectors(f"{folder}/vectors.txt")
    >>> stored.transform([9]).tolist()
    [[0.0, 0.5]]
    """
    rules = {"decimal": one_of(".", ",") | NONE, "text_ids": BOOLEAN}
    check_parameters(locals(), rules)
    layout = {"id_column": id_column, "sep": sep, "sheet": sheet}
    vectors = load_vectors(path, text_ids, encoding, decimal, **layout)
    return PrecomputedEmbedding(vectors=vectors).fit()


def _ids_and_rows(vectors: Any) -> tuple[Any, Any]:
    if isinstance(vectors, pd.DataFrame | Mapping):
        return ids_and_rows(vectors)
    if hasattr(vectors, "index_to_key"):
        return ids_of_keyed_vectors(vectors), vectors.vectors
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
    finite = np.isfinite(table).all(axis=1)
    if not finite.all():
        [node] = nodes[~finite][:1].tolist()
        raise ValueError(f"The vector of {node!r} holds NaN or an infinite value.")
    return table
