"""Any file of one graph, by the reader for its format."""

import inspect
import re
from collections.abc import Callable
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from .._utils.errors import OptionError
from .._utils.extras import import_extra
from .._utils.parameters import BOOLEAN, NONE, check_parameters, one_of
from ..graph import Graph
from .adjlist import read_adjlist
from .cells import plain_ids
from .edgelist import read_edgelist, with_direction
from .formats import format_of
from .mat import read_mat
from .text import PathLike, format_suffix, open_file, read_text

FORMATS = ("edgelist", "adjlist", "mat", "gml", "graphml", "gexf", "pajek")


def read_graph(path: PathLike, *, format: str | None = None, **options: Any) -> Graph:
    """Read a graph from a file in any format that this package knows.

    Parameters
    ----------
    path : path
        A table of edges (text, Excel or Parquet), an adjacency list, or a Matrix
        Market, KONECT, MATLAB, GML, GraphML, GEXF or Pajek file. The last four need
        NetworkX.
    format : {"edgelist", "adjlist", "mat", "gml", "graphml", "gexf", "pajek"}, optional
        By default what the file's first lines or its suffix say, or else "edgelist".
    **options
        Those of `read_edgelist`, `read_adjlist` or `read_mat`. The other formats take
        `directed`, `weight` (an edge attribute, or False), `text_ids` and `encoding`.

    Returns
    -------
    Graph
        The graph in the file.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from skgraphembed import read_graph
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "ratings.txt")
    ...     _ = path.write_text("% bip unweighted\\n1 1\\n1 2\\n2 1\\n")
    ...     read_graph(path, types=("user", "film"))
    Graph(4 nodes, 3 edges, undirected, types: 2 user, 2 film)
    """
    format, names = options_of(path, format)
    for name in options.keys() - names:
        problem = f"{path} is read as {format},"
        raise OptionError(problem, "to which {} does not apply.", name)
    read = _READERS[format](path, **options)
    return read[0] if format == "mat" else read


def options_of(path: PathLike, format: str | None) -> tuple[str, set[str]]:
    """Return the format that a file is read in, and the options of its reader."""
    check_parameters({"format": format}, {"format": one_of(*FORMATS) | NONE})
    format = format or _format(path)
    return format, set(inspect.signature(_READERS[format]).parameters)


def _format(path: PathLike) -> str:
    if (suffix := format_suffix(path).removeprefix(".")) in FORMATS[1:]:
        return suffix
    if not Path(path).expanduser().is_file():  # a pipe can be read only once
        return "edgelist"
    try:
        with open_file(path, "rb") as file:
            start = file.read(4096).decode("utf-8-sig", "replace")
    except Exception:  # the reader names the cause
        return "edgelist"
    kind = (format_of(start) or "").lower()
    return kind if kind in FORMATS else "edgelist"


def _read_network(
    format: str,
    path: PathLike,
    *,
    directed: bool | None = None,
    weight: Any = None,
    text_ids: bool = False,
    encoding: str = "utf-8",
) -> Graph:
    check_parameters(locals(), {"directed": BOOLEAN | NONE, "text_ids": BOOLEAN})
    nx = import_extra("networkx", "networkx")
    text = read_text(path, encoding, growth=30)
    parse = {
        "gml": lambda: _parse_gml(nx, text),
        "graphml": lambda: nx.read_graphml(StringIO(text)),
        "gexf": lambda: nx.read_gexf(StringIO(text)),
        "pajek": lambda: _parse_pajek(nx, text),
    }[format]
    try:
        network = parse()
    except MemoryError:
        raise
    except Exception as error:  # these parsers have no one class for bad input
        raise ValueError(f"Cannot read {path} as {format}: {error!r}.") from None
    names = list(map(str, network))
    if len(set(names)) == len(names):
        ids = plain_ids(names, text_ids).tolist()
        network = nx.relabel_nodes(network, dict(zip(network, ids, strict=True)))
    weight = None if weight is False else weight or "weight"
    return with_direction(Graph.from_networkx(network, weight), directed)


def _parse_gml(nx: Any, text: str) -> Any:
    """Allow repeated edges, and name nodes by their labels if each has its own."""
    start = re.compile(r"\bgraph\s*\[")
    network = nx.parse_gml(start.sub("graph [ multigraph 1 ", text, 1), label=None)
    labels = nx.get_node_attributes(network, "label")
    distinct = len(set(labels.values())) == len(network)
    return nx.relabel_nodes(network, labels) if distinct else network


def _parse_pajek(nx: Any, text: str) -> Any:
    """Refuse what NetworkX would misread: it knows one section of plain edges."""
    lines = [line.strip() for line in text.splitlines()]
    text = "\n".join(line for line in lines if line and line[0] != "%")
    text = re.sub(r"(?im)^\*(arcs|edges)(list)?(\n(?=\*)|\Z)", "", text)  # empty ones
    sections = re.findall(r"(?im)^\*(?!network|vertices)\w*", text)
    if len(sections) > 1 or "list" in "".join(sections).lower():
        raise ValueError(
            f"Pajek files need one *Arcs or *Edges section, not {sections}"
        )
    text = re.sub(
        r"(?im)^(\*vertices\s+\d+).*", r"\1", text
    )  # a second size: two sides
    stated = re.search(r"(?im)^\*vertices\s+(\d+)((?:\n\d+[ \t].+)*+)", text)
    n_nodes = stated and int(stated[1]) == stated[2].count("\n") and int(stated[1])
    if not n_nodes or len(network := nx.parse_pajek(text.strip())) != n_nodes:
        raise ValueError("Pajek files need a line and a distinct label for each vertex")
    return network


_READERS: dict[str, Callable] = {
    "edgelist": read_edgelist,
    "adjlist": read_adjlist,
    "mat": read_mat,
    **{format: partial(_read_network, format) for format in FORMATS[3:]},
}
