"""Find what stands between the cells of a table, by trying each separator."""

import re
from collections import Counter

from .._utils.errors import OptionError
from .cells import is_number

_MARKS = "\t", ";", ",", "|", "::"


def find_separator(path: object, lines: list[str]) -> str:
    """Return the separator that splits these lines most evenly, or ask."""
    lines = [_outline(line) for line in lines]
    lines = [line for line in lines if any(sep in line for sep in (*_MARKS, " "))]
    marks = [mark for mark in _MARKS if _splits_most(mark, lines)]
    spaced_numbers = any(re.match(r"\d+ \d+(\s|$)", line) for line in lines)
    if not marks or (marks == ["\t"] and spaced_numbers):
        return " "
    if "\t" in marks:  # No cell holds a tab, while any may hold the other marks.
        return "\t"

    evenness = {sep: _evenness(sep, lines) for sep in (*marks, " ")}
    if "," in marks:
        # In "a;b;1,5" the comma is in every line, but separates nothing. Names hold
        # spaces too, so those must split the lines at least as evenly as it does.
        others = [s for s in evenness if s != " " or evenness[s] >= evenness[","]]
        for sep in others:
            if _commas_are_decimal(sep, lines):
                return sep

    best = [sep for sep in evenness if evenness[sep] == max(evenness.values())]
    best_marks = [sep for sep in best if sep != " "]
    # A mark beats spaces, as in "Ann Lee,Bo Ray". But ids such as std::map hold "::".
    if len(best_marks) == 1 and best != ["::", " "]:
        return best_marks[0]
    first, second = best[:2] if len(best) > 1 else (marks[0], " ")
    raise OptionError(
        f"Are the cells of {path} split by {first!r} or by {second!r}?",
        "Pass {} or {}.",
        ("sep", first),
        ("sep", second),
    )


def _outline(line: str) -> str:
    """Leave out what separates nothing: quoted text, and the spaces around a mark."""
    line = re.sub('"[^"]*"', "_", line[:10_000]).strip()
    return re.sub(r" *+([\t;,|]) *+| ++", lambda gap: gap[1] or " ", line)


def _splits_most(mark: str, lines: list[str]) -> bool:
    """Whether a mark is in half of the lines, or in those below a long title."""
    split = [line for line in lines if mark in line]
    return bool(split) and (2 * len(split) >= len(lines) or split[-2:] == lines[-2:])


def _evenness(sep: str, lines: list[str]) -> int:
    """Return how many lines a separator splits into the same number of cells."""
    counts = Counter(line.count(sep) for line in lines if sep in line)
    return max(counts.values(), default=0)


def _commas_are_decimal(sep: str, lines: list[str]) -> bool:
    """Whether, split by `sep`, commas stand only within numbers that follow the ids."""
    n_ids = 2 if sep == " " else 1
    rows = [line.split(sep) for line in lines if "," in line]
    rows = rows[len(rows) // 2 :]  # These are free of any title and header.
    commas = [(at, cell) for row in rows for at, cell in enumerate(row) if "," in cell]
    return bool(commas) and all(at >= n_ids and is_number(cell) for at, cell in commas)
