"""The scores of a search over two parameters."""

from numbers import Real
from typing import Any

import numpy as np

from .axes import VERBATIM, axes_or_new

_MAX_VALUES = 30
_MAX_WRITTEN = 12


def plot_search(
    search: Any,
    x: str = "q",
    y: str = "p",
    *,
    metric: str | None = None,
    ax: Any = None,
) -> Any:
    """Draw the mean test scores of a search as a heat map, and frame the best.

    Where other parameters were searched too, a cell shows the best score among them.
    A cell that failed or was not tried is blank.

    Parameters
    ----------
    search : fitted GridSearchCV or the like, or its ``cv_results_``
        The search.
    x, y : str, default="q" and "p"
        The parameters across and up, each with at most 30 values. A step's prefix,
        such as ``node2vec__``, is needed only where two steps have that parameter.
    metric : str, optional
        Which score to show if there are several. By default the one of `refit`.
    ax : matplotlib Axes, optional
        Where to draw. By default in a new figure.

    Returns
    -------
    matplotlib Axes
        Save it with ``ax.figure.savefig``.

    Examples
    --------
    >>> from skgraphembed import plot_search
    >>> results = {
    ...     "params": [{"node2vec__p": 1, "node2vec__q": q} for q in (4, 0.25)],
    ...     "mean_test_score": [0.7, 0.9],
    ... }
    >>> [label.get_text() for label in plot_search(results).get_xticklabels()]
    ['0.25', '4']
    """
    results = getattr(search, "cv_results_", search)
    if not hasattr(results, "keys") or "params" not in results:
        raise TypeError("Expected a fitted search or its cv_results_. Call fit first.")
    metric = _metric(results, metric, getattr(search, "refit", None))
    tried = list(results["params"])
    (across, columns), (up, rows) = _axis(tried, x), _axis(tried, y)
    scores = np.asarray(results[f"mean_test_{metric}"], dtype=float)
    placed = (rows >= 0) & (columns >= 0)
    grid = np.full((len(up), len(across)), np.nan)
    np.fmax.at(grid, (rows[placed], columns[placed]), scores[placed])
    if not np.isfinite(grid).any():
        raise ValueError(f"No candidate that sets both {x} and {y} has a score.")

    ax = axes_or_new(ax, (5.5, 4.2))
    image = ax.imshow(grid, origin="lower", aspect="auto", cmap="viridis")
    ax.figure.colorbar(image, ax=ax).set_label(f"mean test {metric}", **VERBATIM)
    for axis, name, values in [(ax.xaxis, x, across), (ax.yaxis, y, up)]:
        axis.set_ticks(range(len(values)), values, **VERBATIM)
        axis.set_label_text(name, **VERBATIM)
    if max(grid.shape) <= _MAX_WRITTEN:
        centred = {"ha": "center", "va": "center", "size": min(10, 60 / len(across))}
        for row, column in np.argwhere(np.isfinite(grid)):
            score = grid[row, column]
            colour = "black" if image.norm(score) > 0.5 else "white"
            ax.text(column, row, f"{score:.3f}", color=colour, **centred)
    top, left = np.subtract(np.unravel_index(np.nanargmax(grid), grid.shape), 0.5)
    outline = {"fill": False, "ec": "crimson", "lw": 2, "clip_on": False, "zorder": 3}
    ax.bar(left, 1, 1, top, align="edge", **outline)
    return ax


def _metric(results: Any, metric: str | None, refit: Any) -> str:
    prefix = "mean_test_"
    known = [key.removeprefix(prefix) for key in results if key.startswith(prefix)]
    chosen = metric or (known[0] if len(known) == 1 else refit)
    if chosen not in known:
        raise ValueError(f"Choose a score with metric=, one of {known}.")
    return chosen


def _axis(tried: list[dict], name: str) -> tuple[list[str], np.ndarray]:
    """Return a parameter's values as text, and each candidate's place, or -1."""
    searched = sorted(set().union(*tried))
    keys = (
        [name] if name in searched else [k for k in searched if k.endswith(f"__{name}")]
    )
    if len(keys) != 1:
        raise ValueError(f"{name!r} must name one of {searched}. Set x= and y=.")
    [key] = keys
    values = [candidate[key] for candidate in tried if key in candidate]
    numeric = all(isinstance(value, Real) for value in values)
    labels = list(dict.fromkeys(map(_text, sorted(values) if numeric else values)))
    if len(labels) > _MAX_VALUES:
        raise ValueError(
            f"{key} took {len(labels)} values, too many for a heat map. Search a grid "
            f"of at most {_MAX_VALUES}."
        )
    places = [labels.index(_text(c[key])) if key in c else -1 for c in tried]
    return labels, np.array(places)


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
