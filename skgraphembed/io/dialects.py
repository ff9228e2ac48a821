"""Edge lists with rules of their own: KONECT's, SNAP's, Gephi's and NetworkX's."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .delimited import DelimitedText
from .table import Table

#: The attributes that NetworkX writes after two ids, such as {'weight': 2}.
_DICT = re.compile(rb"""(?m)(?<=[ \t,;])"?\{( *['"].*)?\}"? *$""")
#: In so few rows, an ordinary first edge often looks like a count.
_FEW_ROWS = 3


def konect_options(text: DelimitedText) -> tuple[dict[str, Any], bool | None]:
    """Return the options that KONECT's first line stands for, and if it is directed."""
    kind = text.content[:100].decode(errors="ignore").lstrip("% ").split()[0].lower()
    weighted = bool(text.head) and len(text.head[-1].cells) > 2
    weight = 2 if weighted else False
    options = {"header": False, "source": 0, "target": 1, "weight": weight}
    if kind == "bip":
        return options | {"types": ("left", "right")}, None
    return options | {"types": False}, kind == "asym"


def is_directed_snap(text: DelimitedText) -> bool:
    """Whether a comment at the top says so, as SNAP's do."""
    return bool(re.match(rb"(?i)\s*(#.*\n\s*)*?#\s*Directed graph\b", text.content))


def gephi_directions(types: pd.Series) -> np.ndarray | None:
    """Return which edges are directed, if a column Type says so as Gephi's does."""
    numbers, distinct = pd.factorize(types, use_na_sentinel=False)
    words = ["" if pd.isna(word) else str(word).strip().lower() for word in distinct]
    if any(words) and set(words) <= {"directed", "", "undirected", "mutual"}:
        return np.isin(words, ["directed", ""])[numbers]
    return None


def has_attribute_dicts(content: bytes) -> bool:
    """Whether the first or second line is two ids and a dict, as NetworkX writes."""
    for line in re.findall(rb"(?m)^[^#%\n].*", content[:10_000])[:2]:
        attributes = _DICT.search(line)
        if attributes:
            ids = re.sub(rb'"[^"]*"', b"_", line[: attributes.start()]).rstrip(b" ")
            sep = ids[-1:] if ids.endswith((b",", b";", b"\t")) else None
            return len(ids.rstrip(b",;\t").split(sep)) == 2
    return False


def with_plain_weights(content: bytes, name: Any) -> bytes:
    """Put the value of the attribute `name`, or else 1, in the place of each dict."""
    key = re.escape(name if isinstance(name, str) else "weight").encode()
    value = re.compile(rb"""(?i)['"]%b['"]+ *: *(?:np\.\w+\()?['"]*([^,)'"]*)""" % key)
    if isinstance(name, str) and not value.search(content):
        raise ValueError(f"No edge has the attribute {name!r}.")

    def weight(attributes: re.Match) -> bytes:
        outermost = re.sub(rb"\{[^{}]*\}", b"", attributes[1] or b"")
        found = value.search(outermost)
        return found[1] if found else b"1"

    return _DICT.sub(weight, content)


def check_first_row_is_no_count(table: Table, ends: list[pd.Series]) -> None:
    """Ask if the first row gives the numbers of the nodes and of the other rows."""
    *sizes, n_edges = next(table.text.rows(table.first_line)).cells
    n_rows = len(ends[0])
    if n_edges != str(n_rows - 1) or n_rows <= _FEW_ROWS:
        return
    if all(ids.dtype.kind == "i" for ids in ends):
        highest = max(ids.iloc[1:].max() for ids in ends)
        n_nodes = {str(highest), str(highest + 1)}  # Ids count from 1, or from 0.
        if n_nodes & set(sizes):
            raise table.text.error(
                table.first_line,
                "is this an edge, or the numbers of nodes and edges?",
                "Pass {} if it is an edge, or else {}.",
                ("header", False),
                ("skip_lines", table.first_line),
            )
