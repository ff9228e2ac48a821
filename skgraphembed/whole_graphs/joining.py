"""Join separate graphs into one `Graph`, for an encoder that is a function."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from .._utils.storage import stored_as
from ..graph import Attributes, Graph, is_frame
from ..graph.attributes import stacked
from .collection import Collection
from .inputs import read_each
from .labels import Labels

_SAMPLE_NODES = 2**15


def sample(graphs: Sequence[Graph], seed: int) -> list[Graph]:
    """Return enough graphs to learn from, as an encoder keeps all that it is given."""
    order = np.random.default_rng(seed).permutation(len(graphs))
    n_nodes = np.cumsum([len(graphs[i]) for i in order])
    enough = np.searchsorted(n_nodes, _SAMPLE_NODES) + 1
    return [graphs[i] for i in np.sort(order[:enough])]


@stored_as("joining")
@dataclass(frozen=True)
class Joining:
    """What `fit` saw: any direction, each type's attribute `columns`, and `labels`."""

    directed: bool
    columns: dict[Hashable, Any]
    labels: Labels

    @classmethod
    def learn(
        cls, graphs: Sequence[Graph], node_label: Hashable, node_attributes: Any
    ) -> Self:
        """Take the columns of the first graph that has them, and check the others."""
        columns: dict[Hashable, Any] = {}
        if node_attributes is not False:
            for graph in graphs:
                columns = _columns(graph) | columns
            if node_attributes is not None and not columns:
                raise ValueError(
                    f"node_attributes={node_attributes!r}, but no graph has any. Pass "
                    "NetworkX graphs, or add them with Graph.with_attributes."
                )
        labels = Labels.learn("node", node_label, graphs)
        joining = cls(any(graph.directed for graph in graphs), columns, labels)
        joining.check(graphs)
        return joining

    def check(self, graphs: Sequence[Graph]) -> None:
        """Raise unless each graph has the fitted columns and labels."""

        def check_one(graph: Graph) -> None:
            found = _columns(graph)
            if len(graph) and not (found and found.items() <= self.columns.items()):
                raise ValueError(
                    f"Its node attributes have {_described(found)}, but the fit has "
                    f"{_described(self.columns)}. Give every graph the same columns, "
                    "or fit with node_attributes=False."
                )

        if self.columns:
            read_each(check_one, graphs)
        self.labels.codes(graphs)

    def __call__(self, graphs: Sequence[Graph]) -> Graph:
        """Return the graphs as one, with their labels as one more attribute."""
        # One by one: together, the weights of undirected graphs would be doubled.
        joined = Collection([g if self.directed else g.to_undirected() for g in graphs])
        by_type = defaultdict(list)
        for graph, start in zip(graphs, joined.bounds, strict=False):
            for block in graph.attributes if self.columns and len(graph) else ():
                moved = block.moved(start + np.arange(len(graph)))
                by_type[block.node_type].append(moved)
        blocks = list(map(stacked, by_type.values()))
        if (codes := self.labels.codes(graphs)) is not None:
            labels = pd.DataFrame({"label": pd.Categorical(codes)})
            blocks.append(Attributes("node_label", np.arange(len(codes)), labels))
        whole = Graph(joined.adjacency, directed=self.directed)
        return whole._with(attributes=tuple(blocks))


def _columns(graph: Graph) -> dict[Hashable, Any]:
    """Return, for each type, the names of a frame's columns or a matrix's width."""
    tables = {b.node_type: b.values for b in graph.attributes if len(b.rows)}
    return {
        node_type: sorted(table, key=str) if is_frame(table) else table.shape[1]
        for node_type, table in tables.items()
    }


def _described(columns: dict[Hashable, Any]) -> str:
    each = (
        (f"{held} columns" if isinstance(held, int) else f"the columns {held[:10]}")
        + ("" if node_type is None else f" for type {node_type!r}")
        for node_type, held in columns.items()
    )
    return " and ".join(each) or "no columns"
