"""Anonymous walks: walks whose nodes are renamed in order of first appearance.

Each kind of anonymous walk is known by its place in lexicographic order.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ..._utils.memory import require_memory
from ..._utils.parameters import integer
from ...linalg.csr import entry_rows, transitions, without_loops
from ...walks.sampling import EdgeSampler, ranges

#: How many walks are held at a time: few enough to stay in cache.
WALKS_PER_CHUNK = 2**15
#: Longer walks have more kinds than fit in any memory.
WALK_LENGTH = integer(3, 16)
#: Each kind has a place in the tree of kinds, and a name.
_BYTES_PER_KIND = 200


def _count_kinds(length: int) -> int:
    """Return the number of anonymous walks of `length` nodes, a Bell number."""
    row = [1]
    for _ in range(length - 2):
        row = np.cumsum([row[-1], *row]).tolist()
    return row[-1]


class Kinds:
    """All anonymous walks of `length` nodes, as the leaves of a tree of prefixes."""

    def __init__(self, length: int) -> None:
        n_kinds = _count_kinds(length)
        require_memory(
            n_kinds * _BYTES_PER_KIND,
            f"Telling apart the {n_kinds:,} kinds of walk of {length} nodes",
            "Lower walk_length.",
        )
        self.length = length
        #: A row for each kind, whose nodes are named from 1.
        self.walks = np.ones((1, 1), np.uint8)
        self._first_children = []
        for _ in range(1, length):
            # A prefix goes on to any of its nodes but the last, or to a new one.
            choices = self.walks.max(axis=1).astype(np.intp)
            self._first_children.append(np.cumsum(choices) - choices)
            prefixes = self.walks.repeat(choices, axis=0)
            names = ranges(np.ones_like(choices), choices).astype(np.uint8)
            names += names >= prefixes[:, -1]
            self.walks = np.column_stack([prefixes, names])

    def __len__(self) -> int:
        return len(self.walks)

    def of(self, walks: np.ndarray) -> np.ndarray:
        """Return the kind of each column of `walks`, which never stay on a node."""
        names = np.empty(walks.shape, np.uint8)
        names[0], names[1] = 1, 2
        n_named = names[1].copy()
        kinds = np.zeros(walks.shape[1], np.intp)
        for at in range(2, self.length):
            # A node that came before has that name, and a new one the next free name.
            repeats = (walks[: at - 1] == walks[at]).view(np.uint8)
            known = (repeats * names[: at - 1]).max(axis=0)
            new = (known == 0).view(np.uint8)
            n_named += new
            names[at] = known + new * n_named
            # A prefix has a child for each name but that of its last node.
            kinds = self._first_children[at - 1].take(kinds)
            kinds += names[at] - 1 - (names[at] > names[at - 1])
        return kinds


class AnonymousWalker:
    """Samples or lists the anonymous walks of one graph, ignoring its self-loops."""

    def __init__(self, adjacency: sparse.csr_array, kinds: Kinds) -> None:
        self._matrix, self._kinds = without_loops(adjacency), kinds
        self._sampler = EdgeSampler(self._matrix)
        self.n_nodes = adjacency.shape[0]

    def sample(self, uniform: np.ndarray) -> np.ndarray:
        """Return the kind of each sampled walk, or `len(kinds)` if it is cut short.

        `uniform` has a column of numbers in [0, 1) for each walk: the first picks its
        start, the others its steps. The graph must have an edge.
        """
        starts = (uniform[0] * self.n_nodes).astype(np.intp).clip(max=self.n_nodes - 1)
        dead_end = self._sampler.degrees == 0
        any_dead_end = dead_end.any()
        targets = self._matrix.indices.astype(np.intp)
        walks = np.empty(uniform.shape, self._matrix.indices.dtype)
        walks[0] = here = starts
        stopped = np.zeros(len(starts), bool)
        for at, numbers in enumerate(uniform[1:], start=1):
            if any_dead_end:
                # Moving a stopped walk elsewhere costs less than removing it.
                stopped |= dead_end.take(here)
                here = np.where(stopped, dead_end.argmin(), here)
            walks[at] = here = targets.take(self._sampler.draw(here, numbers))
        if not any_dead_end:
            return self._kinds.of(walks)
        kinds = np.full(len(starts), len(self._kinds))
        kinds[~stopped] = self._kinds.of(walks[:, ~stopped])
        return kinds

    def count(self) -> float:
        """Return how many walks, of full length or less, `enumerate` goes through."""
        rows, targets = entry_rows(self._matrix), self._matrix.indices
        from_each_node, total = np.ones(self.n_nodes), 0.0
        for _ in range(1, self._kinds.length):
            from_each_node = np.bincount(rows, from_each_node[targets], self.n_nodes)
            total += from_each_node.sum()
        return total

    def enumerate(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the kind and chance of every walk from a random node, in chunks."""
        targets, probabilities = self._matrix.indices, transitions(self._matrix).data
        starts = np.arange(self.n_nodes, dtype=targets.dtype)
        pending = [(starts[None], np.ones(self.n_nodes) / self.n_nodes)]
        while pending:
            walks, weights = pending.pop()
            if len(walks) == self._kinds.length:
                yield self._kinds.of(walks), weights
                continue
            degrees = self._sampler.degrees.take(walks[-1])
            if degrees.sum() > WALKS_PER_CHUNK and len(degrees) > 1:
                half = len(degrees) // 2
                pending.append((walks[:, :half], weights[:half]))
                pending.append((walks[:, half:], weights[half:]))
                continue
            edges = ranges(self._sampler.starts.take(walks[-1]), degrees)
            walks = np.vstack([walks.repeat(degrees, axis=1), targets.take(edges)])
            pending.append((walks, weights.repeat(degrees) * probabilities.take(edges)))
