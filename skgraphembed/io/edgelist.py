"""Edge lists: a row for each edge."""

from typing import Any

import numpy as np
import pandas as pd

from .._utils.parameters import (
    BOOLEAN,
    NONE,
    Rule,
    check_parameters,
    instance,
    integer,
    one_of,
)
from ..graph import Graph
from ..graph.edges import type_pair
from . import declared
from .columns import Columns
from .comments import check_comments
from .edges import parse_edges
from .formats import check_format
from .header import Column, Header, HeaderFinder
from .table import Table
from .text import PathLike, format_suffix, read_parquet, read_text

_COLUMN = instance("a column's name", str) | integer(0) | NONE
_RULES = {
    "directed": BOOLEAN | NONE,
    "source": _COLUMN,
    "target": _COLUMN,
    "weight": _COLUMN | Rule("False", lambda value: value is False),
    "header": BOOLEAN | NONE,
    "decimal": one_of(".", ",") | NONE,
    "text_ids": BOOLEAN,
}


def read_edgelist(
    path: PathLike,
    *,
    directed: bool | None = None,
    types: Any = None,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | None = None,
    header: bool | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    comments: str | bool | None = None,
    skip_lines: int = 0,
    text_ids: bool = False,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Graph:
    """Read a graph from a table with a row for each edge.

    The separator, header and columns are told from the file. Where it could mean two
    things, the error names the option that decides. A bad line is an error too.

    Parameters
    ----------
    path : path
        Text, which may end in .gz, .bz2, .xz or .zip, or an .xlsx or .parquet file.
    directed : bool, optional
        By default False, unless a Matrix Market, KONECT or Gephi file says otherwise.
        If False, (u, v) and (v, u) add up, unless the file lists every edge both
        ways with the same weight: then each counts once.
    types : pair of str, or False, optional
        What the two ends are, such as ``("user", "item")``, or False if they are of
        one kind; as for `Graph.from_dataframe`.
    source, target : str or int, optional
        The columns of an edge's ends, by name or by position from 0.
    weight : str, int or False, optional
        The column of weights, or False for none. By default the one called "weight",
        or the third of three in a file without a header.
    header : bool, optional
        Whether a row names the columns.
    sep : str, optional
        What stands between cells; " " is any run of spaces and tabs.
    decimal : {".", ","}, optional
        The decimal mark of the weights. The other may then group thousands.
    comments : bool or str, optional
        True skips all lines that start with # or %, a string those that start with
        one of its characters, and False none. By default they are skipped unless
        they could be edges.
    skip_lines : int, default=0
        Lines to ignore at the top.
    text_ids : bool, default=False
        Keep ids as strings. By default they are integers if all are written as such.
    encoding : str, default="utf-8"
        The encoding of the text.
    sheet : str, optional
        The name of the sheet, if a workbook has several.

    Returns
    -------
    Graph
        Its nodes are in order of first appearance.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from skgraphembed import read_edgelist
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "edges.csv")
    ...     _ = path.write_text("From;To;Weight\\nAnn;Bob;0,5\\nBob;Cy;2\\n")
    ...     graph = read_edgelist(path)
    >>> graph.nodes.tolist(), graph.adjacency.toarray()[1].tolist()
    (['Ann', 'Bob', 'Cy'], [0.5, 0.0, 2.0])
    """
    check_parameters(locals(), _RULES)
    types = types if types is None or types is False else type_pair(types)
    wanted: dict[str, Any] = {"source": source, "target": target, "weight": weight}
    if format_suffix(path) == ".parquet":
        return _graph(*_parquet_edges(path, wanted, types, text_ids), directed, types)

    text = read_text(path, encoding, sheet=sheet)
    kind = None if skip_lines else check_format(path, text, "Matrix Market", "KONECT")
    banner = text[:1000].strip().partition("\n")[0]
    text, unpacked = declared.unpack_attributes(text, weight)
    if kind:
        sep, comments = sep or " ", True
    table = Table(path, text, sep, comments, skip_lines)
    del text
    if not table.head:
        if comments is None:
            check_comments(table)
        raise ValueError(f"{path} holds no edges.")
    if kind == "Matrix Market" and declared.has_sizes(table, banner):
        graph = declared.read_matrix(
            table, banner, weight is not False, directed, types, text_ids
        )
        return with_direction(graph, directed)
    arcs, last = None, len(table.head[-1].cells) - 1
    if kind == "KONECT":
        arcs, sides = declared.konect_layout(banner)
        types, header = sides if types is None else types, False
        usual = {"source": 0, "target": 1, "weight": last > 1 and 2}
        wanted = usual | {k: v for k, v in wanted.items() if v is not None}
    if unpacked:
        header = unpacked > 1 if header is None else header
        wanted["weight"] = weight is not False and last
    found = HeaderFinder(table, types, *wanted.values()).find(header)
    if not found.edges and comments is None:
        check_comments(table)
    columns = Columns(table, found, types, **wanted)
    apart = bool(types) and types[0] != types[1]
    frame = parse_edges(table, columns, apart, decimal, text_ids)
    ends = [frame[at] for at in columns.ends]
    if comments is None:
        check_comments(table, ends, columns)
    if header is None and not found.names:
        declared.check_no_sizes(table, found.edges[0], ends)
    columns.confirm(frame)
    del table.text  # before the peak of memory
    return _graph(frame, columns, directed, types, arcs)


def _parquet_edges(
    path: PathLike, wanted: dict[str, Any], types: Any, text_ids: bool
) -> tuple[pd.DataFrame, Columns]:
    """Choose columns as in text, but keep the ids' own types."""
    frame = read_parquet(path)
    table = Table.of(path, frame)
    header = Header(list(map(str, frame)), frame.shape[1], table.head[1:])
    columns = Columns(table, header, types, **wanted)
    frame.columns = range(frame.shape[1])
    for at in columns.ends:
        if frame[at].dtype.kind == "f" and frame[at].abs().max() < 2**53:
            frame[at] = frame[at].convert_dtypes()  # whole numbers become integers
        if text_ids:
            frame[at] = frame[at].map(str, na_action="ignore")
    columns.confirm(frame)
    return frame, columns


def _graph(
    frame: pd.DataFrame, columns: Columns, directed: Any, types: Any, arcs: Any = None
) -> Graph:
    """Build the graph. `arcs` says which edges the file declares directed, if any."""
    for at in columns.called("type"):
        arcs = declared.gephi_directions(frame[at])
    used = [at for at in (*columns.ends, columns.weight) if at is not None]
    names = list(map(columns.name, used))
    if len({"", *names}) <= len(names):
        names = ["source", "target", "weight"][: len(used)]
    frame = frame[used].set_axis(names, axis=1)

    def build(rows: pd.DataFrame, directed: bool) -> Graph:
        source, target, weight = [*names, None][:3]
        graph = Graph.from_dataframe(rows, source, target, weight, True, types=types)
        return with_direction(graph, directed)

    if arcs is None or directed is False:
        return build(frame, bool(directed))
    if np.any(arcs) == np.all(arcs):
        return with_direction(build(frame, bool(np.any(arcs))), directed)
    return Graph.join([build(frame[arcs], True), build(frame[~arcs], False)])


def with_direction(graph: Graph, directed: bool | None) -> Graph:
    """Give a graph the direction that the user asks for, if any."""
    if directed is None or directed == graph.directed:
        return graph
    if directed:
        return graph.with_adjacency(graph.adjacency, directed=True)
    # An edge that is listed both ways, as all others are, counts once.
    return graph.with_adjacency(graph.adjacency).to_undirected()
