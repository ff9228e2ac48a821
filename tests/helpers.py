"""Graphs and measures shared by the tests."""

import inspect

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import skgraphembed
from skgraphembed.base import NodeEmbedder
from skgraphembed.inputs import as_graph

PUBLIC = [getattr(skgraphembed, name) for name in skgraphembed.__all__]
CLASSES = [c for c in PUBLIC if inspect.isclass(c) and not inspect.isabstract(c)]
ESTIMATORS = [c for c in CLASSES if issubclass(c, BaseEstimator)]
NODE_EMBEDDERS = [c for c in ESTIMATORS if issubclass(c, NodeEmbedder)]
TABLES = [c for c in NODE_EMBEDDERS if not c.inductive]

#: For what only holds where a node's vector says which part of the graph it is in.
tables_only = pytest.mark.parametrize("method", TABLES)
#: For graphs from `with_noise`, which every method can embed.
every_method = pytest.mark.parametrize("method", NODE_EMBEDDERS)


def with_noise(graph):
    """Return any kind of graph as a Graph with random attributes."""
    graph = as_graph(graph)
    noise = np.random.default_rng(0).normal(size=(graph.n_nodes, 64))
    return graph.with_attributes(noise, ids=graph.nodes)


def planted_blocks(n_nodes=200, n_blocks=4, inside=8, across=1, seed=0):
    """Return a symmetric 0/1 matrix and each node's block, in no helpful order."""
    rng = np.random.default_rng(seed)
    blocks = rng.permutation(n_nodes) % n_blocks
    same = blocks[:, None] == blocks
    chance = np.where(same, inside * n_blocks, across) / n_nodes
    upper = np.triu(rng.random(same.shape) < chance, 1)
    return sparse.csr_array((upper | upper.T).astype(float)), blocks


def accuracy(vectors, labels):
    return cross_val_score(LogisticRegression(), vectors, labels, cv=3).mean()
