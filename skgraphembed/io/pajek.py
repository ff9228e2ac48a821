"""Pajek's .net files.

NetworkX's parser cannot serve: it takes a second section of edges for more edges of
the first, and skips a weight that it cannot read.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._utils.memory import require_memory
from ..graph.network import Network

_cells = re.compile(r'"[^"]*"|\S+').findall
_HEADING = re.compile(r'\*(\w+)\s*(?::\s*(\d+)\s*(?:"([^"]*)")?)?(.*)')
_OF_EDGES = "arcs", "edges", "arcslist", "edgeslist", "matrix"
_BYTES_PER_VERTEX = 200


def parse_pajek(text: str) -> Network:
    """Parse a network, whose vertices are numbered from 1 and may have labels."""
    reader = _Reader()
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        try:
            if line.startswith("*"):
                reader.start_section(line)
            elif line and not line.startswith("%"):
                reader.read(_cells(line))
        except ValueError as error:
            raise ValueError(f"line {number} ({line[:60]!r}): {error}") from None
    return reader.network()


class _Edge(NamedTuple):
    source: int
    target: int
    weight: float
    relation: int | None
    directed: bool


class _Reader:
    """Takes in the lines of a file one by one."""

    def __init__(self) -> None:
        self.labels: list[str | None] | None = None
        #: In a two-mode network, the number of vertices of the first mode.
        self.n_first = 0
        self.section, self.n_rows = "", 0
        self.relation: int | None = None
        self.relation_names: dict[int, str] = {}
        self.edges: list[_Edge] = []
        self.any_arcs = False

    def start_section(self, line: str) -> None:
        heading = _HEADING.match(line)
        section, relation, name, rest = heading.groups() if heading else [""] * 4
        self.section, self.n_rows = section.lower(), 0
        if self.section == "vertices" and self.labels is None:
            n_nodes, self.n_first, *_ = *map(int, rest.split()), 0
            require_memory(_BYTES_PER_VERTEX * n_nodes, f"{n_nodes:,} vertices", "")
            self.labels = [None] * n_nodes
        elif self.section in _OF_EDGES and self.labels is not None:
            self.relation = int(relation) if relation else None
            if name:
                self.relation_names[int(relation)] = name
            self.any_arcs |= not self.section.startswith("edges")
        elif self.section != "network" or self.labels is not None:
            raise ValueError("expected one network: *Vertices, then *Arcs or *Edges")

    def read(self, cells: list[str]) -> None:
        if self.labels is None:
            raise ValueError("expected *Vertices first")
        if self.section == "vertices":
            self.labels[self._row(cells[0])] = (
                cells[1].strip('"') if cells[1:] else None
            )
            return
        relation = self.relation
        if cells[0].endswith(":"):  # "2: 5 7" is an edge of relation 2.
            relation = int(cells.pop(0)[:-1])
        directed = self.section.startswith("arcs")
        directed |= self.section == "matrix" and not self.n_first
        for source, target, weight in self._edges_in(cells):
            self.edges.append(_Edge(source, target, weight, relation, directed))
        self.n_rows += 1

    def _edges_in(self, cells: list[str]) -> Iterator[tuple[int, int, float]]:
        if self.section == "matrix":
            width = len(self.labels or ()) - self.n_first
            if len(cells) != width:
                raise ValueError(f"expected {width} numbers")
            for column, weight in enumerate(map(float, cells), self.n_first):
                if weight:
                    yield self._row(self.n_rows + 1), column, weight
        elif self.section.endswith("list"):
            source, *targets = map(self._row, cells)
            yield from ((source, target, 1) for target in targets)
        elif len(cells) < 2:
            raise ValueError("expected the numbers of two vertices")
        else:
            # In place of a weight may stand a drawing's option, or a span of time.
            weighted = cells[2:] and not re.fullmatch(r"[a-z]{1,2}\d?|\[.*", cells[2])
            yield (
                self._row(cells[0]),
                self._row(cells[1]),
                float(cells[2]) if weighted else 1,
            )

    def _row(self, number: str | int) -> int:
        n_nodes = len(self.labels or ())
        if not 0 < int(number) <= n_nodes:
            raise ValueError(f"expected the number of a vertex, from 1 to {n_nodes}")
        return int(number) - 1

    def network(self) -> Network:
        if self.labels is None:
            raise ValueError("it has no line *Vertices")
        edges, n_nodes = self.edges, len(self.labels)
        # Pajek writes the headings of empty sections too.
        directed = any(edge.directed for edge in edges) if edges else self.any_arcs
        if directed:
            edges = edges + [
                edge._replace(source=edge.target, target=edge.source)
                for edge in edges
                if edge.source != edge.target and not edge.directed
            ]
        columns = list(zip(*edges, strict=True)) or [()] * 5
        sources, targets, weights, relations, _ = columns
        node_data: dict = {"label": self.labels}
        edge_data: dict = {"weight": np.array(weights, float)}
        conventions = {}
        if self.n_first:
            node_data["bipartite"] = (np.arange(n_nodes) >= self.n_first).astype(int)
            conventions["node_type"] = "bipartite"
        if set(relations) - {None}:
            names = self.relation_names
            edge_data["relation"] = [names.get(r, str(r or 0)) for r in relations]
            conventions["relation"] = "relation"
        ends = np.array(sources, int), np.array(targets, int)
        numbers = range(1, n_nodes + 1)
        return Network(numbers, *ends, directed, node_data, edge_data, conventions)
