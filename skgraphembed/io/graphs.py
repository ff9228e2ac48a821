"""Any file of one graph, by the reader for its format."""

import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from .._utils.errors import OptionError
from .._utils.parameters import NONE, check_parameters, one_of
from ..graph import Graph
from ..graph.network import Network
from .adjlist import read_adjlist
from .edgelist import read_edgelist
from .formats import format_of
from .mat import read_mat
from .networks import PARSERS, parse_network, read_network
from .text import PathLike, format_suffix, open_file

_READERS: dict[str, Callable] = {
    "edgelist": read_edgelist,
    "adjlist": read_adjlist,
    "mat": read_mat,
    **{format: partial(read_network, format) for format in PARSERS},
}
FORMATS = tuple(_READERS)


def read_graph(path: PathLike, *, format: str | None = None, **options: Any) -> Graph:
    """Read a graph from a file in any format that this package knows.

    Parameters
    ----------
    path : path
        A table of edges (text, Excel or Parquet), an adjacency list, or a Matrix
        Market, KONECT, N-Triples, MATLAB, GML, GraphML, GEXF or Pajek file. GML,
        GraphML and GEXF need NetworkX, and N-Triples needs pyoxigraph.
    format : {"edgelist", "adjlist", "mat", "gml", "graphml", "gexf", "pajek"}, optional
        By default what the file's first lines or its suffix say, or else "edgelist".
    **options
        Those of `read_edgelist`, `read_adjlist` or `read_mat`. The other formats take
        `directed`, `text_ids`, `encoding`, `node_id` for the attribute that holds the
        ids, and those of `Graph.from_networkx`, which name other attributes.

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
    unknown = [name for name in options if name not in names]
    if unknown:
        problem = f"{path} is read as {format},"
        raise OptionError(problem, "to which {} does not apply.", unknown[0])
    result = _READERS[format](path, **options)
    return result[0] if format == "mat" else result


def options_of(path: PathLike, format: str | None) -> tuple[str, set[str]]:
    """Return the format that a file is read in, and the options of its reader."""
    check_parameters({"format": format}, {"format": one_of(*FORMATS) | NONE})
    format = format or _format(path)
    names = set(inspect.signature(_READERS[format]).parameters)
    if format in PARSERS:
        names |= set(inspect.signature(Graph.from_networkx).parameters)
    return format, names


def read_with_attributes(path: PathLike) -> Network | None:
    """Return a file's graph with its named attributes, if its format has any."""
    format = _format(path)
    return parse_network(format, path) if format in PARSERS else None


def _format(path: PathLike) -> str:
    suffix = format_suffix(path).removeprefix(".")
    if suffix in FORMATS and suffix != "edgelist":
        return suffix
    if not Path(path).expanduser().is_file():  # A pipe can be read only once.
        return "edgelist"
    with open_file(path, "rb") as file:
        name = (format_of(file.read(4096)) or "").lower()
    return name if name in FORMATS else "edgelist"
