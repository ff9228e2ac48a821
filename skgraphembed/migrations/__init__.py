"""Open models that earlier releases stored.

Each step takes an estimator's packed state, in which our private classes are dicts
that name their kind, and returns it in the next format.
"""

from typing import Any

from .._utils.storage import FORMAT_VERSION
from . import format_1
from .format_2 import attributes, link_features, links, nodes, whole_graphs
from .format_3 import embedding, labels, methods, recommender
from .format_3 import links as features


def upgraded(state: dict[str, Any], estimator: type) -> dict[str, Any]:
    """Return the stored state of an estimator of this class in the current format."""
    state = dict(state)
    version = state.pop("_format_version")
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This model was stored in format {version}, but this release reads "
            f"formats up to {FORMAT_VERSION}. Upgrade skgraphembed."
        )
    if version < 2:
        state = format_1.to_format_2(state)
    if version < 3:
        for area in (nodes, attributes, links, link_features, whole_graphs):
            state = area.to_format_3(state)
    if version < 4:
        # The estimators import this package, so they are known here by name only.
        classes = {base.__name__ for base in estimator.__mro__}
        for area in (embedding, methods, labels, recommender, features):
            state = area.to_format_4(state, classes)
    return state
