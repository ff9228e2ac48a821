"""One timed job, run as a script inside the contender's own environment.

    python contenders.py NAME GRAPH.npz OUTPUT.npz '{"p": 1, "q": 1}'

Each contender loads the graph into its own structure, compiles what it must,
and returns the job to time. Imports are local because no environment has them all.
"""

import json
import re
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
from scipy import sparse

THREADS, WIDTH = 2, 128
N_WALKS, WALK_LENGTH, WINDOW = 10, 80, 10


def ours(adjacency, method, **params):
    import gensim.models  # noqa: F401  (imports are not timed)

    import skgraphembed

    params = {"n_components": WIDTH, "n_jobs": THREADS} | params
    model = getattr(skgraphembed, method)(**params)
    return lambda: model.fit_transform(adjacency)


def ours_with_attributes(adjacency, method, width):
    from skgraphembed import Graph

    shape = adjacency.shape[0], width
    values = np.random.default_rng(0).standard_normal(shape, np.float32)
    return ours(Graph(adjacency).with_attributes(values), method)


def our_walks(adjacency, p, q):
    from skgraphembed import random_walks

    shape = {"n_walks": N_WALKS, "walk_length": WALK_LENGTH}
    return lambda: random_walks(adjacency, p=p, q=q, n_jobs=THREADS, **shape)[:0]


def _compiled_pecanpy(adjacency, p, q):
    from pecanpy import pecanpy

    first_order = p == q == 1 and np.ptp(adjacency.data) == 0
    mode = pecanpy.FirstOrderUnweighted if first_order else pecanpy.SparseOTF
    model = mode(p=p, q=q, workers=THREADS, random_state=0)
    model.indptr = adjacency.indptr.astype(np.uint32)
    model.indices = adjacency.indices.astype(np.uint32)
    model.data = adjacency.data.astype(np.float32)
    model.set_node_ids([str(node) for node in range(adjacency.shape[0])])
    # It would compile these again on every call, inside the timed part.
    move_forward, has_nbrs = model.get_move_forward(), model.get_has_nbrs()
    model.get_move_forward, model.get_has_nbrs = lambda: move_forward, lambda: has_nbrs
    model.simulate_walks(1, 2)
    return model


def pecanpy(adjacency, p=1, q=1):
    model = _compiled_pecanpy(adjacency, p, q)
    return lambda: model.embed(WIDTH, N_WALKS, WALK_LENGTH, WINDOW, epochs=1)


def pecanpy_walks(adjacency, p, q):
    model = _compiled_pecanpy(adjacency, p, q)
    return lambda: model.simulate_walks(N_WALKS, WALK_LENGTH)[:0]


def fastnode2vec(adjacency, p=1, q=1):
    from fastnode2vec import Graph, Node2Vec

    upper = sparse.triu(adjacency).tocoo()
    weighted = bool(np.ptp(upper.data))
    columns = [upper.row.astype(str), upper.col.astype(str)] + [upper.data] * weighted
    edges = zip(*(column.tolist() for column in columns), strict=True)
    graph = Graph(edges, directed=False, weighted=weighted, verbose=False)
    graph.generate_random_walk(WALK_LENGTH, p, q, 0)

    def job():
        model = Node2Vec(graph, WIDTH, WALK_LENGTH, WINDOW, p, q, THREADS)
        model.train(epochs=N_WALKS, verbose=False)
        vectors = np.zeros((adjacency.shape[0], WIDTH), np.float32)
        vectors[np.array(model.wv.index_to_key, int)] = model.wv.vectors
        return vectors

    return job


def _ensmallen_graph(adjacency):
    import pandas as pd
    from ensmallen import Graph

    upper = sparse.triu(adjacency).tocoo()
    edges = {"subject": upper.row.astype(str), "object": upper.col.astype(str)}
    return Graph.from_pd(
        directed=False,
        edges_df=pd.DataFrame(edges, dtype=object).assign(weight=upper.data),
        nodes_df=pd.DataFrame(
            {"name": np.arange(adjacency.shape[0]).astype(str)}, dtype=object
        ),
        edge_weight_column="weight" if np.ptp(upper.data) else None,
    )


def ensmallen(adjacency, p=1, q=1):
    from ensmallen import models

    graph = _ensmallen_graph(adjacency)
    model = models.SkipGram(
        embedding_size=WIDTH,
        iterations=N_WALKS,
        walk_length=WALK_LENGTH,
        window_size=WINDOW // 2,  # about the mean of gensim's shrinking window
        number_of_negative_samples=5,
        epochs=1,
        return_weight=1 / p,
        explore_weight=1 / q,
        verbose=False,
    )
    order = np.argsort(np.array(graph.get_node_names(), int))
    return lambda: model.fit_transform(graph)[0][order]


def ensmallen_walks(adjacency, p, q):
    graph = _ensmallen_graph(adjacency)
    return (
        lambda: graph.complete_walks(
            walk_length=WALK_LENGTH,
            iterations=N_WALKS,
            return_weight=1 / p,
            explore_weight=1 / q,
            max_neighbours=adjacency.shape[0],  # exact, as ours and PecanPy's are
        )[:0]
    )


def nodevectors(adjacency):
    from nodevectors import ProNE

    ProNE(n_components=2).fit_transform(sparse.csr_matrix(1 - np.eye(9)))
    matrix = sparse.csr_matrix(adjacency)
    return lambda: ProNE(n_components=WIDTH).fit_transform(matrix)


def sknetwork(adjacency):
    from sknetwork.embedding import Spectral

    matrix = sparse.csr_matrix(adjacency)
    return lambda: Spectral(n_components=WIDTH).fit_transform(matrix)


def sklearn(adjacency):
    from sklearn.manifold import SpectralEmbedding

    model = SpectralEmbedding(WIDTH, affinity="precomputed", random_state=0)
    return lambda: model.fit_transform(adjacency)


def peak_gigabytes():
    # Linux's own figure: getrusage would count the parent's peak as well.
    figure = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(figure[1]) * 1024 / 1e9


if __name__ == "__main__":
    name, graph_path, output_path, params = sys.argv[1:]
    contenders = vars(import_module("recommenders")) | globals()
    job = contenders[name](sparse.load_npz(graph_path), **json.loads(params))
    start = time.perf_counter()
    vectors = job()
    seconds = time.perf_counter() - start
    np.savez(output_path, vectors=vectors, costs=[seconds, peak_gigabytes()])
