"""Patterns that the nodes of separate graphs share, such as "a carbon of degree 3".

Each node shows several patterns, from coarse to fine, so one whose fine patterns are
new is still described by its coarse ones.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .._utils.storage import stored_as
from ..linalg.csr import with_entries
from .collection import Collection
from .hashing import edge_sums, indicator, mix, refine
from .labels import Labels

_MAX_PATTERNS = 1024


@stored_as("vocabulary")
@dataclass(frozen=True)
class Vocabulary:
    """The sorted `patterns` that have a vector, and what is needed to find them."""

    patterns: np.ndarray
    labels: Labels
    unit: float
    depth: int

    def shares(self, graphs: Collection) -> sparse.csr_array:
        """Return a matrix of nodes by patterns; a node's patterns share one unit."""
        shown = _patterns_shown(graphs, self.labels, self.unit, self.depth)
        return indicator(shown, self.patterns) / shown.shape[1]


def learn_patterns(
    graphs: Collection, labels: Labels, depth: int
) -> tuple[Vocabulary, sparse.csr_array]:
    """Return the patterns found in most graphs, and a graph on them to embed.

    Two patterns are linked as far as the same or adjacent nodes show them.
    """
    matrix = graphs.adjacency
    unit = float(np.median(matrix.data)) if matrix.nnz else 1.0
    shown = _patterns_shown(graphs, labels, unit, depth)
    patterns = np.unique(shown) if shown.size else np.zeros(1, np.uint64)
    by_node = indicator(shown, patterns)
    support = np.bincount(graphs.totals(by_node).indices, minlength=len(patterns))
    kept = np.sort(np.argsort(-support, stable=True)[:_MAX_PATTERNS])
    by_node = by_node[:, kept]
    near = with_entries(matrix, np.ones(matrix.nnz)) @ by_node + by_node
    meetings = sparse.csr_array(by_node.T @ near)
    vocabulary = Vocabulary(patterns[kept], labels, unit, depth)
    return vocabulary, (meetings + meetings.T).log1p()


def _patterns_shown(
    graphs: Collection, labels: Labels, unit: float, depth: int
) -> np.ndarray:
    """Return a row of patterns for each node, from coarse to fine."""
    # Weights are rounded to powers of √2, so that real numbers can share a pattern.
    octaves = np.log2(graphs.adjacency.data) - np.log2(unit)
    sides = graphs.sides(np.rint(2 * octaves).astype(int))
    degrees = [np.diff(side.indptr) for side in sides]
    both = degrees[0] + degrees[1]
    around = sum(edge_sums(side, both[side.indices]) for side in sides)
    grade = sum(edge_sums(side, side.data) for side in sides) / np.maximum(both, 1)

    anything = mix(np.zeros(len(both), np.uint64))
    own = mix(anything, *map(_bin, degrees), graphs.adjacency.diagonal() > 0)
    setting = _bin(around / np.maximum(2 * both, 1)), np.rint(grade).astype(int)
    levels = [anything, own, mix(own, *setting)]
    if (codes := labels.codes(graphs.graphs)) is not None:
        own = mix(own, codes)
        levels += [mix(anything, codes), own]
    for _ in range(depth):
        own = refine(own, sides)
        levels.append(own)
    # With its level mixed in, no pattern can be taken for one of another level.
    return np.column_stack([mix(level, np.array(i)) for i, level in enumerate(levels)])


def _bin(values: np.ndarray) -> np.ndarray:
    """Keep the integers up to 4 apart, and merge larger ones ever more widely."""
    return np.rint(3 * np.log1p(values)).astype(int)
