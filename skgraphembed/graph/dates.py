"""Dates as text. The first cell gives the layout, and every cell must fit it."""

import re

import pandas as pd

from .._utils.errors import OptionError

#: What the parts of a date are for `strptime`. Each is replaced in turn.
_DIRECTIVES = [
    (r"([:T][\d.]+ ?([AP]M ?)?)(Z|[+-]\d\d:?\d\d)", r"\1%z"),
    (r"^\d{8}(?!\d)", "%Y%m%d"),
    (r"T\d{6}", "T%H%M%S"),
    (r"\d\d?:\d\d:\d\d\.\d+", "%H:%M:%S.%f"),
    (r"(?<!\d)\d\d?:\d\d:\d\d", "%H:%M:%S"),
    (r"(?<!\d)\d\d?:\d\d", "%H:%M"),
    (r"%H(\S+ ?)[AP]M", r"%I\1%p"),
    (r"UTC|GMT", "%Z"),
    (r"Mon|Tue|Wed|Thu|Fri|Sat|Sun", "%a"),
    (r"Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec", "%b"),
    (r"\d{4}", "%Y"),
    (r"^(\d+.%b.)\d\d", r"\1%y"),  # beside a month's name, a short year comes last
]


def read_dates(
    texts: pd.Index, order: str | None
) -> tuple[pd.DatetimeIndex, str | None]:
    """Return the dates, and the order of day, month and year once that is known.

    Each order is tried unless `order` names one. If none fits, the dates that do not
    fit the best one are NaT. Dates with an offset become instants in UTC.
    """
    # In any format, pandas would take "now" and "today" for the present.
    texts = texts.where(texts.str.contains(r"\d"), "")
    if re.search("[A-Za-z]{3}", texts[0]):  # "March" and "Mar" are read alike
        texts = texts.str.replace(r"([A-Za-z]{3})[a-z]+", r"\1", regex=True)
    formats = _formats(texts[0])
    if order in formats:
        formats = {order: formats[order]}
    zoned = any("%z" in form.lower() for form in formats.values())

    attempts = {
        name: pd.to_datetime(texts, format=form, utc=zoned, errors="coerce")
        for name, form in formats.items()
    }
    fitting = {name: dates for name, dates in attempts.items() if not dates.hasnans}
    if not fitting:
        nothing = pd.DatetimeIndex([pd.NaT] * len(texts))
        best = min(attempts.values(), key=lambda x: x.isna().sum(), default=nothing)
        return best, order

    (name, dates), *others = fitting.items()
    for _, other in others:
        if not dates.equals(other):
            raise OptionError(
                f"Which is the day and the month in {texts[dates != other][0]!r}?",
                "Use pandas.to_datetime, or for a file with the year last, {} or {}.",
                ("dayfirst", True),
                ("dayfirst", False),
            )
    return dates, name if len(fitting) == 1 < len(formats) else order


def _formats(text: str) -> dict[str, str]:
    """Return each format that fits a date, by its order of day, month and year."""
    layout = text
    for pattern, directive in _DIRECTIVES:
        layout = re.sub(pattern, directive, layout, flags=re.IGNORECASE)
    layout, n_numbers = re.subn(r"\d+", "%{}", layout)
    if re.search(r"[^-/.,: T]", re.sub(r"%(\{\}|[a-zA-Z])", "", layout)):
        return {}  # such as "EST", which names several zones

    # The remaining numbers are the parts that the layout lacks, in each order in turn.
    formats = {}
    for order in ("dmy", "mdy", "ymd", "my", "ym"):
        lacking = [part for part in order if part not in _order_of(layout)]
        if len(lacking) == n_numbers and (len(order) == 3 or "%Y" in layout):
            formats[order] = layout.format(*lacking)
    return {order: form for order, form in formats.items() if _order_of(form) == order}


def _order_of(form: str) -> str:
    """Return the order of day, month and year in a format, such as "dmy"."""
    return "".join(re.findall("%([dmbyY])", form)).replace("b", "m").lower()
