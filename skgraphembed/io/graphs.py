"""Any file of one graph, by the reader for its format."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from .._utils.errors import OptionError
from .._utils.parameters import BOOLEAN, NONE, check_parameters, one_of
from ..graph import Graph
from ..graph.foreign import Network
from .adjlist import read_adjlist
from .cells import plain_ids
from .edgelist import read_edgelist
from .formats import format_of
from .mat import read_mat
from .networks import parse_gexf, parse_gml, parse_graphml
from .pajek import parse_pajek
from .text import PathLike, format_suffix, open_file, read_text

_PARSERS = {
    "gml": parse_gml,
    "graphml": parse_graphml,
    "gexf": parse_gexf,
    "pajek": parse_pajek,
}
FORMATS = ("edgelist", "adjlist", "mat", *_PARSERS)


def read_graph(path: PathLike, *, format: str | None = None, **options: Any) -> Graph:
    """Read a graph from a file in any format that this package knows.

    Parameters
    ----------
    path : path
        A table of edges (text, Excel or Parquet), an adjacency list, or a Matrix
        Market, KONECT, MATLAB, GML, GraphML, GEXF or Pajek file. GML, GraphML and GEXF
        need NetworkX.
    format : {"edgelist", "adjlist", "mat", "gml", "graphml", "gexf", "pajek"}, optional
        By default what the file's first lines or its suffix say, or else "edgelist".
    **options
        Those of `read_edgelist`, `read_adjlist` or `read_mat`. The other formats take
        `directed`, `text_ids`, `encoding`, and those of `Graph.from_networkx`, which
        name attributes.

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
    weight: str | bool | None = None,
    time: str | None = None,
    relation: str | None = None,
    node_type: str | bool | None = None,
    node_label: str | None = None,
    edge_label: str | None = None,
    text_ids: bool = False,
    encoding: str = "utf-8",
) -> Graph:
    check_parameters(locals(), {"directed": BOOLEAN | NONE, "text_ids": BOOLEAN})
    return Graph.from_foreign(
        _parsed(format, path, text_ids, encoding),
        directed=directed,
        weight="weight" if weight is None else weight,
        time=time,
        relation=relation,
        node_type=node_type,
        node_label=node_label,
        edge_label=edge_label,
    )


def _parsed(
    format: str, path: PathLike, text_ids: bool = False, encoding: str = "utf-8"
) -> Network:
    text = read_text(path, encoding, growth=30)
    try:
        network = _PARSERS[format](text)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # NetworkX has no one class for bad input
        cause = error if type(error) is ValueError else repr(error)
        raise ValueError(f"Cannot read {path} as {format}: {cause}.") from None
    names = list(map(str, network.nodes))
    if len(set(names)) == len(names):
        network = replace(network, nodes=plain_ids(names, text_ids).tolist())
    return network


def read_with_attributes(path: PathLike) -> Network | None:
    """Return a file's graph with its named attributes, if its format has any."""
    format = _format(path)
    return _parsed(format, path) if format in _PARSERS else None


_READERS: dict[str, Callable] = {
    "edgelist": read_edgelist,
    "adjlist": read_adjlist,
    "mat": read_mat,
    **{format: partial(_read_network, format) for format in _PARSERS},
}
