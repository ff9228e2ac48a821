"""One fit on a LocalCluster of eight workers, beside the same fit in one process."""

import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse

import skgraphembed
from skgraphembed import DaskEmbedding

from ..contenders import peak_gigabytes
from ..graphs import power_law
from ..protocols import community_accuracy, node_f1
from ..report import f1_pair, seconds
from ..runner import measure, timed
from . import com_dblp

N_NODES, N_WORKERS, N_FILES = 2_000_000, 8, 16


def write_edges(adjacency, folder):
    """Write each edge once, in random order, to a folder of Parquet files."""
    arcs = sparse.triu(adjacency, format="coo")
    order = np.random.default_rng(0).permutation(arcs.nnz)
    folder.mkdir()
    for i, part in enumerate(np.array_split(order, N_FILES)):
        ends = {"source": arcs.row[part], "target": arcs.col[part]}
        pd.DataFrame(ends, dtype=np.int64).to_parquet(folder / f"{i:02}.parquet")


def _as_client(method, edges, output, kill_after):
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=N_WORKERS, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        client.run(lambda: __import__("skgraphembed") and None)  # imports are not timed
        if kill_after:
            victim = client.run(os.getpid).popitem()[1]
            threading.Timer(kill_after, os.kill, [victim, signal.SIGKILL]).start()
        model = DaskEmbedding(getattr(skgraphembed, method)())
        _, fitting = timed(model.fit, edges)
        _, writing = timed(model.write_vectors, output)
        peaks = sorted(client.run(peak_gigabytes).values())
        return fitting, writing, peaks, peak_gigabytes()


def on_cluster(method, edges, n_nodes, kill_after=None):
    """Return the seconds of the fit, its cells of the table, and the vectors."""
    with TemporaryDirectory() as output:
        # A fresh process, so that the client's peak is its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            job = pool.submit(_as_client, method, edges, output, kill_after)
            fitting, writing, peaks, own = job.result()
        frame = pd.read_parquet(output).set_index("id")
    cells = {
        "Seconds": seconds(fitting),
        "Largest process, GB": f"{max(*peaks, own):.2f}",
        "Median worker, GB": f"{np.median(peaks):.2f}",
        "Client, GB": f"{own:.2f}",
        "Seconds to write": seconds(writing),
    }
    return fitting, cells, frame.reindex(range(n_nodes), fill_value=0).to_numpy()


def _alone(adjacency, method):
    fit = measure("ours", adjacency, method=method)
    cells = {
        "Seconds": seconds(fit.seconds),
        "Largest process, GB": f"{fit.gigabytes:.2f}",
    }
    return cells, fit.vectors


def planted_rows(folder, n_nodes=N_NODES):
    adjacency, communities = power_law(n_nodes)
    write_edges(adjacency, edges := folder / "planted")

    def row(where, cells, vectors):
        score = f"{community_accuracy(vectors, adjacency, communities):.0%}"
        return {"Graph": f"{n_nodes:,} nodes", "Fit": where, "Score": score} | cells

    yield row("`ProNE`, one process", *_alone(adjacency, "ProNE"))
    yield row("`ProNE`, cluster", *on_cluster("ProNE", edges, n_nodes)[1:])


def real_rows(folder, data):
    adjacency, sample, labels = com_dblp.load(data)
    write_edges(adjacency, edges := folder / "com_dblp")

    def row(where, cells, vectors):
        score = f1_pair(node_f1(vectors[sample], labels))
        return {"Graph": "com_dblp", "Fit": where, "Score": score} | cells

    # The order of the nodes decides each one's random start, so it is the same here.
    graph, n_nodes = (
        skgraphembed.Graph.from_dataframe(pd.read_parquet(edges)),
        adjacency.shape[0],
    )
    cells, vectors = _alone(graph.adjacency, "ProNE")
    yield row("`ProNE`, one process", cells, vectors[np.argsort(graph.nodes)])
    taken, *result = on_cluster("ProNE", edges, n_nodes)
    yield row("`ProNE`, cluster", *result)
    _, *result = on_cluster("ProNE", edges, n_nodes, kill_after=taken / 2)
    yield row("`ProNE`, cluster, a worker killed halfway", *result)
    yield row(
        "`DeepWalk`'s start, cluster", *on_cluster("DeepWalk", edges, n_nodes)[1:]
    )


def run(data):
    rows = []
    with TemporaryDirectory() as name:
        for row in chain(planted_rows(Path(name)), real_rows(Path(name), data)):
            rows.append(row)
            yield "cluster", rows
