"""From format 3 to format 4: the recommender."""

from typing import Any

import numpy as np

from ..._utils.storage import pack, unpack
from ...graph import Roles
from ...inputs import EdgeSchema
from ..records import Record, rewritten


def to_format_4(state: dict[str, Any], classes: set[str]) -> dict[str, Any]:
    """Return the state in format 4; that of other estimators passes unchanged."""
    if "LinkRecommender" not in classes or "_result" not in state:
        return state
    state = {name: value for name, value in state.items() if name != "_matrix"}
    result = rewritten(state["_result"], "sparse_rows", _without_float16)
    result = rewritten(result, "link_low_rank", _with_later_rows_apart)
    result["cold_start"] = result.pop("stand_ins")
    result["growth"] = {}

    roles = unpack(state.pop("_fitted_roles"))
    if state["types"] and not (roles and roles.types):
        roles = Roles(state["source"], state["target"], None, *state["types"])
    schema = EdgeSchema.of(result["graph"], roles)
    return state | {"_result": result, "schema_": pack(schema)}


def _without_float16(table: Record) -> Record:
    indptr, indices, data = unpack(table["arrays"])
    if data.dtype == np.float16:
        data = data.astype(np.float32)
    return table | {"arrays": (indptr, indices, data)}


def _with_later_rows_apart(low_rank: Record) -> Record:
    """Of the present singular vectors, keep those that differ from the fitted ones."""
    later = []
    tables = unpack(low_rank["fitted"]), unpack(low_rank.pop("factors"))
    for fitted, present in zip(*tables, strict=True):
        nodes = np.arange(len(present))
        changed = np.flatnonzero((fitted[nodes] != present[nodes]).any(axis=1))
        table = fitted.empty(fitted.arrays[0].shape[1], fitted.arrays[0].dtype)
        if len(changed):
            table = table.with_rows(changed, present[changed], len(nodes))
        later.append(table)
    return low_rank | {"later": pack(tuple(later))}
