"""Is the default still node2vec? Its loss and its response to p and q."""

import numpy as np

from skgraphembed import Node2Vec

from ..graphs import BIASES, load
from ..protocols import at_its_best, fresh_pairs, node_f1, skipgram_loss
from ..report import f1_pair

CLOSE, FAR = (0.25, 4), (4, 0.25)


def run(data):
    rows = []
    for graph in ("cora", "ppi", "blogcatalog", "facebook_pages"):
        adjacency, labels = load(graph, data)
        biases = [tuple(BIASES[graph].values()), CLOSE, FAR]
        samples = [fresh_pairs(adjacency, *bias) for bias in biases]
        losses, effects = {}, {}
        for init in ("spectral", "random"):
            fits = [
                Node2Vec(p=p, q=q, init=init, normalize=False, n_jobs=2).fit(adjacency)
                for p, q in biases
            ]
            table = np.array([[skipgram_loss(f, *s) for s in samples] for f in fits])
            losses[init] = table.diagonal()
            effects[init] = table[1, 2] + table[2, 1] - table[1, 1] - table[2, 2]
        excess = losses["spectral"] / losses["random"] - 1
        rows.append(
            {
                "Graph": graph,
                "Loss, default": f"{losses['spectral'][0]:.3f}",
                "Loss, paper": f"{losses['random'][0]:.3f}",
                "Worst excess": f"{excess.max():+.0%}",
                "Effect, default": f"{effects['spectral']:.3f}",
                "Effect, paper": f"{effects['random']:.3f}",
                "Effect kept": f"{effects['spectral'] / effects['random']:.0%}",
                "F1, paper": f1_pair(at_its_best(node_f1, fits[0].embedding_, labels)),
            }
        )
    yield "fidelity", rows
