"""dblp with its nodes shuffled: its file lists them in runs of one class."""

import numpy as np

from ..graphs import load
from ..protocols import at_its_best, node_f1
from ..report import f1_pair
from ..runner import measure
from .nodes import PEERS

CONTENDERS = [
    "Node2Vec",
    "NetMF",
    "GraRep",
    "PecanPy node2vec",
    "ensmallen node2vec",
    "scikit-network Spectral",
]


def run(data):
    adjacency, labels = load("dblp", data)
    order = np.random.default_rng(0).permutation(len(labels))
    shuffled = adjacency[order][:, order].sorted_indices()
    back = np.argsort(order)  # so that the splits are those of the node table
    rows = []
    for name in CONTENDERS:
        if name in PEERS:
            vectors = measure(PEERS[name], shuffled).vectors[back]
            label, scores = name, at_its_best(node_f1, vectors, labels)
        else:
            vectors = measure("ours", shuffled, method=name).vectors[back]
            label, scores = f"`{name}`", node_f1(vectors, labels)
        rows.append({"Method": label, "dblp, shuffled": f1_pair(scores)})
    yield "order", rows
