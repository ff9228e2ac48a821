"""Structural roles: a vocabulary that the nodes of separate graphs share.

Each node plays several roles, from coarse to fine, so one whose fine roles are new is
still described by its coarse ones. A role is named by a 64-bit hash.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from ..graph import Graph, NodeIndex, as_ids
from ..graph.ids import number_ids
from ..linalg import with_entries
from ..storage.format import stored_as

_MAX_ROLES = 1024


@dataclass(frozen=True)
class Collection:
    """Graphs as one block-diagonal matrix. Graph i begins at row `bounds[i]`."""

    adjacency: sparse.csr_array
    bounds: np.ndarray
    labels: np.ndarray | None

    @classmethod
    def of(cls, graphs: Sequence[Graph], labelled: bool) -> "Collection":
        """Join at least one graph."""
        parts = [graph.adjacency for graph in graphs]
        bounds = np.cumsum([0, *map(len, graphs)])
        degrees = np.concatenate([[0], *(np.diff(part.indptr) for part in parts)])
        heads = np.concatenate([part.indices for part in parts])
        heads = heads + bounds[:-1].repeat([part.nnz for part in parts])
        weights = np.concatenate([part.data for part in parts])
        shape = (bounds[-1], bounds[-1])
        matrix = sparse.csr_array((weights, heads, np.cumsum(degrees)), shape)
        labels = chain(*(graph.labels for graph in graphs if graph.labels is not None))
        return cls(matrix, bounds, as_ids(labels) if labelled else None)

    def totals(self, by_node: sparse.csr_array) -> sparse.csr_array:
        """Sum the rows of each graph's nodes."""
        n_nodes = self.bounds[-1]
        owners = sparse.csr_array(
            (np.ones(n_nodes), np.arange(n_nodes), self.bounds),
            shape=(len(self.bounds) - 1, n_nodes),
        )
        return (owners @ by_node).sorted_indices()


@stored_as("vocabulary")
@dataclass(frozen=True)
class Vocabulary:
    """The sorted `roles` that have a vector, and what is needed to recognize them."""

    roles: np.ndarray
    labels: np.ndarray | None
    unit: float
    depth: int

    def members(self, graphs: Collection) -> sparse.csr_array:
        """Count the roles in each graph; a node's roles share one unit."""
        played = _roles_played(graphs, self.labels, self.unit, self.depth)
        return graphs.totals(_indicator(played, self.roles)) / played.shape[1]


def learn_roles(graphs: Collection, depth: int) -> tuple[Vocabulary, sparse.csr_array]:
    """Return the roles found in most graphs, and a graph on them to embed.

    Two roles are linked as far as the same or adjacent nodes play them.
    """
    matrix = graphs.adjacency
    labels = None if graphs.labels is None else number_ids(graphs.labels)[0]
    unit = float(np.median(matrix.data)) if matrix.nnz else 1.0
    played = _roles_played(graphs, labels, unit, depth)
    roles = np.unique(played) if played.size else np.zeros(1, np.uint64)
    by_node = _indicator(played, roles)
    support = np.bincount(graphs.totals(by_node).indices, minlength=len(roles))
    kept = np.sort(np.argsort(-support, stable=True)[:_MAX_ROLES])
    by_node = by_node[:, kept]
    near = with_entries(matrix, np.ones(matrix.nnz)) @ by_node + by_node
    meetings = sparse.csr_array(by_node.T @ near)
    return Vocabulary(roles[kept], labels, unit, depth), (meetings + meetings.T).log1p()


def _indicator(played: np.ndarray, roles: np.ndarray) -> sparse.csr_array:
    """Return a 0/1 matrix of nodes by `roles`."""
    columns = np.searchsorted(roles[:-1], played)
    known = roles[columns] == played
    indptr = np.append(0, np.cumsum(known.sum(axis=1)))
    entries = np.ones(indptr[-1]), columns[known], indptr
    return sparse.csr_array(entries, shape=(len(played), len(roles)))


def _roles_played(
    graphs: Collection, labels: np.ndarray | None, unit: float, depth: int
) -> np.ndarray:
    """Return a row of roles for each node, from coarse to fine."""
    sides = graphs.adjacency, graphs.adjacency.T.tocsr()
    degrees = [np.diff(side.indptr) for side in sides]
    both = degrees[0] + degrees[1]
    around = sum(_edge_sums(side, both[side.indices]) for side in sides)
    # Weights are rounded to powers of √2, so that real numbers can share a role.
    octaves = [np.log2(side.data) - np.log2(unit) for side in sides]
    grades = [np.rint(2 * values).astype(int) for values in octaves]
    grade = sum(map(_edge_sums, sides, grades)) / np.maximum(both, 1)

    anything = _mix(np.zeros(len(both), np.uint64))
    colour = _mix(anything, *map(_bin, degrees), graphs.adjacency.diagonal() > 0)
    setting = _bin(around / np.maximum(2 * both, 1)), np.rint(grade).astype(int)
    roles = [anything, colour, _mix(colour, *setting)]
    if labels is not None and graphs.labels is not None:
        label = NodeIndex(labels).find(graphs.labels)
        colour = _mix(colour, label)
        roles += [_mix(anything, label), colour]
    for _ in range(depth):  # Weisfeiler-Lehman: a sum of hashes names a multiset
        neighbours = [
            _edge_sums(side, _mix(colour[side.indices], weights))
            for side, weights in zip(sides, grades, strict=True)
        ]
        colour = _mix(colour, *neighbours)
        roles.append(colour)
    # With its level mixed in, no role can be taken for one of another level.
    return np.column_stack([_mix(role, np.array(i)) for i, role in enumerate(roles)])


def _bin(values: np.ndarray) -> np.ndarray:
    """Keep the integers up to 4 apart, and merge larger ones ever more widely."""
    return np.rint(3 * np.log1p(values)).astype(int)


def _edge_sums(matrix: sparse.csr_array, integers: np.ndarray) -> np.ndarray:
    """Sum a value over each row's edges. Integers make it exact in any batch."""
    return np.diff(np.insert(np.cumsum(integers), 0, 0)[matrix.indptr])


def _mix(state: np.ndarray, *parts: np.ndarray) -> np.ndarray:
    """Hash arrays of integers into `state`, element by element."""
    for part in parts:
        state = state * np.uint64(0x9E3779B97F4A7C15) + part.astype(np.uint64)
        state += np.uint64(1)  # or zero would stay zero
        for _ in range(2):
            state ^= state >> np.uint64(32)
            state *= np.uint64(0xD6E8FEB86659FD93)
        state ^= state >> np.uint64(32)
    return state
