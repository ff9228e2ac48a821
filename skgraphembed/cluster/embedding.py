"""One fit, with its tables spread over a Dask cluster."""

import os
from dataclasses import field
from functools import partial
from operator import attrgetter
from typing import Any, Self

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.extras import import_extra
from .._utils.parameters import BOOLEAN, as_seed
from .._utils.threads import progress, running
from ..graph import NodeIndex
from ..inputs import EdgeSchema
from ..io.vectors import id_table
from ..linalg.dense import widened
from ..nodes.deepwalk import DeepWalk
from ..nodes.node2vec import Node2Vec
from ..nodes.prone import ProNE
from .edges import read_edges
from .remote import ROWS
from .tasks import Cluster

#: The methods that have an `embed_on_cluster`.
CLUSTER_METHODS = (ProNE, Node2Vec, DeepWalk)


@with_parameters
class DaskEmbedding(ConventionsMixin, BaseEstimator):
    """Fit one embedding on a Dask cluster, when its tables outgrow a machine.

    Each worker holds a share of every table, and the whole graph as a sparse matrix.
    The vectors stay on the workers. If a worker is lost, Dask computes its share again.

    Parameters
    ----------
    embedder : ProNE, Node2Vec or DeepWalk
        The method and its parameters. `Node2Vec` and `DeepWalk` give their spectral
        start, and no skip-gram follows it.
    client : dask.distributed.Client, optional
        The connection to the cluster; by default the one that was made last.
    source, target, weight, types
        What the columns hold, as in `Graph.from_dataframe`.
    directed : bool, default=False
        Whether an edge goes only from its source to its target.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    n_nodes_ : int
        The number of nodes.
    nodes_ : ndarray of shape (n_nodes,)
        Their ids, fetched from the cluster at each use.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> import networkx as nx
    >>> from dask.distributed import Client
    >>> from skgraphembed import DaskEmbedding, ProNE
    >>> edges = dd.from_pandas(nx.to_pandas_edgelist(nx.barbell_graph(5, 0)), 2)
    >>> with Client(processes=False, dashboard_address=None):
    ...     model = DaskEmbedding(ProNE(n_components=4)).fit(edges)
    ...     first, second, last = model.transform([0, 1, 9])
    >>> bool(first @ second > first @ last)
    True
    """

    embedder: Any = field(kw_only=False)
    client: Any = None
    source: Any = "source"
    target: Any = "target"
    weight: Any = "weight"
    types: Any = None
    directed: bool = False
    verbose: bool | int = False

    _rules = {"directed": BOOLEAN}
    _shared_parameter = "client"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Embed every node of a table of edges.

        Parameters
        ----------
        X : dask.dataframe.DataFrame or path
            A row for each edge, or a Parquet file or folder that the workers can read.
            The weights of repeated edges add up.
        y : ignored
            Never used.

        Returns
        -------
        self
            The fitted model.
        """
        self._check_parameters()
        embedder = _checked(self.embedder)
        cluster = Cluster(
            self.client or import_extra("distributed", "dask").get_client()
        )
        columns = {n: getattr(self, n) for n in ("source", "target", "weight", "types")}
        seed = as_seed(embedder.random_state)
        with (
            running(verbose=self.verbose or embedder.verbose),
            progress("Reading edges", 2, "stage") as bar,
        ):
            index, adjacency = read_edges(cluster, X, self.directed, **columns)
            n_nodes = cluster.submit(len, index).result()
            bar.set_description(type(embedder).__name__)
            bar.update()
            table = embedder.embed_on_cluster(adjacency, self.directed, seed)
            if table.shape[1] != embedder.n_components:
                table = widened(table, embedder.n_components)
            bar.update()
        self._index, self._table, self.n_nodes_ = index, table, n_nodes
        return self

    @property
    def nodes_(self) -> np.ndarray:
        """The ids, in the order in which `write_vectors` writes them."""
        return self._ask_index(attrgetter("nodes"))

    def transform(self, X: Any) -> np.ndarray:
        """Fetch the vectors of some nodes.

        Parameters
        ----------
        X : array-like of shape (n_samples,)
            Node ids. The embedder's `handle_unknown` says what an unknown one gets.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            Their float32 vectors.
        """
        strict = self.embedder.handle_unknown == "error"
        rows = self._ask_index(partial(_rows_of, X, strict))
        return self._table.take(rows)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the columns of the vectors.

        Parameters
        ----------
        input_features : ignored
            Never used.

        Returns
        -------
        ndarray of str
            "prone0", "prone1" and so on, after the embedder.
        """
        check_is_fitted(self)
        method, width = type(self.embedder).__name__.lower(), self._table.shape[1]
        return np.array([f"{method}{i}" for i in range(width)], object)

    def write_vectors(self, path: Any) -> None:
        """Have the workers write each node's id and vector to a folder of Parquet.

        Parameters
        ----------
        path : path or URL
            A new or empty folder that all workers can reach. The columns are `type`
            if the nodes have types, `id`, and `get_feature_names_out()`.
        """
        names = self.get_feature_names_out().tolist()
        require_empty_folder(path)
        table, cluster = self._table, self._table.cluster
        blocks, parts = table.blocks(ROWS), table.parts
        if self.n_nodes_ > len(table):  # Nodes without an edge to another get zeros.
            shape = self.n_nodes_ - len(table), len(names)
            blocks = [*blocks, cluster.submit(np.zeros, shape, "float32")]
            parts = [*parts, slice(len(table), self.n_nodes_)]

        files, folder = import_extra("fsspec", "dask").url_to_fs(os.fspath(path))
        paths = [f"{folder}/part.{number:05}.parquet" for number in range(len(parts))]
        all_ids = cluster.submit(_id_table, self._index)
        ids = [cluster.submit(_take, rows, all_ids) for rows in parts]
        write = partial(_write_part, files, names)
        cluster.client.gather(cluster.spread(write, paths, ids, blocks))

    def _state(self) -> dict[str, Any]:
        if hasattr(self, "n_nodes_"):
            raise TypeError(
                "A fitted DaskEmbedding cannot be stored, as its vectors are on the "
                "cluster. Keep them with write_vectors."
            )
        return super()._state()

    def _ask_index(self, question: Any) -> Any:
        check_is_fitted(self)
        return self._table.cluster.submit(question, self._index).result()


