"""From format 2 to format 3: a node embedder's fitted state becomes one result."""

from typing import Any

import numpy as np
from scipy import sparse

from ..._utils.storage import KIND
from ...graph import Graph
from ...io.keys import split_typed

#: For each inductive method, the attributes that are now the fields of its encoder.
_ENCODERS = {
    "attribute_encoder": ("names", "columns", "directed", "reach", "blend", "kept"),
    "role_encoder": ("unit", "directed", "reach", "axes", "kept"),
}


def to_format_3(state: dict[str, Any]) -> dict[str, Any]:
    """Return the state in format 3; that of other estimators passes unchanged."""
    if "_fit" in state:
        result = state["_result"] = state.pop("_fit") | {"encoder": None}
        for kind, names in _ENCODERS.items():
            if all(f"_{name}" in state for name in ("digest", *names)):
                fields = {name: state.pop(f"_{name}") for name in names}
                result["encoder"] = {KIND: kind, **fields}
                result["grown"] = state.pop("_digest") != result["graph"].digest
    elif {"vectors", "nodes_", "embedding_"} <= state.keys():
        ids, table = state.pop("nodes_"), state.pop("embedding_")
        no_edges = sparse.csr_array((len(ids), len(ids)))
        state["_result"] = {
            "graph": Graph(no_edges, ids, types=split_typed(ids)[0] or None),
            "features": table,
            "decoder": {KIND: "inner_product", "source": table, "target": table},
            "encoder": None,
            "learned": np.zeros(len(table), bool),
            "placed": table.any(axis=1),
        }
    return state
