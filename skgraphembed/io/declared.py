"""Edge lists with rules of their own, such as Matrix Market, KONECT and Gephi."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mmread

from .._utils.memory import require_memory
from ..graph import Graph
from ..graph.values import with_type
from .table import Row, Table

#: In so few rows, an ordinary first edge often looks like a count.
_MOST_BY_CHANCE = 3


def has_sizes(table: Table, banner: str) -> bool:
    """Whether a line of sizes follows the banner; some archives leave it out."""
    sizes = table.head[0].cells
    return "".join(sizes).isdigit() and (len(sizes) > 2 or "array" in banner.lower())


def check_no_sizes(table: Table, first: Row, ends: list[pd.Series]) -> None:
    """Ask if the first row counts the nodes and the other rows, without a banner."""
    *sizes, n_edges = first.cells
    if n_edges != str(len(ends[0]) - 1) or len(ends[0]) <= _MOST_BY_CHANCE:
        return
    if all(ids.dtype.kind == "i" for ids in ends):
        highest = max(ids.iloc[1:].max() for ids in ends)
        if {str(highest), str(highest + 1)} & set(sizes):  # ids from 1, or from 0
            raise table.ask(
                first.line,
                "is this an edge, or the numbers of nodes and edges?",
                "Pass {} if it is an edge, or else {}.",
                ("header", False),
                ("skip_lines", first.line),
            )


def read_matrix(
    table: Table, banner: str, weighted: bool, directed: Any, types: Any, text_ids: bool
) -> Graph:
    """Read Matrix Market text. The ids count from 1, as they do in the file."""
    line, sizes = table.head[0]
    _check_entries(table, banner.lower())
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
    first, second = types or ("row", "column")
    nodes = [*with_type(first, rows), *with_type(second, columns)]
    if first == second and n_rows == n_columns:
        return Graph(matrix, nodes[:n_rows], types=[first] * n_rows)
    if types is False or first == second:
        raise ValueError(f"{table.name} is not square, so its ends are of two types.")
    square = sparse.block_array([[None, matrix], [matrix.T * (not directed), None]])
    return Graph(square, nodes, types=[name for name, _ in nodes])


def _check_entries(table: Table, banner: str) -> None:
    """SciPy cuts a number short where it stops being one, and reads 0,5 as 0."""
    table.text = table.text.replace("D", "e").replace("d", "e")  # Fortran's exponent
    real = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
    value = r"[-+]?\d+" if "integer" in banner else real
    entry = value if "array" in banner else rf"\d+[ \t]+\d+(?:[ \t]+{value})*"
    sizes = next(re.finditer(r"\S.*", table.text))
    bad = re.compile(rf"\n(?![ \t]*(?:{entry})?[ \t]*(?:\n|$))").search(
        table.text, sizes.end()
    )
    if bad:
        line = table.text.count("\n", 0, bad.end())
        raise table.error(line, "this is no entry of the kind that the banner states.")


def is_directed_snap(table: Table) -> bool:
    """Whether a comment above the edges says so, as SNAP's do."""
    above = (text for line, text in table.comments.items() if line < table.head[0].line)
    return any(re.match(r"#\s*Directed graph\b", text, re.IGNORECASE) for text in above)


def is_n_triples(name: object, text: str) -> bool:
    """Whether a text is N-Triples. A literal, which is no node, is an error."""
    start = r"(?:<[^\s>]*>|_:\S+)[ \t]+<[^\s>]*>[ \t]+"
    if not re.match(rf"\s*+(?:#.*+\s*+)*+{start}\S.*\.[ \t]*(?:\n|$)", text):
        return False
    if literal := re.search(rf'(?m)^{start}"', text):
        line = text.count("\n", 0, literal.start()) + 1
        raise ValueError(
            f"{name} is N-Triples, and line {line} ends in a literal, which is a value "
            "and no node. Delete such lines, or load the file with rdflib and pass the "
            "triples between nodes to Graph.from_dataframe."
        )
    return True


def konect_options(banner: str, weighted: bool) -> dict[str, Any]:
    """Return the options of `read_edgelist` that KONECT's first line stands for."""
    kind = banner.lstrip("% ").split()[0].lower()
    options = {"header": False, "source": 0, "target": 1, "weight": weighted and 2}
    if kind == "bip":
        return options | {"types": ("left", "right")}
    return options | {"types": False, "directed": kind == "asym"}


def gephi_directions(types: pd.Series) -> np.ndarray | None:
    """Return which edges are directed, if a column Type says so as Gephi's does."""
    numbers, distinct = pd.factorize(types, use_na_sentinel=False)
    words = np.array([str(word).strip().lower() for word in distinct])
    arcs, edges = (
        np.isin(words, ["directed", ""]),
        np.isin(words, ["undirected", "mutual"]),
    )
    if (arcs | edges).all() and (words != "").any():
        return arcs[numbers]
    return None


def unpack_attributes(text: str, name: Any) -> tuple[str, int]:
    """Turn the ``{'weight': 2}`` that ends NetworkX's lines into a plain weight.

    Also return the first line that had one, counted from 1 without comments, or 0.
    """
    attributes = re.compile(r"""(?m)(?<=[ \t,;])"?\{( *['"].*)?\}"? *$""")
    start = re.findall(r"(?m)^[^#%\n].*", text[:10_000])[:2]
    matches = enumerate(map(attributes.search, start), 1)
    # After more than two cells, it is a column of its own and may follow the weight.
    found = [at for at, m in matches if m and _n_cells(m.string[: m.start()]) == 2]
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


def _n_cells(start: str) -> int:
    """Count the cells in the start of a line, which ends with the separator."""
    start = re.sub('"[^"]*"', "_", start).rstrip(" ")
    return start.count(start[-1]) if start.endswith((*",;\t",)) else len(start.split())
