"""From format 2 to format 3: attributes."""

from typing import Any


def to_format_3(state: dict[str, Any]) -> dict[str, Any]:
    """Return the state in format 3; that of other estimators passes unchanged."""
    return state
