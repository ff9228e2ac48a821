"""The labels of nodes or of edges: categories, which are numbered at `fit`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from .._utils.storage import stored_as
from ..graph import Graph, NodeIndex, as_ids
from ..graph.spelling import respelled
from ..graph.values import number_ids
from .inputs import read_each

# Numbers with no more distinct values than these may well be categories.
_MAX_FRACTIONS, _MAX_INTEGERS = 50, 100
_FOR_NUMBERS = {
    "node": "PooledEmbedding and VirtualNodeEmbedding take measurements as "
    "node_attributes=, or from Graph.with_attributes.",
    "edge": "Round measurements to a few values.",
}


@stored_as("labels")
@dataclass(frozen=True)
class Labels:
    """The `known` labels `of` "node" or "edge"; None if they are not used.

    `choice` is the user's node_label or edge_label.
    """

    of: str
    choice: Hashable
    known: np.ndarray | None = None

    @classmethod
    def learn(cls, of: str, choice: Hashable, graphs: Sequence[Graph]) -> Self:
        """List the distinct labels, if the graphs have any and they are wanted."""
        unused = cls(of, choice)
        absent = all(unused._held_by(graph) is None for graph in graphs)
        if choice is False or (choice is None and absent):
            return unused
        labels = unused._gather(graphs)
        known = number_ids(labels)[0]
        if _are_measurements(known.tolist(), len(labels)):
            raise ValueError(
                f"{of}_label={choice!r} must give categories, but gives {len(known):,} "
                f"different numbers, such as {known[0]}. {_FOR_NUMBERS[of]} If they "
                "are categories, make them strings."
            )
        return cls(of, choice, known)

    def codes(self, graphs: Sequence[Graph]) -> Any:
        """Return the place of each label among the known ones, or -1; or None."""
        if self.known is None:
            return None
        labels = self._gather(graphs)
        codes = NodeIndex(self.known).find(labels)
        if unseen := number_ids(labels[codes < 0])[0].tolist():
            for new, old in respelled(unseen, self.known.tolist()):
                raise ValueError(
                    f"The {self.of} label {new!r} was {old!r} at fit. Convert the "
                    "labels to the type that they had then."
                )
        return codes

    def _gather(self, graphs: Sequence[Graph]) -> np.ndarray:
        return np.concatenate([as_ids([]), *read_each(self._checked, graphs)])

    def _held_by(self, graph: Graph) -> np.ndarray | None:
        return graph.labels if self.of == "node" else graph.edge_labels

    def _checked(self, graph: Graph) -> np.ndarray:
        labels = self._held_by(graph)
        if labels is None and (len(graph) if self.of == "node" else graph.n_edges):
            raise ValueError(
                f"This graph has no {self.of} labels, and {self.of}_label="
                f"{self.choice!r}. Name the attribute of NetworkX graphs, build every "
                f"Graph with labels, or fit with {self.of}_label=False."
            )
        try:
            return as_ids([] if labels is None else labels)
        except (TypeError, ValueError):
            raise ValueError(
                f"A label ({self.of}_label={self.choice!r}) is missing, or is a list "
                "or an array. Labels are categories, such as strings, integers or "
                f"tuples. {_FOR_NUMBERS[self.of]}"
            ) from None


def _are_measurements(distinct: list, n_labels: int) -> bool:
    """Whether the labels are numbers, or tuples of them, that repeat too seldom."""
    values = [x for each in distinct for x in (each if type(each) is tuple else [each])]
    if not all(isinstance(value, Real) for value in values):
        return False
    if any(value % 1 for value in values):
        return len(distinct) > min(_MAX_FRACTIONS, n_labels / 2)
    return len(distinct) > max(_MAX_INTEGERS, n_labels / 2)
