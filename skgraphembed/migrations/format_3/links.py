"""From format 3 to format 4: features of links and of whole graphs."""

from typing import Any

import numpy as np

from ..._utils.storage import KIND, unpack
from ..records import Record, rewritten


def to_format_4(state: dict[str, Any], classes: set[str]) -> dict[str, Any]:
    """Return the state in format 4; that of other estimators passes unchanged."""
    if "NodeVectorsEmbedder" in classes:
        state = rewritten(state, "encoded_vectors", _without_schema)
        return rewritten(state, "attribute_ranges", _with_encoded_scaler)
    if "EdgeFeatures" in classes and "_roles" in state:
        return _with_schema(state, reading=None)
    if "EdgeHistory" in classes and "_roles" in state:
        return _history_as_events(state)
    return state


def _with_schema(state: dict[str, Any], reading: str | None) -> dict[str, Any]:
    """Replace the roles by the schema of the fitted table."""
    roles = unpack(state.pop("_roles"))
    columns = unpack(state.get("feature_names_in_", ()))
    if not isinstance(roles.source, str):
        columns = range(state["n_features_in_"])
    schema = {
        KIND: "edge_schema",
        "recorded": (roles,),
        "type_names": tuple(dict.fromkeys(roles.types or ())),
        "roles": roles,
        "columns": tuple(columns),
        "time_reading": reading,
    }
    return state | {"_schema": schema}


def _history_as_events(state: dict[str, Any]) -> dict[str, Any]:
    log, form = state["_log"], state.pop("_time_form")
    # Numbers such as 20240131 were not taken for dates, so later ones must not be.
    reading = "number" if form == "numbers" else None
    events = log | {KIND: "events", "reading": reading}
    if log["weights"] is None:
        events["weights"] = np.ones(len(unpack(log["times"])))
    if form == "dates with a time zone":
        events["zone"] = "UTC"
    return _with_schema(state | {"_log": events}, reading)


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
