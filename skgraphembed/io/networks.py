"""Formats whose nodes and edges have named attributes: GML, GraphML, GEXF and Pajek."""

import re
from dataclasses import replace
from io import BytesIO, StringIO
from typing import Any
from xml.etree import ElementTree

from .._utils.errors import OptionError
from .._utils.extras import import_extra
from .._utils.parameters import BOOLEAN, NONE, check_parameters
from ..graph import Graph
from ..graph.foreign import as_network
from ..graph.network import Network
from .id_cells import plain_ids
from .pajek import parse_pajek
from .text import PathLike, read_utf8

# A string, a comment, the opening of the graph, or whatever starts like a number.
_GML_TOKEN = re.compile(r'"[^"]*"|#.*|\b(graph\s*\[)|(?<!\w)([-+.\d][^\s\[\]"]*)')


def read_network(
    format: str,
    path: PathLike,
    *,
    directed: bool | None = None,
    node_id: str | None = None,
    text_ids: bool = False,
    encoding: str = "utf-8",
    **attributes: Any,
) -> Graph:
    """Read a file in one of these formats. `attributes` are for `from_networkx`."""
    check_parameters(locals(), {"directed": BOOLEAN | NONE, "text_ids": BOOLEAN})
    network = parse_network(format, path, node_id, text_ids, encoding)
    if format == "gml" and node_id is None and _has_counted_ids(network):
        problem = f"The ids in {path} only count its nodes, which also have names."
        answers = ("node_id", "name"), ("node_id", "id")
        raise OptionError(problem, "Pass {} or {}.", *answers)
    named = {role: name for role, name in attributes.items() if name is not None}
    return Graph.from_networkx(network, **named).with_direction(directed)


def parse_network(
    format: str,
    path: PathLike,
    node_id: str | None = None,
    text_ids: bool = False,
    encoding: str = "utf-8",
) -> Network:
    """Return the nodes and edges of a file. `node_id` is the attribute of the ids."""
    text = read_utf8(path, encoding, bytes_per_character=30).decode()
    try:
        network = PARSERS[format](text)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # NetworkX has no one class for bad input.
        cause = "NetworkX does not support it" if type(error) is KeyError else error
        problem = f"Cannot read {path} as {format} ({cause})."
        raise ValueError(f"{problem} Mend it, or export its edges as CSV.") from None

    if node_id is None and format in ("gml", "pajek"):
        node_id = "label" if _names_each_node(network, "label") else None
    if node_id not in (None, "id") and not _names_each_node(network, node_id):
        raise ValueError(f"The nodes of {path} do not each have their own {node_id}.")
    ids = network.nodes if node_id in (None, "id") else network.node_data[node_id]
    names = list(map(str, ids))
    if len(set(names)) == len(names):
        ids = plain_ids(names, text_ids).tolist()
    return replace(network, nodes=ids)


def _names_each_node(network: Network, attribute: str) -> bool:
    values = network.node_data.get(attribute, [])
    return len(set(values) - {None}) == len(network.nodes) > 0


def _has_counted_ids(network: Network) -> bool:
    """Whether the ids only count nodes that have other names, as igraph writes them."""
    if _names_each_node(network, "label") or not _names_each_node(network, "name"):
        return False
    ids = list(map(str, network.nodes))
    counts = [[str(first + at) for at in range(len(ids))] for first in (0, 1)]
    return ids in counts and ids != list(map(str, network.node_data["name"]))


def _parse_gml(text: str) -> Network:
    nx = import_extra("networkx", "networkx")
    return as_network(nx.parse_gml(_GML_TOKEN.sub(_for_networkx, text), label=None))


def _for_networkx(token: re.Match) -> str:
    """Allow parallel edges, and give 3e-07 the dot without which it is read as 3."""
    opening, number = token.groups()
    if opening:
        return f"{opening} multigraph 1 "
    if number and not number.isdecimal():
        float(number)  # NetworkX would keep the digits that a bad number starts with.
        return re.sub(r"^([-+]?\d+)(?=[eE])", r"\1.0", number)
    return token[0]


def _parse_graphml(text: str) -> Network:
    nx = import_extra("networkx", "networkx")
    root = ElementTree.fromstring(text)
    # Of nested graphs, NetworkX reads the groups of yEd alone.
    n_groups = len(root.findall(".//{*}node[@yfiles.foldertype='group']/{*}graph"))
    if len(root.findall(".//{*}graph")) > 1 + n_groups:
        raise ValueError("it holds a second or a nested graph")
    # It merges parallel edges that have the same id, or else the same attribute "key".
    for number, edge in enumerate(root.findall(".//{*}edge")):
        edge.set("id", f"e{number}")
    graph = nx.read_graphml(BytesIO(ElementTree.tostring(root)))
    # It skips the defaults that hold for both nodes and edges.
    for key in root.findall("{*}key[{*}default]"):
        if key.get("for", "all") == "all":
            for whose in ("node_default", "edge_default"):
                graph.graph[whose][key.get("attr.name")] = key.findtext("{*}default")
    return _with_defaults(graph)


def _parse_gexf(text: str) -> Network:
    nx = import_extra("networkx", "networkx")
    return _with_defaults(nx.read_gexf(StringIO(text)))


def _with_defaults(graph: Any) -> Network:
    """Apply the defaults that a file declares, which NetworkX only records."""
    for whose, items in (("node_default", graph.nodes), ("edge_default", graph.edges)):
        for name, default in graph.graph.get(whose, {}).items():
            for attributes in items.values():
                attributes.setdefault(name, default)
    return as_network(graph)


PARSERS = {
    "gml": _parse_gml,
    "graphml": _parse_graphml,
    "gexf": _parse_gexf,
    "pajek": parse_pajek,
}
