"""From format 2 to format 3: whole graphs."""

from typing import Any

from ..._utils.storage import KIND

#: For each kind of record, the fields that got new names.
_RENAMED = {
    "attribute_ranges": {"joining": "schema"},
    "labels": {"choice": "option", "known": "categories"},
    "virtual_nodes": {"shares": "probabilities"},
    "vocabulary": {"unit": "median_weight"},
}


def to_format_3(state: dict[str, Any]) -> dict[str, Any]:
    """Return the state in format 3; that of other estimators passes unchanged."""
    if not {"_width", "node_label"} <= state.keys():
        return state
    state = {name: _renamed(value) for name, value in state.items()}
    if "_virtual" in state:
        state["_loss"] = state.pop("_virtual")
    if "embedder_" in state:
        parts = (
            state.pop(name, None) for name in ("_vocabulary", "_ranges", "_joining")
        )
        vocabulary, bins, schema = parts
        if vocabulary:
            source = {KIND: "pattern_vectors", "vocabulary": vocabulary, "bins": bins}
        elif schema:
            source = {KIND: "encoded_vectors", "schema": schema}
        else:
            source = {KIND: "host_vectors"}
        state["_source"] = source | {"embedder": state["embedder_"]}
    return state


def _renamed(value: Any) -> Any:
    if type(value) is not dict or KIND not in value:
        return value
    names = _RENAMED.get(value[KIND], {})
    return {names.get(name, name): _renamed(item) for name, item in value.items()}
