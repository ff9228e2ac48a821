"""dblp with its nodes shuffled: its file lists them in runs of one class."""

import numpy as np

from ..graphs import load
from ..protocols import node_f1
from ..report import f1_pair
from .nodes import label, scored

CONTENDERS = [
    "Node2Vec",
    "NetMF",
    "GraRep",
    "ensmallen node2vec",
]


def run(data):
    adjacency, labels = load("dblp", data)
    order = np.random.default_rng(0).permutation(len(labels))
    shuffled = adjacency[order][:, order].sorted_indices()
    back = np.argsort(order)  # so that the splits are those of the node table
    rows = []
    for name in CONTENDERS:
        _, scores = scored(name, shuffled, lambda table: node_f1(table[back], labels))
        rows.append({"Method": label(name), "dblp, shuffled": f1_pair(scores)})
    yield "order", rows
