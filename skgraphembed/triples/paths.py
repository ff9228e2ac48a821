"""Follow paths from entities, at a cost that no hub can raise."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .facts import Facts, entries_of, scattered

#: At each step, a start's paths look at so many bundles and go on along so many arcs.
_MAX_BUNDLES, MAX_PATHS = 8192, 1000


class Paths(NamedTuple):
    """Paths of one length, none of which visits an entity twice."""

    #: The position of each path's first entity among the starts.
    starts: np.ndarray
    #: A row of entities for each path.
    entities: np.ndarray
    #: The relations that each has followed, as `with_relation` writes them.
    codes: np.ndarray
    #: The product of 1 / √size over its bundles, so a path through a hub counts little.
    strengths: np.ndarray

    @property
    def ends(self) -> np.ndarray:
        """The last entity of each path."""
        return self.entities[:, -1]

    def take(self, which: np.ndarray) -> "Paths":
        """Return some of the paths."""
        return Paths(*(column[which] for column in self))


def with_relation(
    codes: np.ndarray | int, relations: np.ndarray, n_relations: int
) -> np.ndarray:
    """Append a relation to sequences of them, each of which is one integer.

    Its digits, in base ``n_relations + 1``, are the relations plus 1. So 0 is empty.
    """
    return codes * np.int64(n_relations + 1) + relations + 1


def relations_in(code: int, n_relations: int) -> list[int]:
    """Return the sequence of relations that a code stands for."""
    before, last = divmod(code, n_relations + 1)
    return [*relations_in(before, n_relations), last - 1] if code else []


def empty_paths(entities: np.ndarray, codes: np.ndarray) -> Paths:
    """Return a path of no steps at each entity."""
    count = len(entities)
    return Paths(np.arange(count), entities[:, None], codes, np.ones(count))


def step(
    facts: Facts, paths: Paths, worth: Callable[[np.ndarray], np.ndarray] | None = None
) -> Paths:
    """Return paths that are one step longer: for each start about `MAX_PATHS` at most.

    `worth` says how promising a sequence of relations is, given its code.
    """
    n_paths = np.bincount(paths.starts)[paths.starts]
    parents, bundles = entries_of(
        facts.bundles, paths.ends, 1 + _MAX_BUNDLES // n_paths
    )
    relations = facts.bundles.indices[bundles]
    codes = with_relation(paths.codes[parents], relations, facts.n_relations)

    # A start's bundles share its budget. A large one gets more, but not in proportion.
    roots, starts = np.sqrt(facts.bundles.data[bundles]), paths.starts[parents]
    weights = paths.strengths[parents] * roots * (1 if worth is None else worth(codes))
    quotas = MAX_PATHS * weights / np.bincount(starts, weights)[starts]
    luck = scattered(bundles + 31 * paths.entities[parents, 0])
    owners, tails = facts.sample_tails(bundles, (quotas + luck).astype(int), luck)

    parents = parents[owners]
    visited = paths.entities[parents]
    longer = Paths(
        paths.starts[parents],
        np.column_stack([visited, tails]),
        codes[owners],
        paths.strengths[parents] / roots[owners],
    )
    return longer.take(np.flatnonzero((visited != tails[:, None]).all(axis=1)))
