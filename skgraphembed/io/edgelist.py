"""Edge lists: a line for each edge."""

import re

import numpy as np
from scipy import sparse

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
from .columns import ColumnChooser
from .header import Column, HeaderFinder
from .parser import EdgeParser
from .table import Table
from .text import PathLike, read_text

_COLUMN = instance("a column's name", str) | integer(0) | NONE
_RULES = {
    "directed": BOOLEAN,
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
    directed: bool = False,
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
) -> Graph:
    """Read a graph from a text file with a line for each edge.

    The separator, header and columns are told from the file. Where it could mean two
    things, the error names the option that decides. A bad line is an error too.

    Parameters
    ----------
    path : path
        The file, which may end in .gz, .bz2, .xz or .zip.
    directed : bool, default=False
        If False, (u, v) and (v, u) add up, unless the file lists every edge both
        ways with the same weight: then each counts once.
    source, target : str or int, optional
        The columns of an edge's ends, by name or by position from 0.
    weight : str, int or False, optional
        The column of weights, or False for none. By default the one called "weight",
        or the third of three in a file without a header.
    header : bool, optional
        Whether a row names the columns.
    sep : str, optional
        The character between cells; " " is any run of spaces and tabs.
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
    text, unpacked = _unpack_attributes(read_text(path, encoding))
    table = Table(path, text, sep, comments, skip_lines)
    del text
    if unpacked:
        header, weight = False, 2 if weight is None else weight
    if isinstance(weight, str) and header is None:
        header = True
    _drop_matrix_size(table)
    found = HeaderFinder(table, source, target).find(header) if table.head else None
    if found is None or not found.edges:
        if comments is None:
            table.check_comments(found.width if found else None)
        raise ValueError(f"{path} holds no edges.")
    columns = ColumnChooser(table, found).choose(source, target, weight)
    nodes, ends, weights = EdgeParser(table, found, columns, decimal, text_ids).parse()
    if comments is None:
        table.check_comments(found.width, integers=nodes.dtype != object)
    if weights is None:
        weights = np.ones(len(ends) // 2)
    elif weight is None and not found.names and _look_like_times(weights):
        raise table.error(
            found.edges[0].line,
            f"is column {columns.weight} a weight or a time? Pass "
            f"weight={columns.weight} to use it or weight=False to ignore it.",
        )
    matrix = sparse.csr_array((weights, (ends[::2], ends[1::2])), (len(nodes),) * 2)
    graph = Graph(matrix, nodes, directed=directed or None)
    return graph if directed else graph.to_undirected()


def _unpack_attributes(text: str) -> tuple[str, bool]:
    """Turn the ``{'weight': 2}`` that ends NetworkX's lines into a plain weight."""
    first = re.search(r"(?m)^[^#%\n].*", text)
    if not first or not re.search(r"[ \t,;]\{('.*)?\} *$", first[0][:10_000]):
        return text, False

    def weight(attributes: re.Match) -> str:
        found = re.search(r"'weight': (?:np\.\w+\()?([^,})]*)", attributes[0])
        return found[1] if found else "1"

    return re.sub(r"(?m)(?<=[ \t,;])\{(?:'.*)?\} *$", weight, text), True


def _drop_matrix_size(table: Table) -> None:
    """Skip the line after a Matrix Market banner that counts rows and entries."""
    if "MatrixMarket" in table.comments.get(1, "") and table.head:
        line, cells = table.head[0]
        if len(cells) == 3 and "".join(cells).isdigit():
            n_entries = np.count_nonzero(table.cells(line + 1)[1])
            if cells[0] != cells[1] or int(cells[2]) != n_entries:
                raise table.error(
                    line,
                    f"this is not the size of a square matrix with {n_entries} "
                    "entries. Pass skip_lines=1 if it is an edge.",
                )
            del table.head[0]


def _look_like_times(values: np.ndarray) -> bool:
    """Whether all are years, or as large as 20240131 or a Unix time."""
    years = (values >= 1800) & (values <= 2100) & (values % 1 == 0)
    return bool(years.all() or np.median(values) >= 1e7)
