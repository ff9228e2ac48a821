"""Find what stands between the cells of a table, by trying each separator."""

import re
from collections import Counter

from .._utils.errors import OptionError

_MARKS = "\t", ";", ",", "|", "::"
#: Two ids and a number with a decimal comma, between spaces: "a b 0,5".
_SPACED_DECIMAL = re.compile(r"[^ ,]+ [^ ,]+ -?[\d.]+,\d+( [^,]*)?")


def find_separator(path: object, lines: list[str]) -> str:
    """Return the mark that splits these lines most evenly, or " " if there is none."""
    lines = [_outline(line) for line in lines]
    # The later half of the lines is free of any title.
    rows = [line for line in lines if re.search("[ \t;,|]|::", line)]
    rows = rows[len(rows) // 2 :]
    marks = [m for m in _MARKS if 2 * sum(m in row for row in rows) >= len(rows) > 0]
    if not marks or all(map(_SPACED_DECIMAL.fullmatch, rows)):
        return " "
    if "\t" in marks:  # No cell holds a tab, while any may hold the other marks.
        return " " if any(re.match(r"\d+ \d+(\s|$)", line) for line in lines) else "\t"

    most_even = max(_evenness(mark, lines) for mark in marks)
    best = [mark for mark in marks if _evenness(mark, lines) == most_even]
    # A mark beats spaces, as in "Ann Lee,Bo Ray", unless it may be a part of the ids:
    # some rows lack it, or it is the "::" of std::map.
    if best == ["::"]:
        spaces_fit = _evenness(" ", lines) >= most_even
    else:
        is_in_all_rows = all(best[0] in row for row in rows)
        spaces_fit = not is_in_all_rows and _evenness(" ", lines) > most_even
    if spaces_fit:
        best.append(" ")
    if len(best) > 1:
        problem = f"Are the cells of {path} split by {best[0]!r} or by {best[1]!r}?"
        raise OptionError(problem, "Say which with {}.", "sep")
    return best[0]


def _outline(line: str) -> str:
    """Leave out what separates nothing: quoted text, and the comma in ``a;b;1,5``."""
    line = re.sub('"[^"]*"', "_", line[:10_000]).strip()
    line = re.sub(r"([;|]|::)[-$€£]?[\d. \xa0]+,\d+", r"\1_", line)
    return re.sub(" +", " ", line).replace(", ", ",_")


def _evenness(sep: str, lines: list[str]) -> int:
    """Return how many lines a separator splits into the same number of cells."""
    counts = Counter(line.count(sep) for line in lines if sep in line)
    return max(counts.values(), default=0)
