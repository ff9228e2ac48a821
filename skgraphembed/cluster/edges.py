"""From a Dask table of edges to the ids and the sparse matrix, on the workers."""

import os
import warnings
from dataclasses import replace
from functools import partial
from itertools import pairwise
from operator import getitem
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.errors import OptionError
from .._utils.extras import import_extra
from .._utils.threads import blocks
from ..graph import Graph, NodeIndex, Roles, as_table, settle_roles
from ..graph.columns import SAMPLE_ROWS
from ..graph.union import union
from ..linalg.csr import symmetrized, with_entries
from .remote import RemoteValue
from .tasks import Cluster

#: The least weight, as a share of the heaviest, so that float32 loses no edge.
_LIGHTEST = 1e-30


def read_edges(
    cluster: Cluster, edges: Any, directed: bool, **columns: Any
) -> tuple[Any, RemoteValue]:
    """Return the nodes' index, as a future, and the matrix of the linked ones.

    They come first in the index. Each partition becomes a `Graph`, and those are
    merged two by two, so that no process holds the ids of all rows.
    """
    dask, frame = import_extra("dask", "dask"), _as_frame(edges)
    with cluster.client.as_current():
        roles = _roles_in(frame, columns)
        used = roles.named().values()  # of which some may be in the index
        parts = frame[[name for name in frame.columns if name in used]].to_delayed()
    graphs = [dask.delayed(partial(_as_graph, roles))(part) for part in parts]
    while len(graphs) > 1:
        pairs = blocks(len(graphs), 2)
        graphs = [dask.delayed(_merged)(*graphs[pair]) for pair in pairs]
    graph = cluster.client.compute(graphs[0])
    both = cluster.submit(partial(_index_and_matrix, roles, directed), graph)
    index, matrix = (cluster.submit(getitem, both, i) for i in range(2))
    return index, RemoteValue(cluster, matrix)


def _as_frame(edges: Any) -> Any:
    frames = import_extra("dask.dataframe", "dask")
    if isinstance(edges, str | os.PathLike):
        _require_same_columns(edges)
        # By default Dask skips the files without a suffix, as Hive writes them.
        return frames.read_parquet(edges, parquet_file_extension=None)
    if not isinstance(edges, frames.DataFrame):
        raise TypeError("DaskEmbedding takes a Dask DataFrame or a path to Parquet.")
    return edges


def _require_same_columns(path: Any) -> None:
    """Refuse files whose columns differ, since Dask reads those of the first alone."""
    from pyarrow.dataset import dataset  # It is slow to import.

    files, _, paths = import_extra("fsspec", "dask").get_fs_token_paths(path)
    source = paths[0] if len(paths) == 1 else paths  # a folder, or a pattern's files
    for one, other in pairwise(dataset(source, filesystem=files).get_fragments()):
        differing = set(one.physical_schema.names) ^ set(other.physical_schema.names)
        if differing:
            raise ValueError(
                f"Only one of {one.path} and {other.path} has the columns "
                f"{sorted(differing)}. Give all files the same columns."
            )


def _roles_in(frame: Any, columns: dict[str, Any]) -> Roles:
    """Settle the columns' roles on the first partition that has rows."""
    for partition in frame.partitions:
        with warnings.catch_warnings(action="ignore"):  # that it has fewer rows
            sample = partition.head(SAMPLE_ROWS)
        if len(sample):
            roles = settle_roles(as_table(sample), **columns)
            return replace(roles, time=None, relation=None)
    raise ValueError("The table has no rows, so there is nothing to embed.")


def _as_graph(roles: Roles, table: pd.DataFrame) -> Graph | None:
    if not len(table):
        return None
    if not roles.paired:
        roles = replace(roles, source_type=None, target_type=None)
    return Graph.from_table(as_table(table), roles, directed=True)


def _merged(*graphs: Graph | None) -> Graph | None:
    found = [graph for graph in graphs if graph is not None]
    return union(found, add=True) if len(found) > 1 else next(iter(found), None)


def _index_and_matrix(
    roles: Roles, directed: bool, graph: Graph
) -> tuple[NodeIndex, sparse.csr_array]:
    """Return the ids with the linked nodes first, and those nodes' float32 matrix."""
    if not roles.paired:
        _refuse_shared_numbers(graph, roles)
    index, linked = graph.index, graph.linked()
    if not linked.any():
        raise ValueError("No edge joins two nodes, so there is nothing to embed.")
    matrix = graph.adjacency
    weights = np.maximum(matrix.data / matrix.data.max(), _LIGHTEST, dtype=np.float32)
    matrix = with_entries(matrix, weights)
    if not linked.all():
        index = index.subset(np.argsort(~linked, kind="stable"))
        matrix = matrix[linked][:, linked]
    return index, matrix if directed else symmetrized(matrix)


def _refuse_shared_numbers(graph: Graph, roles: Roles) -> None:
    """The first rows had two sides without a common id. Ask if later ones have one."""
    matrix = graph.adjacency
    if graph.nodes.dtype.kind == "i" and np.diff(matrix.indptr)[matrix.indices].any():
        raise OptionError(
            f"Do columns {roles.source!r} and {roles.target!r} hold different things?",
            "If so, pass {}. If an id means the same node in both, pass {}.",
            ("types", (roles.source_type, roles.target_type)),
            ("types", False),
        )
