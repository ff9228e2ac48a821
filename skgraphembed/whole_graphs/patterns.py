"""Patterns that the nodes of separate graphs share, such as "a carbon of degree 3".

Each node has several patterns, from coarse to fine, so one whose fine patterns are new
is still described by its coarse ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._utils.storage import stored_as
from ..linalg.csr import with_entries
from .batch import Batch
from .labels import Labels
from .refinement import edge_sums, hash_into, indicator, refine

#: The graph of patterns is nearly complete, so it must be small to embed quickly.
_MAX_PATTERNS = 1024


@stored_as("vocabulary")
@dataclass(frozen=True)
class Vocabulary:
    """The sorted `patterns` that have a vector, and what is needed to find them."""

    patterns: np.ndarray
    labels: Labels
    median_weight: float
    depth: int

    def frequencies(self, batch: Batch) -> sparse.csr_array:
        """Return a matrix of nodes by patterns; a row sums to 1 if all are known."""
        found = _node_patterns(batch, self.labels, self.median_weight, self.depth)
        return indicator(found, self.patterns) / found.shape[1]


def learn_patterns(
    batch: Batch, labels: Labels, depth: int
) -> tuple[Vocabulary, sparse.csr_array]:
    """Return the patterns found in most graphs, and their co-occurrence graph.

    Two patterns co-occur if the same node, or two adjacent ones, have them.
    """
    adjacency = batch.adjacency
    median_weight = float(np.median(adjacency.data)) if adjacency.nnz else 1.0
    found = _node_patterns(batch, labels, median_weight, depth)
    patterns = np.unique(found) if found.size else np.zeros(1, np.uint64)
    by_node = indicator(found, patterns)
    n_graphs = np.bincount(batch.sum_by_graph(by_node).indices, minlength=len(patterns))
    common = np.sort(np.argsort(-n_graphs, stable=True)[:_MAX_PATTERNS])
    by_node = by_node[:, common]
    nearby = with_entries(adjacency, np.ones(adjacency.nnz)) @ by_node + by_node
    counts = sparse.csr_array(by_node.T @ nearby)
    vocabulary = Vocabulary(patterns[common], labels, median_weight, depth)
    return vocabulary, (counts + counts.T).log1p()


def _node_patterns(
    batch: Batch, labels: Labels, median_weight: float, depth: int
) -> np.ndarray:
    """Return a row of hashed patterns for each node, from coarse to fine."""
    # Weights are rounded to powers of √2, so that real numbers can share a pattern.
    log_weights = np.log2(batch.adjacency.data) - np.log2(median_weight)
    out_and_in = batch.out_and_in(np.rint(2 * log_weights).astype(int))
    out_degree, in_degree = (np.diff(edges.indptr) for edges in out_and_in)
    # For a node of an undirected graph this is twice its degree.
    degree = out_degree + in_degree
    neighbour_degree = sum(edge_sums(e, degree[e.indices]) for e in out_and_in)
    neighbour_degree = neighbour_degree / np.maximum(2 * degree, 1)
    mean_weight = sum(edge_sums(e, e.data) for e in out_and_in) / np.maximum(degree, 1)

    any_node = hash_into(np.zeros(batch.n_nodes, np.uint64))
    has_loop = batch.adjacency.diagonal() > 0
    color = hash_into(any_node, _log_bin(out_degree), _log_bin(in_degree), has_loop)
    means = _log_bin(neighbour_degree), np.rint(mean_weight).astype(int)
    levels = [any_node, color, hash_into(color, *means)]
    codes = labels.codes(batch.graphs)
    if codes is not None:
        color = hash_into(color, codes)
        levels += [hash_into(any_node, codes), color]
    for _ in range(depth):
        color = refine(color, out_and_in)
        levels.append(color)
    # With its level hashed in, no pattern can be taken for one of another level.
    return np.column_stack(
        [hash_into(colors, np.array(level)) for level, colors in enumerate(levels)]
    )


def _log_bin(values: np.ndarray) -> np.ndarray:
    """Keep the integers up to 4 apart, and merge larger ones ever more widely."""
    return np.rint(3 * np.log1p(values)).astype(int)
