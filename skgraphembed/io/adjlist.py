"""Adjacency lists: a line for each node and its neighbours."""

import re
from bisect import bisect_right
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.parameters import BOOLEAN, check_parameters
from ..graph import Graph
from ..graph.roles import type_pair
from ..graph.values import with_type
from .cells import MEND, as_nodes, is_number
from .comments import check_comments
from .formats import check_format
from .table import Table
from .text import PathLike, read_text

#: Usual names for a line's first id and for the others, besides those of the types.
_FIRST = "node", "vertex", "source", "from", "id", "user"
_OTHERS = (
    "neighbor",
    "neighbour",
    "adjacen",
    "target",
    "friends",
    "links",
    "edges",
    "items",
)


def read_adjlist(
    path: PathLike,
    *,
    directed: bool = False,
    types: Any = None,
    sep: str | None = None,
    comments: str | bool | None = None,
    skip_lines: int = 0,
    text_ids: bool = False,
    encoding: str = "utf-8",
) -> Graph:
    """Read a graph from a text file in which a line is a node, then its neighbours.

    Parameters
    ----------
    path : path
        The file, which may end in .gz, .bz2, .xz or .zip. A colon may follow the
        first id of every line.
    directed : bool, default=False
        If False, an edge may be listed at one end or at both, and counts once.
    types : pair of str, optional
        What the first id of a line is and what the others are, such as
        ``("user", "item")``. Ids are then pairs such as ``("user", 5)``.
    sep : str, optional
        The character between ids; " " is any run of spaces and tabs.
    comments : bool or str, optional
        As for `read_edgelist`.
    skip_lines : int, default=0
        Lines to ignore at the top.
    text_ids : bool, default=False
        Keep ids as strings. By default they are integers if all are written as such.
    encoding : str, default="utf-8"
        The encoding of the text.

    Returns
    -------
    Graph
        Its nodes are in order of first appearance, lone ones included.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from skgraphembed import read_adjlist
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "graph.adjlist")
    ...     _ = path.write_text("1 2 3\\n2 1\\n4\\n")
    ...     read_adjlist(path)
    Graph(4 nodes, 2 edges, undirected)
    """
    check_parameters(locals(), {"directed": BOOLEAN, "text_ids": BOOLEAN})
    names = (None,) if types is None or types is False else type_pair(types)
    check_format(path, text := read_text(path, encoding, growth=30))
    table = Table(path, text, sep, comments, skip_lines, ragged=True)
    if table.sep == " ":  # no-break spaces would make a line one lone node
        table.text = table.text.replace("\xa0", " ")
    _drop_colons(table)
    start = _first_line(table, names)
    # Rows of any length make no DataFrame, so the cells are taken as one column.
    cells, stops = [], []
    for _, (node, *neighbours) in table.rows(start):
        cells += [node, *filter(None, neighbours)]
        stops.append(len(cells))

    if not cells:
        if comments is None:
            check_comments(table)
        raise ValueError(f"{path} holds no nodes.")
    texts, firsts = np.array(cells, object), np.array([0, *stops[:-1]])
    is_first = np.zeros(len(texts), bool)
    is_first[firsts] = True

    n_neighbours = stops - firsts - 1
    lone = np.flatnonzero(n_neighbours == 0)
    words = [row for row in lone if not is_number(texts[firsts[row]])]
    linked = np.repeat(n_neighbours > 0, n_neighbours + 1)
    if words and not text_ids and linked.any() and all(map(is_number, texts[linked])):
        problem = "is this a node without edges, or a note among lines of numbers?"
        raise table.error(table.line_of(start, int(words[0])), problem, *MEND)

    def ids_at(places: np.ndarray) -> Any:
        def blame(at: int, *problem: Any) -> ValueError:
            row = bisect_right(stops, places[at])
            return table.error(table.line_of(start, row), *problem)

        return as_nodes([texts[places]], text_ids, blame)[0]

    # Each type numbers its own ids.
    two_types = len(set(names)) == 2
    sides = [is_first, ~is_first] if two_types else [np.ones_like(is_first)]
    rows, found = np.empty(len(texts), int), []
    nodes: list = []
    for side, name in zip(sides, names, strict=False):
        if side.any():
            found.append(ids := ids_at(np.flatnonzero(side)))
            rows[side] = ids.codes.astype(int) + len(nodes)
            keys = ids.categories.to_numpy()
            nodes += (keys if name is None else with_type(name, keys)).tolist()
    if comments is None:
        check_comments(table, found)
    ends = rows[firsts].repeat(n_neighbours), rows[~is_first]
    matrix = sparse.csr_array((np.ones(len(ends[0])), ends), (len(nodes),) * 2)
    return Graph(
        matrix if directed else matrix.maximum(matrix.T),
        nodes,
        directed=directed,
        types=[name for name, _ in nodes] if types else None,
    )


def _drop_colons(table: Table) -> None:
    """Turn ``a: b, c`` into ``a, b, c``."""
    first = re.compile(rf"\n([^\n:{re.escape(table.sep)}]+) *:(?= |\n)")
    text, n_lines = first.subn(lambda match: f"\n{match[1]}{table.sep}", table.text)
    if n_lines and 2 * n_lines > len(re.findall("\n.", text)):
        table.text = text


def _first_line(table: Table, types: tuple) -> int:
    """Skip a header and its title, or a title of words above lines of numbers."""
    rows = table.head
    first, others = (
        "|".join([*usual, *map(re.escape, filter(None, [name]))])
        for usual, name in ((_FIRST, types[0]), (_OTHERS, types[-1]))
    )
    header = rf"(?:{first})\W?_?(?:id)?:? (?:{others}|to\b).*"
    for line, cells in rows[:5]:
        if re.fullmatch(header, " ".join(cells), re.IGNORECASE):
            return line + 1
    numeric = [all(map(is_number, filter(None, row.cells))) for row in rows]
    at = numeric.index(True) if True in numeric else 0
    # A word before numbers only, as in "hub 1 2", is a node.
    wordy = not any(cells[1:] and is_number(cells[1]) for _, cells in rows[:at])
    is_title = at and wordy and all(numeric[at:]) and len(rows) > 2 * at
    return rows[at].line if is_title else 1
