"""Join each node's own attributes and its surroundings into one vector."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._utils.storage import stored_as
from ..._utils.threads import blocks, in_threads
from .edges import sample
from .summary import Guess, Summary
from .surroundings import Surroundings

# The lengths of a vector's leading part and of its other. Many attributes, such as
# words, are each weak evidence: their blend leads, unless the edges look like chance.
_LEADING, _SECOND = 1.2, 0.36
# What an age or a town keeps beside such words.
_LEAST_DEVIATION = 0.5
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
        groups: list[tuple[np.ndarray, np.ndarray]],
        width: int,
        rng: np.random.Generator,
    ) -> Self:
        """`groups` holds the rows and the `Columns.units` of each attributed type."""
        rows = sample(np.flatnonzero(nodes.degrees), rng)
        members, units = zip(*groups, strict=True)
        trust = _trust(nodes, rows, members, rng) if len(rows) else None
        n_plain = int(max(map(np.count_nonzero, units)))
        n_own, own_length, summary_length = _shares(nodes.rank, n_plain, width, trust)
        summary = Summary.learn(nodes, rows, width - n_own)
        guess = Guess.learn(nodes, rows, summary, rng)
        scales = np.maximum(own_length, _LEAST_DEVIATION * np.concatenate(units))
        own_axes = scales[:, None] * _places(list(map(len, units)), n_own)
        return cls(own_axes.astype(np.float32), summary, guess, summary_length)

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


def _shares(
    rank: int, n_plain: int, width: int, trust: float | None
) -> tuple[int, float, float]:
    """Return the number of own columns, their length, and that of the surroundings."""
    room = own_room(width)
    if rank <= room:  # few attributes, each as long as a standardised one
        length = max(2, rank**0.5)
        return rank, length, 0 if trust is None else 1 + trust * (length - 1)
    if trust is None:  # there are no edges
        return min(rank, width), 2, 0
    # In a narrow vector, such as a plot's, the blend is worth more.
    least = min(n_plain + np.clip(width - 16, 0, width // 4), room)
    shift = trust * (_LEADING - _SECOND)
    return round(room - trust * (room - least)), _LEADING - shift, _SECOND + shift


def _places(ranks: list[int], n_own: int) -> np.ndarray:
    """Place each type's strongest columns. Types share places if room is short."""
    places, start, taken = np.zeros((sum(ranks), n_own), np.float32), 0, 0
    for rank in ranks:
        kept = np.arange(min(rank, n_own))
        places[start + kept, (taken + kept) % max(n_own, 1)] = 1
        start, taken = start + rank, taken + len(kept)
    return places
