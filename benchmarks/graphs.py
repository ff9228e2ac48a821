"""The graphs that the benchmarks use."""

import numpy as np
from scipy import sparse

import skgraphembed

#: The labelled graphs, with the node2vec paper's p and q where it has them.
BIASES = {
    "cora": {"p": 1, "q": 1},
    "email_eu": {"p": 1, "q": 1},
    "ppi": {"p": 4, "q": 1},
    "wikipedia": {"p": 4, "q": 0.5},
    "blogcatalog": {"p": 0.25, "q": 0.25},
    "facebook_pages": {"p": 1, "q": 1},
    "dblp": {"p": 1, "q": 1},
}


def load(name, data):
    """Return a symmetric matrix, and a 0/1 column per label if there are labels."""
    bunch = getattr(skgraphembed, f"fetch_{name}")(data_home=data)
    adjacency, target = bunch.graph.adjacency, bunch.get("target")
    if target is not None and target.ndim == 1:
        target = (target[:, None] == np.unique(target)).astype(int)
    return adjacency.maximum(adjacency.T).tocsr(), target


def power_law(n_nodes, n_communities=20, edges_per_node=6, mixing=0.3):
    """Return a graph whose degrees have exponent 2.5, and each node's community."""
    rng = np.random.default_rng(0)
    size, n_edges = n_nodes // n_communities, int(1.02 * edges_per_node * n_nodes)
    # Shuffled, or neighbours would lie side by side in memory and flatter the times.
    rows = rng.permutation(n_nodes)
    arcs = np.empty((n_edges, 2), np.int64)  # u → v as u * n + v, both ways
    for part in np.array_split(arcs, 1 + n_edges // 2**20):
        # A node's odds are its rank in its community to the power -2/3.
        roots = rng.uniform(np.cbrt(0.5), np.cbrt(size + 0.5), (2, len(part)))
        ranks = np.minimum((roots**3 - 0.5).astype(int), size - 1)
        homes = rng.integers(n_communities, size=ranks.shape)
        homes[1] = np.where(rng.random(len(part)) < mixing, homes[1], homes[0])
        ends = rows[homes * size + ranks]
        part[:] = np.where(ends[0] == ends[1], -1, ends * n_nodes + ends[::-1]).T
    arcs = arcs.ravel()
    arcs.sort()
    arcs = arcs[(arcs >= 0) & np.append(True, arcs[1:] != arcs[:-1])]
    starts = np.searchsorted(arcs, n_nodes * np.arange(n_nodes + 1)).astype(np.int32)
    columns = np.remainder(arcs, n_nodes, out=arcs).astype(np.int32)
    matrix = sparse.csr_array((np.ones(len(arcs)), columns, starts), (n_nodes, n_nodes))
    return matrix, np.argsort(rows) // size
