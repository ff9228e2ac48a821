"""Change the records in a packed state."""

from collections.abc import Callable
from typing import Any

from .._utils.storage import KIND

Record = dict[str, Any]


def rewritten(value: Any, kind: str, rewrite: Callable[[Record], Any]) -> Any:
    """Return a packed value in which each record of one kind has been rewritten."""
    if type(value) in (list, tuple):
        return type(value)(rewritten(item, kind, rewrite) for item in value)
    if type(value) is not dict:
        return value
    record = {name: rewritten(item, kind, rewrite) for name, item in value.items()}
    return rewrite(record) if record.get(KIND) == kind else record
