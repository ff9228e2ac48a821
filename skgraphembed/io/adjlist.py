"""Adjacency lists: a line for each node and its neighbours."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from .._utils.errors import RowError
from .._utils.parameters import BOOLEAN, check_parameters
from ..graph import Graph
from ..graph.roles import type_pair
from ..graph.values import with_type
from .cells import matches
from .comments import check_comments
from .delimited import DelimitedText
from .formats import check_format
from .header import without_title
from .id_cells import MEND_OR_TEXT, read_ids
from .text import PathLike, read_utf8

#: What a header calls a line's first id and the others, besides their types.
_NODE = "node|vertex|source|from|id|user"
_NEIGHBOURS = r"neighbou?r|adjacen|target|friends|links|edges|items|to\b"
_NODE_AND_COLON = re.compile(rb"(?m)^([^\n:,;\t|#%]+):(?= |$)")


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
    type_names = () if types is None or types is False else type_pair(types)
    content = read_utf8(path, encoding, bytes_per_character=30)
    check_format(path, content)
    if re.match(rb"#.*\n# GMT .*\n#", content):  # So NetworkX signs its files.
        skip_lines = max(skip_lines, 3)
    neighbours_only, n_colons = _NODE_AND_COLON.subn(b"", content)
    if 2 * n_colons > len(re.findall(rb"(?m)^[^#%\n]", content)):
        # Turn "a: b, c" into "a, b, c".
        sep = DelimitedText(path, neighbours_only, sep, comments, skip_lines).sep
        content = _NODE_AND_COLON.sub(lambda match: match[1] + sep.encode(), content)
    text = DelimitedText(path, content, sep, comments, skip_lines)
    if comments is None:
        check_comments(text)

    # Rows of any length make no table, so all cells are taken as one column.
    cells: list[str | None] = []
    lines: list[int] = []
    for line, (node, *neighbours), _ in text.rows(_first_line(text, type_names)):
        cells += [node or None, *filter(None, neighbours)]
        lines += [line] * (len(cells) - len(lines))
    if not cells:
        raise ValueError(f"{path} holds no nodes.")
    column, line_of_cell = pa.chunked_array([cells], pa.string()), np.array(lines)
    is_first = np.diff(line_of_cell, prepend=0) > 0

    is_word = ~matches(column, r"-?\d+")
    is_alone = np.bincount(line_of_cell)[line_of_cell] == 1
    if not text_ids and is_word.any() and is_alone[is_word].all():
        problem = "is this a node without edges, or a note among lines of numbers?"
        raise text.error(line_of_cell[is_word.argmax()], problem, *MEND_OR_TEXT)

    # Each type has its own ids.
    two_types = len(set(type_names)) == 2
    sides = [is_first, ~is_first] if two_types else [np.ones_like(is_first)]
    nodes: list = []
    numbers = np.empty(len(cells), int)
    for side, in_side in enumerate(sides):
        try:
            ids = read_ids({"id": pc.filter(column, in_side)}, text_ids)["id"]
        except RowError as error:
            raise text.error(line_of_cell[in_side][error.row], *error.args) from None
        codes, distinct = pd.factorize(ids)
        numbers[in_side] = len(nodes) + codes
        keys = np.asarray(distinct)
        nodes += (with_type(type_names[side], keys) if type_names else keys).tolist()

    sources = numbers[is_first][is_first.cumsum()[~is_first] - 1]
    entries = np.ones(len(sources)), (sources, numbers[~is_first])
    matrix = sparse.csr_array(entries, (len(nodes), len(nodes)))
    matrix = matrix if directed else matrix.maximum(matrix.T)
    node_types = [name for name, _ in nodes] if type_names else None
    return Graph(matrix, nodes, directed=directed, types=node_types)


def _first_line(text: DelimitedText, type_names: tuple) -> int:
    """Skip a header and its title, or a title of words above lines of numbers."""
    rows = text.head
    node = "|".join([_NODE, *map(re.escape, type_names[:1])])
    neighbours = "|".join([_NEIGHBOURS, *map(re.escape, type_names[1:])])
    header = re.compile(rf"({node})\W?_?(id)?:? ({neighbours})", re.IGNORECASE)
    for row in rows[:5]:
        if header.match(" ".join(row.cells)):
            return row.line + 1
    return without_title(rows)[0].line if rows else text.first_line
