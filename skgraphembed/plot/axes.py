"""What the plots share."""

from typing import Any

from .._utils.extras import import_extra

#: Text properties under which dollar signs and backslashes are drawn as they are.
VERBATIM = {"parse_math": False, "usetex": False}


def axes_or_new(ax: Any, size: tuple[float, float]) -> Any:
    """Return `ax`, or if that is None the axes of a new figure."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plot")
        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    return ax
