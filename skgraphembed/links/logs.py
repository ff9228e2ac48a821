"""Read a table of dated events, in which every row counts whatever its amount."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..graph import Events, Graph, NodeIndex, Roles

#: Amounts this close are taken for one that was rounded, as by float32 or in a file.
_SAME_AMOUNT = 1e-3


def read_log(
    table: pd.DataFrame, roles: Roles, time_reading: str | None
) -> tuple[Events, NodeIndex]:
    """Return the rows in their order, and the ids of their row numbers."""
    # With the weights, a graph would drop the rows of 0 and refuse refunds.
    graph = Graph.from_table(
        table, replace(roles, weight=None, relation=None), True, time_reading
    )
    log = graph.given_edges
    assert log is not None
    if roles.weight is None:
        return log, graph.index
    amounts = np.array(pd.to_numeric(table[roles.weight], errors="coerce"), float)
    finite = np.isfinite(amounts)
    if not finite.all():
        raise ValueError(
            f"The weights in {roles.weight!r} must be finite numbers, but row "
            f"{finite.argmin()} (from 0) is not. Fill it in, or pass weight=None."
        )
    return replace(log, weights=amounts), graph.index


def as_labels(y: Any, n_rows: int) -> np.ndarray:
    """Return a float for each row, and NaN where its label is unknown."""
    labels = pd.Series(np.ravel(y)).astype("Float64")
    if y is None or len(labels) != n_rows:
        raise ValueError(f"With label_delay set, y must label all {n_rows:,} rows.")
    return labels.to_numpy(float, na_value=np.nan)


def already_in(log: Events, rows: Events) -> np.ndarray:
    """Mark the rows that the log has too, but no more often than it has them."""
    found = np.zeros(len(rows), bool)
    early = rows.dated.values <= log.dated.values.max()
    if early.any():
        numbers = _number_alike(Events.concatenate([log, rows.take(early)]))
        counts = np.bincount(numbers[: len(log)], minlength=len(numbers))
        asked = pd.Series(numbers[len(log) :])
        found[early] = asked.groupby(asked).cumcount() < counts[asked]
    return found


def _number_alike(log: Events) -> np.ndarray:
    """Give one number to the rows with the same ends, time and amount."""
    exact = log.dated.values, log.targets, log.sources
    order = np.lexsort([log.weights, *exact])
    # Each row is compared with the next, since rounding could part two close amounts.
    amounts = log.weights[order]
    alike = np.isclose(amounts[1:], amounts[:-1], _SAME_AMOUNT, atol=0)
    for column in exact:
        alike &= column[order[1:]] == column[order[:-1]]
    numbers = np.zeros(len(log), int)
    numbers[order[1:]] = np.cumsum(~alike)
    return numbers
