"""GML, GraphML and GEXF, parsed by NetworkX, with what it would misread put right."""

import re
from dataclasses import replace
from io import StringIO
from typing import Any
from xml.etree import ElementTree

from .._utils.extras import import_extra
from ..graph.foreign import Network, as_network

# A string, a comment, the opening of the graph, or whatever starts like a number.
_GML_TOKEN = re.compile(r'"[^"]*"|#.*|\b(graph\s*\[)|(?<!\w)([-+.\d][^\s\[\]"]*)')


def parse_gml(text: str) -> Network:
    """Parse GML. Nodes are named by their labels, if each has its own."""
    nx = import_extra("networkx", "networkx")
    network = as_network(nx.parse_gml(_GML_TOKEN.sub(_for_networkx, text), label=None))
    return named_by(network, network.node_data.get("label", []))


def _for_networkx(token: re.Match) -> str:
    """Allow parallel edges, and give 3e-07 the dot without which it is read as 3."""
    opening, number = token.groups()
    if opening:
        return f"{opening} multigraph 1 "
    if number and not number.isdecimal():
        float(number)  # or NetworkX would keep the digits that it starts with
        return re.sub(r"^([-+]?\d+)(?=[eE])", r"\1.0", number)
    return token[0]


def named_by(network: Network, labels: list) -> Network:
    """Make labels the ids, unless one is missing or repeats."""
    distinct = len({*labels} - {None}) == len(network.nodes)
    return replace(network, nodes=labels) if distinct else network


def parse_graphml(text: str) -> Network:
    """Parse GraphML that holds one graph."""
    nx = import_extra("networkx", "networkx")
    root = ElementTree.fromstring(text)
    # Of nested graphs, NetworkX reads the groups of yEd alone.
    n_groups = len(root.findall(".//{*}node[@yfiles.foldertype='group']/{*}graph"))
    if len(root.findall(".//{*}graph")) > 1 + n_groups:
        raise ValueError(
            "it holds a second or a nested graph. Save one flat graph in each file"
        )
    graph = nx.read_graphml(StringIO(text))
    for key in root.findall("{*}key[{*}default]"):
        if key.get("for", "all") == "all":  # NetworkX skips these
            for whose in ("node_default", "edge_default"):
                graph.graph[whose][key.get("attr.name")] = key.findtext("{*}default")
    return _with_defaults(graph)


def parse_gexf(text: str) -> Network:
    """Parse GEXF."""
    nx = import_extra("networkx", "networkx")
    return _with_defaults(nx.read_gexf(StringIO(text)))


def _with_defaults(graph: Any) -> Network:
    """Apply the defaults that a file declares, which NetworkX only records."""
    for whose, items in (("node_default", graph.nodes), ("edge_default", graph.edges)):
        for name, default in graph.graph.get(whose, {}).items():
            for attributes in items.values():
                attributes.setdefault(name, default)
    return as_network(graph)
