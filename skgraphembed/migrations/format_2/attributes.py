"""From format 2 to format 3: attribute and role encoders, and their decoder."""

from typing import Any

from ..._utils.storage import KIND

#: For each kind of record, the fields that got new names, or None if they went.
_RENAMED: dict[str, dict[str, str | None]] = {
    "attribute_blend": {
        "summary": "pca",
        "guess": "imputer",
        "summary_length": "neighbourhood_length",
    },
    "attribute_columns": {
        "layout": "schema",
        "parts": "transformers",
        "units": "unmixed_scales",
    },
    "attribute_encoder": {"blend": "combination", "kept": "diffused", "directed": None},
    "attribute_numbers": {"per_unit": "inverse_span"},
    "attribute_summary": {"usual_degree": "mean_log_degree"},
    "bilinear": {"form": "weights", "appeal": "bias"},
    "role_axes": {"spread": "deviation"},
    "role_encoder": {
        "unit": "median_weight",
        "axes": "pca",
        "kept": "levels",
        "directed": None,
        "reach": None,
    },
}


def to_format_3(state: Any) -> Any:
    """Return the state in format 3; that of other estimators passes unchanged."""
    if type(state) in (list, tuple):
        return type(state)(map(to_format_3, state))
    if type(state) is not dict:
        return state
    kind = state.get(KIND, "")
    names = _RENAMED.get(kind, {})
    state = {
        names.get(name, name): to_format_3(value)
        for name, value in state.items()
        if name not in names or names[name]
    }
    if kind == "attribute_encoder":
        features = {"encoders": state.pop("columns"), "names": state.pop("names")}
        state |= {
            "features": {KIND: "attribute_features"} | features,
            "relations": None,
        }
    if kind == "attribute_layout":  # a column was either text or categories
        columns: list[tuple] = [(name, [], True) for name in state.pop("texts")]
        columns += [(name, seen, False) for name, seen in state.pop("categories")]
        state["tokenizers"] = tuple(
            (name, {KIND: "attribute_tokenizer", "categories": seen, "has_words": text})
            for name, seen, text in columns
        )
    return state
