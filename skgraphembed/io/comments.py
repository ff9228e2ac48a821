"""Comments that could be rows."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from .cells import is_number
from .table import Table


class Layout(NamedTuple):
    """Where the edges of a table start, and the positions of their columns."""

    first_line: int
    width: int
    ends: list[int]
    weight: int | None

    def fits(self, cells: list[str]) -> bool:
        """Whether these cells could be an edge."""
        weight = [] if self.weight is None else [self.weight]
        whole = max(self.ends + weight) < len(cells) <= self.width
        return whole and all(is_number(cells[at]) for at in weight)


def check_comments(
    table: Table, ids: Sequence[Any] = (), layout: Layout | None = None
) -> None:
    """Raise for a comment such as ``#python,Ann``, which may be a row among `ids`."""
    kinds = [getattr(each.dtype, "categories", each) for each in ids]
    integers = bool(ids) and all(each.dtype != object for each in kinds)
    integers &= layout is None or 0 in layout.ends
    names = [each for each in kinds if each.dtype == object]
    for line, comment in table.comments.items():
        first, *rest = table.split(comment) or [""]
        prose = bool(re.match(r"[#%]+(\s|$)", comment))
        if integers:  # most comments stand out, as does an edge that is commented out
            numbers = is_number(first[1:]), any(map(is_number, rest[:1]))
            label = prose or not rest or first.endswith((":", "="))
            doubtful = not label and any(numbers) and not all(numbers)
        elif prose and layout:
            known = any(name in each for name in [first, *rest[:1]] for each in names)
            among = line > layout.first_line or layout.weight is not None
            doubtful = known or (among and len(first) == 1 and ":" not in comment)
        else:  # NetworkX signs its files with the command and the time
            doubtful = not (prose or table.comments.get(line + 1, "")[:5] == "# GMT")
        if doubtful and (layout is None or layout.fits([first, *rest])):
            raise table.ask(
                line,
                f"is this a comment, or an id that starts with {comment[0]}?",
                "Pass {} to skip such lines or {} to read them.",
                ("comments", True),
                ("comments", False),
            )
