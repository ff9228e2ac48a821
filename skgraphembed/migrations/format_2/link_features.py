"""From format 2 to format 3: EdgeFeatures records the roles of its columns."""

from typing import Any

from ..._utils.storage import KIND


def to_format_3(state: dict[str, Any]) -> dict[str, Any]:
    """Return the state in format 3; that of other estimators passes unchanged."""
    if not {"operator", "directed", "embedder_"} <= state.keys():
        return state
    # Format 2 kept them with the graph. Format 1 knew only the two columns' names.
    ends = list(state.get("feature_names_in_", []))
    if not ends or {"source", "target"} <= set(ends):
        ends = ["source", "target"]
    named = {KIND: "roles", "source": ends[0], "target": ends[1]}
    return state | {"_roles": next(iter(state["embedder_"].graph_.index.roles), named)}
