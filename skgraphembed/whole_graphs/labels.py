"""The labels of nodes or of edges: categories, which are numbered at `fit`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from .._utils.parameters import instance
from .._utils.storage import stored_as
from ..graph import Graph, as_ids, near_match
from ..graph.values import number_ids
from .inputs import read_each

LABEL = instance("the name of an attribute", Hashable)
#: Numbers with no more distinct values than these may well be categories, such as the
#: masses or the atomic numbers of the elements in a collection of molecules.
_MAX_FRACTIONS, _MAX_INTEGERS = 50, 100


@stored_as("labels")
@dataclass(frozen=True)
class Labels:
    """The `categories` of the labels `of` "node" or "edge"; None if labels are unused.

    `option` is the user's node_label or edge_label.
    """

    of: str
    option: Hashable
    categories: np.ndarray | None = None

    @classmethod
    def fit(cls, of: str, option: Hashable, graphs: Sequence[Graph]) -> Self:
        """List the distinct labels, if the graphs have any and they are wanted."""
        unused = cls(of, option)
        absent = all(unused._held_by(graph) is None for graph in graphs)
        if option is False or (option is None and absent):
            return unused
        labels = unused._gather(graphs)
        known = number_ids(labels)[0]
        if _are_measurements(known.tolist(), len(labels)):
            raise ValueError(
                f"{of}_label={option!r} gives numbers that seldom repeat. Round them, "
                "or give them to PooledEmbedding as node_attributes=. If they are "
                "categories, make them strings."
            )
        return cls(of, option, known)

    def codes(self, graphs: Sequence[Graph]) -> Any:
        """Return the place of each label among the known ones, or -1; or None."""
        if self.categories is None:
            return None
        distinct, numbers = number_ids(self._gather(graphs))
        places = {label: at for at, label in enumerate(self.categories.tolist())}
        unseen = [label for label in distinct.tolist() if label not in places]
        match = near_match(unseen, self.categories)
        if match is not None:
            raise ValueError(f"The label {match[0]!r} was {match[1]!r} at fit.")
        return np.array([places.get(x, -1) for x in distinct.tolist()], int)[numbers]

    def _gather(self, graphs: Sequence[Graph]) -> np.ndarray:
        return np.concatenate([as_ids([]), *read_each(self._checked, graphs)])

    def _held_by(self, graph: Graph) -> np.ndarray | None:
        return graph.labels if self.of == "node" else graph.edge_labels

    def _checked(self, graph: Graph) -> np.ndarray:
        labels = self._held_by(graph)
        n_needed = len(graph) if self.of == "node" else graph.n_edges
        try:
            return as_ids([None] * n_needed if labels is None else labels)
        except (TypeError, ValueError):
            raise ValueError(
                f"With {self.of}_label={self.option!r}, every {self.of} needs a label "
                "such as a string or an integer. Arrays belong in node_attributes=. To "
                f"do without labels, fit with {self.of}_label=False."
            ) from None


def _are_measurements(distinct: list, n_labels: int) -> bool:
    """Whether the labels are numbers, or tuples of them, that repeat too seldom."""
    values = [x for each in distinct for x in (each if type(each) is tuple else [each])]
    if not all(isinstance(value, Real) for value in values):
        return False
    if any(value % 1 for value in values):
        return len(distinct) > min(_MAX_FRACTIONS, n_labels / 2)
    return len(distinct) > max(_MAX_INTEGERS, n_labels / 2)
