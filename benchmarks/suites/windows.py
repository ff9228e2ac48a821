"""Does NetMF choose the better window, on graphs that its rule was not made on?"""

import numpy as np
from scipy import sparse

from skgraphembed import NetMF

from ..graphs import power_law
from ..protocols import node_f1

N_NODES, N_CLASSES = 2000, 10


def words(n_tokens, reach, exponent=1.0):
    """Count nearby words in a text whose classes form a Markov chain."""
    rng = np.random.default_rng(0)
    follows = rng.dirichlet(np.full(N_CLASSES, 0.3), N_CLASSES).cumsum(axis=1)[:, :-1]
    classes = [0]
    for draw in rng.random(n_tokens):
        classes.append(follows[classes[-1]].searchsorted(draw))
    odds = (np.arange(N_NODES // N_CLASSES) + 0.3) ** -exponent
    text = rng.choice(len(odds), len(classes), p=odds / odds.sum())
    text = text * N_CLASSES + classes
    ends = np.hstack([(text[k:], text[:-k]) for k in range(1, reach + 1)])
    counts = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), (N_NODES,) * 2)
    return counts + counts.T, np.arange(N_NODES) % N_CLASSES


def communities(edges_per_node, mixing, power=0.0):
    """Plant communities, with weights that grow with both ends' degrees."""
    adjacency, classes = power_law(N_NODES, N_CLASSES, edges_per_node, mixing)
    scale = sparse.diags_array(adjacency.sum(axis=1) ** power)
    weighted = scale @ adjacency @ scale
    return weighted.maximum(weighted.T), classes


GRAPHS = {
    "Words, adjacent": lambda: words(100_000, 1),
    "Words, up to two apart": lambda: words(100_000, 2),
    "Words, a short text": lambda: words(15_000, 1),
    "Words, steeper frequencies": lambda: words(100_000, 2, 1.3),
    "Communities, sparse": lambda: communities(3, 0.3),
    "Communities, dense": lambda: communities(15, 0.6),
    "Communities, sparse, heavy hubs": lambda: communities(3, 0.3, 1),
    "Communities, dense, heavy hubs": lambda: communities(15, 0.6, 1),
}


def run(data):
    rows = []
    for name, make in GRAPHS.items():
        adjacency, classes = make()
        linked = adjacency.sum(axis=1) > 0
        adjacency, labels = (
            adjacency[linked][:, linked],
            np.eye(N_CLASSES)[classes[linked]],
        )
        row, default = {"Graph": name}, NetMF().fit_transform(adjacency)
        for window in (1, 10):
            vectors = NetMF(window=window).fit_transform(adjacency)
            row[f"`window={window}`"] = f"{node_f1(vectors, labels.astype(int))[0]:.1f}"
            if np.array_equal(vectors, default):
                chosen = window
        rows.append(row | {"Default": chosen})
    yield "windows", rows
