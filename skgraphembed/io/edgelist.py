"""Edge lists: a row for each edge."""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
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
from ..graph.names import bare
from ..graph.roles import ROLES, SAMPLE_ROWS, Question, Roles, settle_roles, type_pair
from ..graph.times import as_times, in_zone
from . import columns, declared
from .comments import Layout, check_comments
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
    "time": _COLUMN,
    "relation": _COLUMN | Rule("False", lambda value: value is False),
    "dayfirst": BOOLEAN | NONE,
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
    time: Column | None = None,
    relation: Column | None = None,
    header: bool | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    comments: str | bool | None = None,
    skip_lines: int = 0,
    text_ids: bool = False,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Graph:
    """Read a graph from a table with a row for each edge.

    The separator and the header are told from the file. A column's role comes from you
    or from a standard name; otherwise an error asks. A bad line is an error too.

    Parameters
    ----------
    path : path
        Text, which may end in .gz, .bz2, .xz or .zip, an .xlsx file, or a Parquet
        file or folder.
    directed : bool, optional
        By default False, unless a Matrix Market, KONECT, SNAP or Gephi file says
        otherwise. If False, (u, v) and (v, u) add up, unless the file lists every edge
        both ways with the same weight: then each counts once.
    types : pair of str, or False, optional
        What the two ends are, such as ``("user", "item")``, or False if they are of
        one kind; as for `Graph.from_dataframe`.
    source, target : str or int, optional
        The columns of an edge's ends, by name or by position from 0.
    weight : str, int or False, optional
        The column of weights, or False for none. By default the one called "weight"
        or "rating", or the third of three in a file without a header.
    time : str or int, optional
        The column that says when: numbers or dates.
    relation : str, int or False, optional
        The column that says of what kind. By default the middle of a named triple.
    header : bool, optional
        Whether a row names the columns.
    sep : str, optional
        What stands between cells; " " is any run of spaces and tabs.
    decimal : {".", ","}, optional
        The decimal mark of the weights. The other may then group thousands.
    dayfirst : bool, optional
        Whether 01/02/2024 is the first of February.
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
    options = dict(locals())
    check_parameters(options, _RULES)
    if types is not None and types is not False:
        options["types"] = type_pair(types)
    parquet = format_suffix(path) == ".parquet" or Path(path).expanduser().is_dir()
    try:
        return _read_parquet(options) if parquet else _read_text(options.copy())
    except Question as question:
        defaults = read_edgelist.__kwdefaults__ or {}
        told = {k: options[k] for k, usual in defaults.items() if options[k] != usual}
        question.guess |= {k: v for k, v in told.items() if k not in question.guess}
        question.call = f"read_edgelist({os.fspath(path)!r}, {{}})"
        raise


def _settled(table: pd.DataFrame, options: dict[str, Any], sample: bool) -> Roles:
    told = {role: options[role] for role in ROLES if options[role] is not None}
    roles = settle_roles(
        table, **told, types=options["types"], ask_weight=True, sample=sample
    )
    if options["weight"] == "weight" and bare(roles.weight) != "weight":
        raise ValueError(f"There is no column 'weight', only {list(table)[:20]}.")
    return roles


def _read_parquet(options: dict[str, Any]) -> Graph:
    frame = read_parquet(options["path"])
    roles = _settled(frame, options, sample=True)
    if options["text_ids"]:
        for ids in roles.columns(frame):
            frame[ids.name] = ids.map(str, na_action="ignore")
    if roles.time is not None:
        frame[roles.time] = in_zone(*as_times(frame[roles.time], options["dayfirst"]))
    return _graph(frame, roles, options)


def _read_text(options: dict[str, Any]) -> Graph:
    path, skip_lines = options["path"], options["skip_lines"]
    text = read_text(path, options["encoding"], sheet=options["sheet"])
    kind = None if skip_lines else check_format(path, text, "Matrix Market", "KONECT")
    banner = text[:1000].strip().partition("\n")[0]
    text, unpacked = declared.unpack_attributes(text, options["weight"])
    triples = declared.is_n_triples(path, text)
    if kind or triples:
        options |= {"sep": options["sep"] or " ", "comments": True}
    table = Table(path, text, options["sep"], options["comments"], skip_lines)
    del text
    if not table.head:
        if options["comments"] is None:
            check_comments(table)
        raise ValueError(f"{path} holds no edges.")
    if kind == "Matrix Market" and declared.has_sizes(table, banner):
        directed, weighted = options["directed"], options["weight"] is not False
        graph = declared.read_matrix(
            table, banner, weighted, directed, options["types"], options["text_ids"]
        )
        return with_direction(graph, directed)

    # What a format declares stands in for the options that the caller left out.
    usual: dict[str, Any] = {}
    last = len(table.head[-1].cells) - 1
    if kind == "KONECT":
        usual = declared.konect_options(banner, weighted=last > 1)
    elif triples:
        usual = {"header": False, "source": 0, "relation": 1, "target": 2}
    elif declared.is_directed_snap(table):
        usual = {"directed": True}
    if unpacked:
        usual["header"] = unpacked > 1
        options["weight"] = options["weight"] is not False and last
    arcs = usual.pop("directed", None)
    options |= {name: value for name, value in usual.items() if options[name] is None}
    frame, roles = _parsed(table, options)
    del table.text  # before the peak of memory
    return _graph(frame, roles, options, arcs)


def _parsed(table: Table, options: dict[str, Any]) -> tuple[pd.DataFrame, Roles]:
    """Return the columns that have roles, and those roles."""
    finder = HeaderFinder(table, options["types"], *(options[role] for role in ROLES))
    header, doubt_comments = finder.find(options["header"]), options["comments"] is None
    if not header.edges:
        if doubt_comments:
            check_comments(table)
        raise ValueError(f"{table.name} holds no edges.")
    table.check_width(header.edges, header.width)
    roles = _roles_in(table, header, options)
    labels = columns.column_labels(header)
    forms = (options[name] for name in ("decimal", "dayfirst", "text_ids"))
    frame = columns.parse(table, header, roles, _gephi_types(labels, roles), *forms)
    ends = roles.source, roles.target
    ids = [frame[name] for name in ends]
    if doubt_comments:
        weight = None if roles.weight is None else labels.index(roles.weight)
        places = list(map(labels.index, ends))
        check_comments(
            table, ids, Layout(header.edges[0].line, header.width, places, weight)
        )
    if options["header"] is None and not header.names:
        declared.check_no_sizes(table, header.edges[0], ids)
    return frame, roles


def _roles_in(table: Table, header: Header, options: dict[str, Any]) -> Roles:
    """Settle the roles by the first rows, or by more if those leave a question."""
    with suppress(Question):
        return _settled(columns.sample(header, header.edges), options, sample=True)
    rows = header.edges
    if not header.names and header.width == 3:  # later rows may share an id
        rows = list(islice(table.rows(rows[0].line), SAMPLE_ROWS))
    try:
        return _settled(columns.sample(header, rows), options, sample=True)
    except Question as question:  # show the rows as they are written
        first = [row.cells for row in rows[:3]]
        question.rows = [header.names, *first] if header.names else first
        raise


def _gephi_types(labels: list, roles: Roles) -> list:
    """Return the column that may say which edges are directed, in a list."""
    taken = {getattr(roles, role) for role in ROLES}
    return [name for name in labels if bare(name) == "type" and name not in taken][:1]


def _graph(
    frame: pd.DataFrame, roles: Roles, options: dict[str, Any], arcs: Any = None
) -> Graph:
    """Build the graph. `arcs` says which edges the file declares directed, if any."""
    if roles.types is None and options["types"] is None:  # that takes all the rows
        told = {role: getattr(roles, role) for role in ROLES}
        roles = replace(settle_roles(frame, **told), unweighted=roles.unweighted)
    directed = options["directed"]
    for name in _gephi_types(list(frame), roles):
        arcs = declared.gephi_directions(frame[name])

    def build(rows: pd.DataFrame, directed: bool) -> Graph:
        return with_direction(Graph._from_table(rows, roles, True), directed)

    if arcs is None or directed is False:
        return build(frame, bool(directed))
    if np.any(arcs) == np.all(arcs):
        return with_direction(build(frame, bool(np.any(arcs))), directed)
    return Graph.join([build(frame[arcs], True), build(frame[~arcs], False)])


def with_direction(graph: Graph, directed: bool | None) -> Graph:
    """Give a graph the direction that the user asks for, if any."""
    return graph.with_direction(directed)
