"""The known triples, arranged so that an entity's facts cost only their number."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from .._utils.pairs import pair_keys
from .._utils.storage import stored_as
from ..linalg.csr import count_pairs
from ..linalg.top_k import sparse_top_k

#: Each relation's most frequent tails are candidates for all of its questions.
_N_FREQUENT = 128


class Triples(NamedTuple):
    """Heads and tails by their rows, and relations by their numbers.

    Relation i of the user has the number 2i, and its inverse, which runs from tail to
    head, has 2i + 1. So ``relations ^ 1`` turns either into the other.
    """

    heads: np.ndarray
    relations: np.ndarray
    tails: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Triples":
        """Return some of the triples."""
        return Triples(self.heads[which], self.relations[which], self.tails[which])

    def inverses(self) -> "Triples":
        """Return each triple as it runs from tail to head."""
        return Triples(self.tails, self.relations ^ 1, self.heads)

    def both_ways(self) -> "Triples":
        """Return the triples, and then their inverses."""
        return Triples(*map(np.append, self, self.inverses()))

    def without_tails(self) -> "Triples":
        """Return the questions to which the tails are answers."""
        return self._replace(tails=np.full(len(self.heads), -1))


@stored_as("triple_facts")
@dataclass(frozen=True, eq=False)
class Facts:
    """Each triple as two arcs, one each way, sorted by head, relation and tail.

    The arcs of one head and one relation form a *bundle*.
    """

    #: Entities by relations. Stored entry b is the number of arcs in bundle b.
    bundles: sparse.csr_array
    #: The ascending `pair_keys` of each bundle's head and relation.
    bundle_keys: np.ndarray
    #: The first arc of each bundle, and at the end the number of arcs.
    first_arcs: np.ndarray
    #: The ascending `pair_keys` of each arc's bundle and tail.
    arc_keys: np.ndarray
    tails: np.ndarray
    degrees: np.ndarray
    #: For each relation, the numbers of its arcs and of its distinct heads.
    n_arcs: np.ndarray
    n_heads: np.ndarray
    #: Relations by entities: the most frequent tails, the most frequent first.
    frequent: sparse.csr_array
    #: Relations by relations: how many entities are heads of both.
    shared_heads: sparse.csr_array

    @classmethod
    def of(cls, triples: Triples, n_entities: int, n_relations: int) -> Self:
        """Arrange the triples. `n_relations` counts the inverses too."""
        heads, relations, tails = triples.both_ways()
        keys = pair_keys(heads, relations, n_relations)
        bundle_keys, bundle_of_arc = np.unique(keys, return_inverse=True)
        arc_keys = np.sort(pair_keys(bundle_of_arc, tails, n_entities))
        arc_keys = arc_keys[np.diff(arc_keys, prepend=-1) > 0]  # A fact counts once.
        bundle_of_arc, tails = np.divmod(arc_keys, n_entities)

        sizes = np.bincount(bundle_of_arc)
        ends = np.divmod(bundle_keys, n_relations)
        bundles = sparse.csr_array((sizes, ends), (n_entities, n_relations))
        has = count_pairs(*ends, bundles.shape)
        heads_of_inverse = bundles.T.tocsr()[np.arange(n_relations) ^ 1]
        return cls(
            bundles,
            bundle_keys,
            first_arcs=np.append(0, np.cumsum(sizes)),
            arc_keys=arc_keys,
            tails=tails,
            degrees=bundles.sum(axis=1),
            n_arcs=bundles.sum(axis=0),
            n_heads=has.sum(axis=0),
            frequent=sparse_top_k(heads_of_inverse.astype(float), _N_FREQUENT),
            shared_heads=sparse.csr_array(has.T @ has),
        )

    @property
    def n_entities(self) -> int:
        """The number of entities, with or without facts."""
        return self.bundles.shape[0]

    @property
    def n_relations(self) -> int:
        """The number of relations and their inverses."""
        return self.bundles.shape[1]

    def triples(self, arcs: np.ndarray) -> Triples:
        """Return the triples that these arcs stand for."""
        keys = self.bundle_keys[self.arc_keys[arcs] // self.n_entities]
        heads, relations = np.divmod(keys, self.n_relations)
        return Triples(heads, relations, self.tails[arcs])

    def find_bundles(self, heads: np.ndarray, relations: np.ndarray) -> np.ndarray:
        """Return the bundle of each head and relation, or -1."""
        return find(self.bundle_keys, pair_keys(heads, relations, self.n_relations))

    def count_tails(self, heads: np.ndarray, relations: np.ndarray) -> np.ndarray:
        """Return how many tails each head has in each relation."""
        bundles = self.find_bundles(heads, relations)
        return values_at(self.bundles.data, bundles)

    def contains(self, triples: Triples) -> np.ndarray:
        """Mark the triples that are known."""
        bundles = self.find_bundles(triples.heads, triples.relations)
        return self.have_tails(bundles, triples.tails)

    def have_tails(self, bundles: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Mark the bundles that have these tails. Bundle -1 has none."""
        return find(self.arc_keys, pair_keys(bundles, tails, self.n_entities)) >= 0

    def sample_facts(
        self, heads: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, Triples]:
        """Take up to `counts` facts of each head, evenly from all of its arcs.

        Returns the position in `heads` that each fact came from, and the facts.
        """
        counts = np.minimum(counts, self.degrees[heads])
        owners, places = ranges(np.zeros_like(counts), counts)
        places = places * self.degrees[heads][owners] // counts[owners]
        firsts = self.first_arcs[self.bundles.indptr[heads]]
        return owners, self.triples(firsts[owners] + places)

    def sample_tails(
        self, bundles: np.ndarray, counts: np.ndarray | int, shares: np.ndarray | int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take up to `counts` tails of each bundle, from a share of the way into it.

        Returns the position in `bundles` that each tail came from, and the tails.
        """
        sizes = self.bundles.data[bundles]
        starts = (shares * sizes).astype(int)
        owners, places = ranges(starts, np.minimum(counts, sizes))
        arcs = self.first_arcs[bundles][owners] + places % sizes[owners]
        return owners, self.tails[arcs]


def ranges(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List the integers of several ranges: the range that each is in, and itself."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    shifts = starts - (np.cumsum(lengths) - lengths)
    return owners, np.arange(len(owners)) + shifts[owners]


def entries_of(
    matrix: sparse.csr_array, rows: np.ndarray, at_most: np.ndarray | int
) -> tuple[np.ndarray, np.ndarray]:
    """List the first stored entries of rows: the position in `rows`, and the entry."""
    starts = matrix.indptr[rows]
    return ranges(starts, np.minimum(matrix.indptr[rows + 1] - starts, at_most))


def find(ascending: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return the place of each key among the ascending ones, or -1."""
    if not len(ascending):
        return np.full(len(keys), -1)
    places = np.searchsorted(ascending[:-1], keys)
    return np.where(ascending[places] == keys, places, -1)


def values_at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the values at the places that `find` gave, and 0 for -1."""
    found = np.zeros(len(places), values.dtype)
    found[places >= 0] = values[places[places >= 0]]
    return found


def scattered(numbers: np.ndarray) -> np.ndarray:
    """Hash integers into [0, 1).

    Unlike random draws, this gives a question the same answer whatever else is asked.
    """
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(11)) / 2**53
