"""Open models that earlier releases stored.

Each step takes an estimator's packed state, in which our private classes are dicts
that name their kind, and returns it in the next format.
"""

from typing import Any

from .._utils.storage import FORMAT_VERSION
from . import attributes, format_1, link_features, links, nodes, whole_graphs


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """Return an estimator's stored state in the current format."""
    state = dict(state)
    if (version := state.pop("_format_version")) > FORMAT_VERSION:
        raise ValueError(
            f"This model was stored in format {version}, but this release reads "
            f"formats up to {FORMAT_VERSION}. Upgrade skgraphembed."
        )
    if version < 2:
        state = format_1.to_format_2(state)
    if version < 3:
        for area in (nodes, attributes, links, link_features, whole_graphs):
            state = area.to_format_3(state)
    return state
