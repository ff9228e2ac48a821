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
    odds = np.arange(1, size + 1) ** (-1 / 1.5)
    ranks = rng.choice(size, (2, n_edges), p=odds / odds.sum())
    homes = rng.integers(n_communities, size=(2, n_edges))
    homes[1] = np.where(rng.random(n_edges) < mixing, homes[1], homes[0])
    # Shuffled, or neighbours would lie side by side in memory and flatter the times.
    rows = rng.permutation(n_nodes).astype(np.int32)
    ends = rows[homes * size + ranks]
    ends = ends[:, ends[0] != ends[1]]
    matrix = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), (n_nodes, n_nodes))
    return (matrix + matrix.T > 0).astype(float), np.argsort(rows) // size
