"""Pajek's .net files.

NetworkX's parser cannot serve: it takes a second section of edges for more edges of
the first, and skips a weight that it cannot read.
"""

import re

import numpy as np
import pandas as pd

from .._utils.memory import require_memory
from ..graph.network import Network

_cells = re.compile(r'"[^"]*"|\S+').findall
#: A heading such as ``*Arcs :1 "likes"``, whose relation may be left out.
_EDGES = re.compile(r'\*(arcs|edges)(list)?\s*(?::\s*(\d+)\s*(?:"(.*)")?)?', re.I)
#: In place of a weight may stand a drawing's option, or a span of time.
_is_no_weight = re.compile(r"[a-z]{1,2}\d?|\[.*").fullmatch


def parse_pajek(text: str) -> Network:
    """Parse a network, whose vertices are numbered from 1 and may have labels."""
    labels: list[str | None] = []
    edges: list[tuple] = []
    relation_names: dict[str, str] = {}
    n_first, section = 0, None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.lower().startswith(("%", "*network")):
            continue
        try:
            first, *rest = _cells(line)
            if first.lower() == "*vertices" and not labels:
                # A second number counts the vertices of the first of two modes.
                n_nodes, n_first, *_ = *map(int, rest), 0
                require_memory(200 * n_nodes, f"{n_nodes:,} vertices", "")
                labels = [None] * n_nodes
            elif first.startswith("*"):
                section = _EDGES.match(line)
                if not section:
                    raise ValueError("expected *Arcs or *Edges")
                *_, relation, name = section.groups()
                if name:
                    relation_names[relation] = name
            elif section:
                edges += _edges_in(section, [first, *rest], len(labels))
            else:
                labels[_row(first, len(labels))] = rest[0].strip('"') if rest else None
        except ValueError as error:
            raise ValueError(f"line {number} ({line[:60]!r}): {error}") from None
    return _network(labels, n_first, edges, relation_names)


def _edges_in(section: re.Match, cells: list[str], n_nodes: int) -> list[tuple]:
    """Return a line's edges as source, target, weight, relation and if it is an arc."""
    kind, is_list, relation, _ = section.groups()
    if is_list:
        targets, weight = cells[1:], 1.0
    else:
        _, target, *rest = cells
        targets = [target]
        weight = float(rest[0]) if rest and not _is_no_weight(rest[0]) else 1.0
    source, is_arc = _row(cells[0], n_nodes), kind.lower() == "arcs"
    return [(source, _row(x, n_nodes), weight, relation, is_arc) for x in targets]


def _row(number: str, n_nodes: int) -> int:
    if not 0 < int(number) <= n_nodes:
        raise ValueError(f"expected the number of a vertex, from 1 to {n_nodes}")
    return int(number) - 1


def _network(labels: list, n_first: int, edges: list[tuple], names: dict) -> Network:
    directed = any(is_arc for *_, is_arc in edges)
    if directed:  # Beside arcs, edges run both ways.
        edges += [(v, u, *rest) for u, v, *rest in edges if u != v and not rest[-1]]
    table = pd.DataFrame(edges, columns=["u", "v", "weight", "relation", "is_arc"])
    node_data: dict = {"label": labels}
    edge_data: dict = {"weight": table["weight"].to_numpy(float)}
    conventions = {}
    if n_first:
        node_data["bipartite"] = (np.arange(len(labels)) >= n_first).astype(int)
        conventions["node_type"] = "bipartite"
    if table["relation"].notna().any():
        edge_data["relation"] = table["relation"].fillna("0").replace(names).tolist()
        conventions["relation"] = "relation"
    ends = table["u"].to_numpy(int), table["v"].to_numpy(int)
    numbers = range(1, len(labels) + 1)
    return Network(numbers, *ends, directed, node_data, edge_data, conventions)
