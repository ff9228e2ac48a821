"""The labels of nodes or of edges: categories, which are numbered at `fit`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._utils.storage import stored_as
from ..graph import Graph, as_ids, near_match
from ..graph.values import number_ids
from .inputs import read_each
from .options import are_measurements

_FOR_NUMBERS = (
    "Round measurements to a few values, or give those of nodes to PooledEmbedding as "
    "node_attributes=."
)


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
        if are_measurements(known.tolist(), len(labels)):
            raise ValueError(
                f"{of}_label={option!r} must give categories, but gives {len(known):,} "
                f"different numbers, such as {known[0]}. {_FOR_NUMBERS} If they "
                "are categories, make them strings."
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
            new, old = match
            raise ValueError(
                f"The {self.of} label {new!r} was {old!r} at fit. Convert the labels "
                "to the type that they had then."
            )
        return np.array([places.get(x, -1) for x in distinct.tolist()], int)[numbers]

    def _gather(self, graphs: Sequence[Graph]) -> np.ndarray:
        return np.concatenate([as_ids([]), *read_each(self._checked, graphs)])

    def _held_by(self, graph: Graph) -> np.ndarray | None:
        return graph.labels if self.of == "node" else graph.edge_labels

    def _checked(self, graph: Graph) -> np.ndarray:
        labels = self._held_by(graph)
        if labels is None and (len(graph) if self.of == "node" else graph.n_edges):
            raise ValueError(
                f"This graph has no {self.of} labels, and {self.of}_label="
                f"{self.option!r}. Name the attribute of NetworkX graphs, build every "
                f"Graph with labels, or fit with {self.of}_label=False."
            )
        try:
            return as_ids([] if labels is None else labels)
        except (TypeError, ValueError):
            raise ValueError(
                f"A label ({self.of}_label={self.option!r}) is missing, or is a list "
                "or an array. Labels are categories, such as strings, integers or "
                f"tuples. {_FOR_NUMBERS}"
            ) from None
