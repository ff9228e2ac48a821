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
    spaced_numbers = any(re.match(r"\d+ \d+\s", line + "\n") for line in lines)
    if not marks or (marks == ["\t"] and spaced_numbers):
        return " "
    evenness = {sep: _evenness(sep, lines) for sep in (*marks, " ")}
    best = [sep for sep in evenness if evenness[sep] == max(evenness.values())]

    # The later half of the lines is free of any title and header.
    readings = {sep: _split(sep, lines[len(lines) // 2 :]) for sep in best}
    for sep, rows in readings.items():
        if all(is_number(cell) for cells in rows for cell in cells):
            return sep
    if "\t" in marks:  # No cell holds a tab.
        return "\t"
    others = [sep for sep in best if sep != "," and _commas_are_decimal(readings[sep])]
    if "," in best and len(others) == 1:
        return others[0]
    # Spaces are as often a part of a name, as "::" is.
    if best in ([";", " "], [",", " "], ["|", " "]) or (
        len(best) == 1 and " " not in best
    ):
        return best[0]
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


def _split(sep: str, lines: list[str]) -> list[list[str]]:
    return [line.split() if sep == " " else line.split(sep) for line in lines]


def _evenness(sep: str, lines: list[str]) -> int:
    """Return how many lines a separator splits into the same number of cells."""
    rows = _split(sep, [line for line in lines if sep in line])
    return max(Counter(map(len, rows)).values(), default=0)


def _commas_are_decimal(rows: list[list[str]]) -> bool:
    """Whether commas stand only within numbers that come after two ids."""
    return all(
        at >= 2 and is_number(cell)
        for cells in rows
        for at, cell in enumerate(cells)
        if "," in cell
    )
