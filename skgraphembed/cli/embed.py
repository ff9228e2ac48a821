"""The command ``embed``."""

from typing import Any

from .._utils.extras import import_extra
from ..cluster.embedding import CLUSTER_METHODS, DaskEmbedding, require_empty_folder
from ..io import write_vectors
from ..io.table import is_parquet
from ..io.text import format_suffix
from ..io.vectors import writable_ids
from .inputs import read_input, take_embedder
from .options import Options, UsageError, flag
from .outputs import Progress

_ON_A_CLUSTER = {"source", "target", "weight", "types", "directed"}


def embed(options: Options, output: str, progress: Progress) -> None:
    """Write a vector for each node."""
    embedder = take_embedder(options, "node2vec").set_params(verbose=progress.bars)
    if "scheduler" in options:
        _embed_on_a_cluster(embedder, options, output, progress)
        return
    name = type(embedder).__name__.lower()
    graph = read_input(options, output, name)
    writable_ids(graph.nodes, output)
    progress(f"Embedding {graph} with {name}")
    write_vectors(embedder.fit(graph), output)
    progress(f"Wrote {graph.n_nodes} vectors to {output}")


def _embed_on_a_cluster(
    embedder: Any, options: Options, output: str, progress: Progress
) -> None:
    address, path = options.pop("scheduler"), options.pop("input")
    if not isinstance(embedder, CLUSTER_METHODS):
        raise UsageError("--scheduler takes --method prone, node2vec or deepwalk.")
    unknown = [name for name in options if name not in _ON_A_CLUSTER]
    if unknown:
        raise UsageError(f"{flag(unknown[0])} does not apply with --scheduler.")
    if format_suffix(path) and not is_parquet(path):
        raise ValueError(f"--scheduler reads a Parquet file or folder, not {path}.")
    require_empty_folder(output)
    client = import_extra("distributed", "dask").Client
    local = address == "local"
    with client(dashboard_address=None) if local else client(address) as connection:
        progress(f"Embedding {path} on {len(connection.nthreads())} workers")
        model = DaskEmbedding(embedder, client=connection, **options)
        model.fit(path).write_vectors(output)
    progress(f"Wrote {model.n_nodes_} vectors to {output}")
