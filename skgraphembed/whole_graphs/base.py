"""The contract of a transformer whose samples are whole graphs."""

from abc import ABCMeta, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._utils.atomic import all_or_nothing
from .._utils.estimator import ConventionsMixin
from .._utils.memory import require_memory
from .._utils.parameters import as_seed
from .._utils.threads import blocks, in_threads, progress, running
from .inputs import read_graphs


class GraphEmbedder(
    ConventionsMixin, TransformerMixin, BaseEstimator, metaclass=ABCMeta
):
    """Base of the methods that give a vector to each graph in a list."""

    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False
    _width: int

    def _read(self, X: Any, fitting: bool) -> list:
        return read_graphs(X)

    @abstractmethod
    def _fit(self, samples: list, seed: int) -> None:
        """Set the fitted attributes, `_width` among them."""

    @abstractmethod
    def _transform(self, samples: list) -> Any:
        """Return a row for each sample, which must not depend on the others."""

    def _read_and_fit(self, X: Any) -> list:
        self._check_parameters()
        samples = self._read(X, fitting=True)
        if not samples:
            raise ValueError("X is empty, but fit needs at least one sample.")
        self._fit(samples, as_seed(self.random_state))
        return samples

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn what each column holds, for these graphs and for later ones.

        Parameters
        ----------
        X : list of graphs
            Of any kind that the node embedders accept. If the class takes
            ``graph=`` and is given one, a list of sets of its nodes.
        y : ignored
            Never used, so no label can leak into the vectors.

        Returns
        -------
        self
            The fitted transformer.
        """
        with all_or_nothing(self), running(self.n_jobs, self.verbose):
            self._read_and_fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Return ``fit(X).transform(X)``, reading X once.

        Parameters
        ----------
        X : list of graphs
            As for `fit`.
        y : ignored
            Never used.

        Returns
        -------
        ndarray or sparse matrix of shape (n_graphs, n_columns)
            A row for each graph.
        """
        with all_or_nothing(self), running(self.n_jobs, self.verbose):
            return self._transform(self._read_and_fit(X))

    def transform(self, X: Any) -> Any:
        """Give each graph its vector, leaving the fitted model as it is.

        Parameters
        ----------
        X : list of graphs
            As for `fit`, which need not have seen them.

        Returns
        -------
        ndarray or sparse matrix of shape (n_graphs, n_columns)
            A row for each graph, the same in any batch.
        """
        check_is_fitted(self)
        with running(self.n_jobs, self.verbose):
            return self._transform(self._read(X, fitting=False))

    def _names(self) -> list[str]:
        return [f"{type(self).__name__.lower()}{i}" for i in range(self._width)]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the output columns.

        Parameters
        ----------
        input_features : ignored
            A list of graphs has no columns.

        Returns
        -------
        ndarray of str
            Such as ``pooledembedding0``, ``0-1-2-0`` for an anonymous walk, or
            ``depth2_N_7`` for pattern 7 of those that reach two steps, here from an N.
        """
        check_is_fitted(self)
        return np.array(self._names(), dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_width")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, False
        tags.input_tags.categorical = False
        tags.transformer_tags.preserves_dtype = []
        return tags


def stack_rows(
    rows_of: Callable[[slice], np.ndarray],
    n_rows: int,
    width: int,
    block_size: int = 1,
    dtype: type = np.float32,
) -> np.ndarray:
    """Compute blocks of rows on threads, and stack them, padded with zeros."""
    require_memory(
        n_rows * width * np.dtype(dtype).itemsize,
        f"Holding {n_rows:,} rows of {width:,} columns",
        "Ask for fewer columns, or transform fewer graphs at a time.",
    )
    table: np.ndarray = np.zeros((n_rows, width), dtype)
    with progress("Embedding", n_rows, "graph") as bar:

        def fill(block: slice) -> None:
            rows = rows_of(block)
            table[block, : rows.shape[-1]] = rows
            bar.update(block.stop - block.start)

        in_threads(fill, blocks(n_rows, block_size))
    return table