def require_empty_folder(path: Any) -> None:
    """Refuse a place whose old files would be read as part of the new vectors."""
    files, folder = import_extra("fsspec", "dask").url_to_fs(os.fspath(path))
    if files.exists(folder) and files.ls(folder):
        raise FileExistsError(f"{path} is not an empty folder. Give a new one.")


def _checked(embedder: Any) -> Any:
    if not isinstance(embedder, CLUSTER_METHODS):
        raise TypeError("DaskEmbedding takes ProNE(), Node2Vec() or DeepWalk().")
    if embedder.graph is not None:
        raise ValueError("Give the edges to fit, and leave the embedder's graph unset.")
    embedder.check_parameters()
    return embedder


def _rows_of(ids: Any, strict: bool, index: NodeIndex) -> np.ndarray:
    ids = EdgeSchema.of(index).ids(ids)
    if not strict:
        return index.find(ids)
    return index.require(ids, 'Give the embedder handle_unknown="zeros" to allow it.')


def _id_table(index: NodeIndex) -> pa.Table:
    return id_table(index.take(slice(None)))


def _take(rows: slice, ids: pa.Table) -> pa.Table:
    """Copy some rows, since a mere slice would travel with all of the table."""
    return ids.take(np.arange(rows.start, rows.stop))


def _write_part(
    files: Any, names: list[str], path: str, ids: pa.Table, vectors: np.ndarray
) -> None:
    from pyarrow import parquet  # It is slow to import.

    table = ids
    for name, column in zip(names, vectors.T, strict=True):
        table = table.append_column(name, pa.array(column))
    files.makedirs(os.path.dirname(path), exist_ok=True)
    with files.open(path, "wb") as file:
        parquet.write_table(table, file)
