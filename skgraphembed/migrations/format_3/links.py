"""From format 3 to format 4: features of links and of whole graphs."""

from typing import Any

from ..._utils.storage import KIND
from ..records import Record, rewritten


def to_format_4(state: dict[str, Any], classes: set[str]) -> dict[str, Any]:
    """Return the state in format 4; that of other estimators passes unchanged."""
    if "NodeVectorsMixin" in classes:
        state = rewritten(state, "encoded_vectors", _without_schema)
        return rewritten(state, "attribute_ranges", _with_encoded_scaler)
    return state


def _without_schema(record: Record) -> Record:
    """The embedder knows its own columns, so only the labels are taken over."""
    schema = record["schema"]
    return {
        KIND: "encoded_vectors",
        "embedder": record["embedder"],
        "labels": schema["labels"],
        "uses_attributes": bool(schema["columns"]),
    }


def _with_encoded_scaler(record: Record) -> Record:
    old = {"embedder": record["scaler"], "schema": record.pop("schema")}
    return record | {"scaler": _without_schema(old)}
