"""A real graph of 317,080 authors, beside the peers that can finish it."""

import gzip
from functools import partial
from subprocess import TimeoutExpired

import numpy as np

from skgraphembed import read_edgelist

from ..protocols import node_f1
from ..report import f1_pair, seconds
from ..runner import Failed
from .nodes import label, scored

# The other peers take half a minute or more on graphs a sixth of this size or less.
METHODS = [
    "ProNE",
    "Node2Vec",
    "nodevectors ProNE",
    "ensmallen node2vec",
]
LIMIT, N_VENUES, N_SCORED = 600, 100, 20_000


def load(data):
    """Return the matrix, a fixed sample of labelled rows, and their 0/1 labels."""
    graph = read_edgelist(data / "com_dblp" / "com-dblp.ungraph.txt.gz")
    with gzip.open(data / "com_dblp" / "com-dblp.top5000.cmty.txt.gz", "rt") as lines:
        venues = sorted((line.split() for line in lines), key=len, reverse=True)
    labels = np.column_stack(
        [np.isin(graph.nodes, np.array(ids, int)) for ids in venues[:N_VENUES]]
    )
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.flatnonzero(labels.any(axis=1)))[:N_SCORED]
    return graph.adjacency, rows, labels[rows].astype(int)


def _f1(vectors, rows, labels):
    return node_f1(vectors[rows], labels)


def run(data):
    adjacency, sample, labels = load(data)
    f1, rows = partial(_f1, rows=sample, labels=labels), []
    for name in METHODS:
        rows.append(row := {"Method": label(name)})
        try:
            fit, scores = scored(name, adjacency, f1, limit=LIMIT)
        except TimeoutExpired:
            row["Seconds"] = f"over {LIMIT}"
        except Failed:
            row["Seconds"] = "crashed"
        else:
            row["Seconds"], row["GB"] = seconds(fit.seconds), f"{fit.gigabytes:.2f}"
            row["Micro-F1/Macro-F1"] = f1_pair(scores)
        yield "com_dblp", rows
