"""Join each node's own attributes and its surroundings into one vector."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._utils.threads import blocks, in_threads
from ...storage.format import stored_as
from .edges import sample
from .summary import Guess, Summary
from .surroundings import Surroundings

# The own attributes' weight against the surroundings'. If they are too many for the
# vector, as words are, each is weak evidence, and their blend is the better guide.
_FEW_OWN, _MANY_OWN = 1.0, 0.3
# The surroundings' weight against the own attributes', if edges look like chance.
_IN_DOUBT = 0.25
_LENGTH = 2**0.5
_ROWS_PER_BLOCK = 2048


def own_room(width: int) -> int:
    """Return how many columns of a vector the node's own attributes may take."""
    return width * 7 // 8


@stored_as("attribute_blend")
@dataclass(frozen=True)
class Blend:
    """From `Surroundings` to vectors: first a node's own columns, then those around it.

    Kept apart, they let a classifier use either, or the contrast between them.
    """

    own_axes: np.ndarray
    summary: Summary
    guess: Guess
    summary_length: float

    @classmethod
    def learn(
        cls,
        nodes: Surroundings,
        groups: list[tuple[np.ndarray, int]],
        width: int,
        rng: np.random.Generator,
    ) -> Self:
        """`groups` holds the rows and the number of columns of each attributed type."""
        rows = sample(np.flatnonzero(nodes.degrees), rng)
        members, ranks = zip(*groups, strict=True)
        trust = _trust(nodes, rows, members, rng) if len(rows) else None
        n_own, own_length, summary_length = _shares(nodes.rank, width, trust)
        summary = Summary.learn(nodes, rows, width - n_own)
        guess = Guess.learn(nodes, rows, summary, rng)
        return cls(own_length * _places(ranks, n_own), summary, guess, summary_length)

    def __call__(self, nodes: Surroundings, n_rows: int) -> np.ndarray:
        """Return the vectors of the first `n_rows` nodes."""
        n_own = self.own_axes.shape[1]
        vectors = np.empty((n_rows, n_own + self.summary.axes.shape[1]), np.float32)

        def fill(rows: slice) -> None:
            own, lone = nodes.own[rows], nodes.degrees[rows] == 0
            around = self.summary(nodes, rows)
            around[lone] = self.guess(own[lone])
            vectors[rows, :n_own] = own @ self.own_axes
            vectors[rows, n_own:] = self.summary_length * around

        in_threads(fill, blocks(n_rows, _ROWS_PER_BLOCK))
        return vectors


def _trust(
    nodes: Surroundings, rows: np.ndarray, members: tuple, rng: np.random.Generator
) -> float:
    """Return from 0 to 1 how surely the edges have a bearing on the attributes.

    They are compared with shuffled attributes. Neighbours that differ in a regular way
    count as much as neighbours that are alike.
    """
    order, half = np.arange(len(nodes.own)), rng.random(len(nodes.own)) < 0.5
    real = nodes.regularity(rows, half, order)
    for group in members:
        order[group] = rng.permutation(group)
    excess = real / (nodes.regularity(rows, half, order) + 1e-12) - 1
    by_chance = 0.05 + 3 / max(nodes.rank, 1)
    return float(np.clip((excess - by_chance) / 0.15, 0, 1))


def _shares(rank: int, width: int, trust: float | None) -> tuple[int, float, float]:
    """Return the number of own columns, their length, and that of the surroundings."""
    if trust is None:  # there are no edges
        return min(rank, width), max(2, rank**0.5 if rank <= own_room(width) else 0), 0
    if rank <= own_room(width):  # each column is as long as a standardised one
        n_own, own, length = rank, _FEW_OWN, max(2, rank**0.5)
    else:  # in a narrow vector, such as a plot's, the blend is worth more
        least = np.clip(width - 16, 0, width // 4)
        n_own = round(trust * least + (1 - trust) * own_room(width))
        own, length = _MANY_OWN, _LENGTH
    around = trust + (1 - trust) * _IN_DOUBT * own
    scale = length / max(own, around)
    return n_own, scale * own, scale * around


def _places(ranks: tuple, n_own: int) -> np.ndarray:
    """Place each type's strongest columns. Types share places if room is short."""
    places, start, taken = np.zeros((sum(ranks), n_own), np.float32), 0, 0
    for rank in ranks:
        kept = np.arange(min(rank, n_own))
        places[start + kept, (taken + kept) % max(n_own, 1)] = 1
        start, taken = start + rank, taken + len(kept)
    return places
