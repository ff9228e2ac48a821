"""Edge lists with rules of their own: KONECT's, SNAP's, Gephi's and NetworkX's."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .delimited import DelimitedText
from .table import Table

#: The attributes that NetworkX writes after two ids, such as {'weight': 2}.
_DICT = rb"""\"?\{( *['"].*)?\}"? *$"""
_TWO_IDS = rb"(?:(?:[^\s,;]+ +){2}|(?:[^,;\t{]+[,;\t]){2})"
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
    lines = re.findall(rb"(?m)^[^#%\n].*", content[:10_000])[:2]
    return any(re.match(_TWO_IDS + _DICT, line) for line in lines)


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

    return re.sub(rb"(?m)(?<=[ \t,;])" + _DICT, weight, content)


def check_first_row_is_no_count(table: Table, ends: list[pd.Series]) -> None:
    """Ask if the first row gives the numbers of the nodes and of the other rows."""
    *sizes, n_edges = next(table.text.rows(table.first_line)).cells
    n_rows, are_integers = len(ends[0]), all(ids.dtype.kind == "i" for ids in ends)
    if are_integers and n_edges == str(n_rows - 1) and n_rows > _FEW_ROWS:
        highest = max(ids.iloc[1:].max() for ids in ends)
        if {str(highest), str(highest + 1)} & set(sizes):  # Ids count from 1, or 0.
            problem = "is this an edge, or the numbers of nodes and edges?"
            remedy = "Pass {} if it is an edge, or else {}."
            answers = ("header", False), ("skip_lines", table.first_line)
            raise table.text.error(table.first_line, problem, remedy, *answers)
