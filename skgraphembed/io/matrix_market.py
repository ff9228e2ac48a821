"""Matrix Market files, read by SciPy."""

import io
import re

import numpy as np
from scipy import sparse
from scipy.io import mmread

from .._utils.memory import require_memory
from ..graph import Graph
from ..graph.values import with_type
from .delimited import DelimitedText
from .text import PathLike

#: The banner, the comments and the line of sizes.
_TOP = re.compile(rb"\s*%+MatrixMarket(.*)(?:\s*%.*)*+\s*(.*)", re.IGNORECASE)
_REAL = rb"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def has_sizes(content: bytes) -> bool:
    """Whether sizes follow the banner. Some archives put it above a plain edge list."""
    banner, sizes = next(_TOP.finditer(content)).groups()
    n_sizes = 2 if b"array" in banner.lower() else 3
    return len(sizes.split()) == n_sizes and all(map(bytes.isdigit, sizes.split()))


def read_matrix_market(path: PathLike, content: bytes, options: dict) -> Graph:
    """Read a matrix with the options of `read_edgelist`. Its ids count from 1."""
    directed, types = options["directed"], options["types"]
    matrix = _read_matrix(DelimitedText(path, content, " ", comments="%"))
    if options["weight"] is False:
        matrix.data = np.ones(matrix.nnz)
    rows, columns = (np.arange(1, n + 1) for n in matrix.shape)
    if options["text_ids"]:
        rows, columns = rows.astype(str), columns.astype(str)
    first, second = types or ("row", "column")
    is_square = len(rows) == len(columns)
    if is_square and not types:
        graph = Graph(matrix, rows)
    elif is_square and first == second:
        graph = Graph(matrix, with_type(first, rows), types=[first] * len(rows))
    elif types is False or first == second:
        raise ValueError(f"{path} is not square, so its ends are of two types.")
    else:
        nodes = [*with_type(first, rows), *with_type(second, columns)]
        back = sparse.coo_array(matrix.T.shape) if directed else matrix.T
        square = sparse.block_array([[None, matrix], [back, None]])
        graph = Graph(square, nodes, types=[name for name, _ in nodes])
    return graph.with_direction(directed)


def _read_matrix(text: DelimitedText) -> sparse.coo_array:
    top = next(_TOP.finditer(text.content))
    banner, sizes = top[1].lower(), list(map(int, top[2].split()))
    # SciPy cuts a number short where it stops being one, and would read 0,5 as 0.
    value = rb"[-+]?\d+" if b"integer" in banner else _REAL
    entry = value if b"array" in banner else rb"\d+ +\d+(?: +%b)*" % value
    bad_line = re.compile(rb"\n(?! *(?:%b|%%.*)? *(?:\n|$))" % entry)
    bad = bad_line.search(text.content, top.end())
    if bad:
        line = text.content.count(b"\n", 0, bad.end()) + 1
        raise text.error(line, "this is no entry of the kind that the banner states.")
    # It refuses a plus sign and comments among the entries, which are harmless.
    entries = re.sub(rb"\n *%.*", b"", text.content[top.end() :]).replace(b"+", b"")
    try:
        require_memory(100 * sum(sizes), "the matrix", "")
        whole = b"%%MatrixMarket" + banner + b"\n" + top[2] + entries
        return sparse.coo_array(mmread(io.BytesIO(whole)))
    except (MemoryError, OverflowError, ValueError) as error:
        line = text.head[0].line
        problem = f"this is not a whole Matrix Market file of these sizes ({error})."
        remedy = "Pass {} if it is a plain list of edges.", ("skip_lines", line - 1)
        raise text.error(line, problem, *remedy) from None
