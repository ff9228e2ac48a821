"""From format 3 to format 4: the result of a node embedder."""

from typing import Any


def to_format_4(state: dict[str, Any], classes: set[str]) -> dict[str, Any]:
    """Return the state in format 4; that of other estimators passes unchanged."""
    return state
