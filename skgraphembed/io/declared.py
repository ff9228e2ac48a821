"""Lists of edges with rules of their own: Matrix Market, KONECT, Gephi, NetworkX."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mmread

from .._utils.memory import require_memory
from ..graph import Graph
from .table import Table


def has_sizes(table: Table, banner: str) -> bool:
    """Whether a line of sizes follows the banner; some archives leave it out."""
    sizes = table.head[0].cells
    return "".join(sizes).isdigit() and (len(sizes) > 2 or "array" in banner.lower())


def read_matrix(
    table: Table, banner: str, weighted: bool, types: Any, text_ids: bool
) -> Graph:
    """Read Matrix Market text. The ids count from 1, as they do in the file."""
    line, sizes = table.head[0]
    try:
        n_rows, n_columns = map(int, sizes[:2])
        n_entries = int(sizes[2]) if sizes[2:] else n_rows * n_columns
        if 2 * n_entries > 2 * len(table.text) + n_rows:
            raise ValueError(f"it is too short for {n_entries:,} entries")
        require_memory(100 * (n_rows + n_columns), "the matrix", "")
        banner = " ".join(["%%MatrixMarket", *banner.split()[1:]])
        matrix = sparse.coo_array(
            mmread(io.BytesIO((banner + table.text[1:]).encode()))
        )
    except (OverflowError, ValueError) as error:
        problem = f"this is not a whole Matrix Market file of these sizes ({error})."
        remedy = "Pass {} if it is a plain list of edges.", ("skip_lines", line - 1)
        raise table.error(line, problem, *remedy) from None
    if not weighted:
        matrix.data = np.ones(matrix.nnz)
    rows, columns = (np.arange(1, n + 1) for n in matrix.shape)
    if text_ids:
        rows, columns = rows.astype(str), columns.astype(str)
    if n_rows == n_columns and not types:
        return Graph(matrix, rows)
    if types is False:
        raise ValueError(f"{table.name} is not square, so its ends are of two types.")
    first, second = types or ("row", "column")
    nodes = [(first, x) for x in rows.tolist()] + [
        (second, x) for x in columns.tolist()
    ]
    if first == second and n_rows == n_columns:
        return Graph(matrix, nodes[:n_rows], types=[first] * n_rows)
    square = sparse.block_array([[None, matrix], [matrix.T, None]])
    return Graph(square, nodes, types=[first] * n_rows + [second] * n_columns)


def konect_layout(banner: str) -> tuple[bool, Any]:
    """Return whether a KONECT graph is directed, and its types."""
    kind = banner.lstrip("% ").split()[0].lower()
    return kind == "asym", ("left", "right") if kind == "bip" else False


def gephi_directions(types: pd.Series) -> np.ndarray | None:
    """Return which edges are directed, if a column Type says so as Gephi's does."""
    numbers, distinct = pd.factorize(types, use_na_sentinel=False)
    words = np.array([str(word).strip().lower() for word in distinct])
    if np.isin(words, ["directed", "undirected", ""]).all() and (words != "").any():
        return (words != "undirected")[numbers]
    return None


def unpack_attributes(text: str, name: Any) -> tuple[str, int]:
    """Turn the ``{'weight': 2}`` that ends NetworkX's lines into a plain weight.

    Also return the first line that had one, counted from 1 without comments, or 0.
    """
    attributes = re.compile(r"""(?m)(?<=[ \t,;])"?\{(['"].*)?\}"? *$""")
    start = re.findall(r"(?m)^[^#%\n].*", text[:10_000])[:2]
    found = [at for at, line in enumerate(start, 1) if attributes.search(line)]
    if not found:
        return text, 0
    key = re.escape(name if isinstance(name, str) else "weight")
    value = re.compile(rf"""(?i)['"]{key}['"]+ *: *(?:np\.\w+\()?['"]*([^,)'"]*)""")
    if isinstance(name, str) and not value.search(text):
        raise ValueError(f"No edge has the attribute {name!r}.")

    def weight(match: re.Match) -> str:
        found = value.search(re.sub(r"\{[^{}]*\}", "", match[1] or ""))
        return found[1] if found else "1"

    return attributes.sub(weight, text), found[0]
