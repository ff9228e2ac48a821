"""Edge lists: a row for each edge."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .._utils.errors import RowError
from .._utils.parameters import (
    BOOLEAN,
    NONE,
    Rule,
    check_parameters,
    instance,
    integer,
    one_of,
)
from ..graph import Graph, Roles
from ..graph.columns import Choice, choose_columns
from ..graph.names import bare, names_ends, position
from ..graph.roles import type_pair
from ..graph.times import READING_OF_DAYFIRST, read_times
from . import dialects
from .cells import read_numbers
from .comments import check_comments
from .delimited import DelimitedText
from .formats import check_format
from .header import find_header
from .id_cells import read_ids
from .matrix_market import has_sizes, read_matrix_market
from .ntriples import read_ntriples
from .table import Column, Table, is_parquet, read_content, read_parquet, typed
from .text import PathLike

_ROLES = "source", "target", "weight", "time", "relation"
_COLUMN = instance("a column's name", str) | integer(0) | NONE
_FALSE = Rule("False", lambda value: value is False)
_RULES = {
    "directed": BOOLEAN | NONE,
    "source": _COLUMN,
    "target": _COLUMN,
    "weight": _COLUMN | _FALSE,
    "time": _COLUMN,
    "relation": _COLUMN | _FALSE,
    "dayfirst": BOOLEAN | NONE,
    "header": BOOLEAN | NONE,
    "decimal": one_of(".", ",") | NONE,
    "text_ids": BOOLEAN,
}

Options = dict[str, Any]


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

    The separator and the header are found from the file. A column's role comes from
    you or from a convention; otherwise an error asks. A bad line is an error too.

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
    if is_parquet(path):
        return _from_frame(read_parquet(path), options)

    content = read_content(path, encoding, sheet)
    readable = "Matrix Market", "KONECT", "N-Triples"
    declared_format = None if skip_lines else check_format(path, content, *readable)
    if declared_format == "N-Triples":
        return _from_frame(read_ntriples(path, content), options)
    if declared_format == "Matrix Market" and has_sizes(content):
        return read_matrix_market(path, content, options)
    if (
        declared_format
    ):  # Both KONECT and Matrix Market have spaces, and comments with %.
        options = _with_defaults(options, {"sep": " ", "comments": True})
    if dialects.has_attribute_dicts(content):
        content = dialects.with_plain_weights(content, weight)
        options["weight"] = False if weight is False else 2  # the dict's column
    text = DelimitedText(path, content, options["sep"], options["comments"], skip_lines)
    is_arc: Any = True if dialects.is_directed_snap(text) else None
    if declared_format == "KONECT":
        defaults, is_arc = dialects.konect_options(text)
        options = _with_defaults(options, defaults)

    table = _read_table(text, options)
    head = table.head()
    choice = _choose_columns(head, options)
    if choice.roles.weight == choice.third == 2 and head[2].dtype.kind == "O":
        # Without a header the third column was taken for weights, but it holds text.
        # `confirm` raises a question about it, before parsing blames its first line.
        choice.confirm(head)
    with table.errors_by_line():
        frame, time_reading = _read_columns(table, choice, options)
    has_header = isinstance(choice.roles.source, str)
    if options["header"] is None and not has_header:
        dialects.check_first_row_is_no_count(table, choice.roles.columns(frame))
    for name in table.columns:
        if is_arc is None and bare(name) == "type" and name not in frame:
            is_arc = dialects.gephi_directions(table.columns[name].to_pandas())
    # Building the graph needs the memory of the text, which Arrow would hold on to.
    del content, text, table
    pa.default_memory_pool().release_unused()
    return _to_graph(frame, choice.confirm(frame), time_reading, is_arc, directed)


def _with_defaults(options: Options, defaults: Options) -> Options:
    unset = {name: value for name, value in defaults.items() if options[name] is None}
    return options | unset


def _read_table(text: DelimitedText, options: Options) -> Table:
    """Read the table, whose header has the names that the caller gave, if any."""
    given = [options[role] for role in _ROLES if isinstance(options[role], str)]

    def are_names(cells: list[str]) -> bool:
        if given:
            return all(position(name, cells) is not None for name in given)
        return names_ends(cells, options["types"])

    has_header = True if given and options["header"] is None else options["header"]
    header = find_header(text, are_names, has_header)
    if options["comments"] is None:
        check_comments(text, header)
    table = Table.below(header, text)
    if len(table.columns) < 2:
        remedy = "Name the character between them with {}.", "sep"
        raise text.error(table.first_line, "expected two ids.", *remedy)
    return table


def _choose_columns(head: pd.DataFrame, options: Options) -> Choice:
    given = {role: options[role] for role in _ROLES if options[role] is not None}
    choice = choose_columns(head, **given, types=options["types"], in_file=True)
    # `choose_columns` cannot tell this from its default, whose column may be absent.
    if options["weight"] == "weight" and bare(choice.roles.weight) != "weight":
        raise ValueError(f"There is no column 'weight', only {list(head)[:20]}.")
    return choice


def _read_columns(
    table: Table, choice: Choice, options: Options
) -> tuple[pd.DataFrame, str | None]:
    """Return the values in the chosen columns, and how their times are written."""
    roles, time_reading = choice.roles, None
    # The columns of a group share their ids, which are all integers or all strings.
    if roles.source_type == roles.target_type:
        groups = [[roles.source, roles.target]]
    else:
        groups = [[roles.source], [roles.target]]
    if roles.relation is not None:
        groups.append([roles.relation])
    values: dict = {}
    # Times come first, since reading them takes the most memory.
    if roles.time is not None:
        reading = READING_OF_DAYFIRST[options["dayfirst"]]
        times = read_times(table.columns[roles.time], reading)
        values[roles.time], time_reading = times.in_zone(), times.reading
    for names in groups:
        cells = {name: table.columns[name] for name in names}
        values |= read_ids(cells, options["text_ids"])
    if roles.weight is not None:
        values[roles.weight] = _read_weights(table, roles.weight, options["decimal"])
    # A third column without a role may still show that the first two are no ends.
    if choice.third is not None and choice.third not in values:
        values[choice.third] = typed(table.columns[choice.third])
    return pd.DataFrame(values, copy=False), time_reading


def _read_weights(table: Table, name: Any, decimal: str | None) -> np.ndarray:
    weights = read_numbers(table.columns[name], decimal, table.text.sep)
    bad = ~((weights >= 0) & (weights < np.inf))
    if bad.any():
        problem = "the weight is missing, negative or not finite."
        remedy = "Mend it, or pass {} to ignore weights.", ("weight", False)
        raise RowError(bad.argmax(), problem, *remedy)
    return weights


def _from_frame(frame: pd.DataFrame, options: Options) -> Graph:
    """Read the edges of a format that has the types of its columns."""
    choice, is_arc = _choose_columns(frame, options), None
    if options["text_ids"]:
        for ids in choice.roles.columns(frame):
            frame[ids.name] = ids.map(str, na_action="ignore")
    for name, cells in frame.drop(columns=choice.columns).items():
        if bare(name) == "type":
            is_arc = dialects.gephi_directions(cells)
    reading = READING_OF_DAYFIRST[options["dayfirst"]]
    return _to_graph(frame, choice.confirm(frame), reading, is_arc, options["directed"])


def _to_graph(
    frame: pd.DataFrame, roles: Roles, reading: Any, is_arc: Any, directed: bool | None
) -> Graph:
    """Build the graph with the direction that is asked for, or else with its own.

    `reading` is how the times were written. `is_arc` is what the file says of the
    edges' direction: None, one answer for all, or one for each.
    """

    def build(rows: pd.DataFrame, directed: bool) -> Graph:
        # Rows are read as arcs first, so that edges listed both ways can count once.
        arcs = Graph.from_table(rows, roles, True, reading)
        return arcs.with_direction(directed)

    if is_arc is None or directed is False:
        return build(frame, bool(directed))
    if np.all(is_arc):
        return build(frame, True)
    if np.any(is_arc):
        return Graph.join([build(frame[is_arc], True), build(frame[~is_arc], False)])
    # The file says that its edges are undirected, so as arcs they run both ways.
    return build(frame, False).with_direction(directed)
