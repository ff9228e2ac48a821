"""The labels of nodes or of edges: categories, which are numbered at `fit`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..graph import Graph, NodeIndex, as_ids
from ..graph.values import number_ids
from .inputs import read_each

# Numbers with no more distinct values than these may well be categories.
_MAX_FRACTIONS, _MAX_INTEGERS = 50, 100
_FOR_NUMBERS = {
    "node": "PooledEmbedding and VirtualNodeEmbedding take measurements as "
    "node_attributes=, or from Graph.with_attributes.",
    "edge": "Round measurements to a few values.",
}


@dataclass(frozen=True)
class Labels:
    """The labels `of` "node" or "edge", given the user's node_label or edge_label."""

    of: str
    choice: Hashable

    def learn(self, graphs: Sequence[Graph]) -> np.ndarray | None:
        """Return the distinct labels, or None if there are none to use."""
        absent = all(self._held_by(graph) is None for graph in graphs)
        if self.choice is False or (self.choice is None and absent):
            return None
        labels = self.gather(graphs)
        distinct = number_ids(labels)[0]
        if _are_measurements(distinct.tolist(), len(labels)):
            raise ValueError(
                f"{self.of}_label={self.choice!r} must give categories, but gives "
                f"{len(distinct):,} different numbers, such as {distinct[0]}. "
                f"{_FOR_NUMBERS[self.of]} If they are categories, make them strings."
            )
        return distinct

    def gather(self, graphs: Sequence[Graph]) -> np.ndarray:
        """Return the labels of all the graphs, in order."""
        return np.concatenate([as_ids([]), *read_each(self._checked, graphs)])

    def codes(self, graphs: Sequence[Graph], known: np.ndarray | None) -> Any:
        """Return the place of each label among those learned, or -1; None if none."""
        if known is None:
            return None
        labels = self.gather(graphs)
        codes = NodeIndex(known).find(labels)
        if (codes < 0).any():
            as_text = {str(label): label for label in known.tolist()}
            for new in number_ids(labels[codes < 0])[0].tolist():
                if str(new) in as_text:
                    raise ValueError(
                        f"The {self.of} label {new!r} was {as_text[str(new)]!r} at "
                        "fit. Convert the labels to the type that they had then."
                    )
        return codes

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
