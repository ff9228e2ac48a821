"""From format 2 to format 3: a recommender's fitted state becomes one result."""

from typing import Any

import numpy as np

from ..._utils.storage import KIND, unpack

_HOPS = {"peers": "similar_sources", "rivals": "similar_targets"}


def to_format_3(state: dict[str, Any]) -> dict[str, Any]:
    """Return the state in format 3; that of other estimators passes unchanged."""
    if not {"embedder", "source", "handle_unknown", "verbose"} <= state.keys():
        return state
    state = {"time": None, "repeats": False, **state}
    if "_scorer" in state:
        graph, scorer = state.pop("graph_"), state.pop("_scorer")
        if ranker := scorer["ranker"]:
            ranker["rule_weight"] = ranker.pop("doubt")
        nothing = np.zeros(0, int)
        roles = graph.index.roles[0] if len(graph.index.roles) == 1 else None
        state |= {"_matrix": None, "_fitted_roles": roles}
        state["_result"] = {
            "graph": graph,
            "evidence": _evidence(scorer["evidence"], graph),
            "ranker": ranker,
            "possible": graph.pairing.possible,
            "stand_ins": {KIND: "link_stand_ins"}
            | {"nodes": nothing, "linked": nothing, "cosines": np.zeros(0, np.float32)},
            "repeats": False,
        }
    return state


def _evidence(old: dict[str, Any], graph: Any) -> dict[str, Any]:
    sides, weights = graph.pairing.sides.astype(np.int32), graph.adjacency.data
    names = ["out", "peers", "in", "rivals"][: 2 + 2 * graph.directed]
    routes = [tuple(_HOPS.get(h, h) for h in route) for route in old["routes"]]
    # The last row of a factor held zeros, and its place was -1.
    factors = tuple(
        _dense(table[:-1], places)
        for table, places in zip(old["factors"], old["places"], strict=True)
    )
    return {
        KIND: "link_evidence",
        "directed": graph.directed,
        "sides": sides,
        "side_sizes": np.bincount(sides),
        "routes": routes,
        "rule": dict(zip(routes, [0.3, 0.3, 1.0], strict=False)),
        "unit": float(np.median(weights)) if len(weights) else 1.0,
        "low_rank": {
            KIND: "link_low_rank",
            "fitted": factors,
            "factors": factors,
            "filters": old["filters"],
            "damping": float(max(old["degrees"][0].mean(), 1)),
        },
        "history": None,
        "vectors": _dense(old["vectors"]),
        "centroids": _dense(old["tastes"]),
        "hops": {_HOPS.get(name, name): _sparse(old["hops"][name]) for name in names},
        "degrees": old["degrees"],
        "node_features": _dense(old["traits"]),
    }


def _slots(places: np.ndarray) -> np.ndarray:
    return np.append(places + 1, 0).astype(np.int32)


def _dense(table: np.ndarray, places: np.ndarray | None = None) -> dict[str, Any]:
    slots = _slots(np.arange(len(table)) if places is None else places)
    arrays = (np.pad(table, [(1, 0), (0, 0)]),)
    return {KIND: "dense_rows", "slots": slots, "arrays": arrays}


def _sparse(packed: dict[str, Any]) -> dict[str, Any]:
    matrix = unpack(packed)
    starts, columns = np.append(0, matrix.indptr), matrix.indices
    arrays = starts.astype(np.int32), columns.astype(np.int32), matrix.data
    slots = _slots(np.arange(matrix.shape[0]))
    return {KIND: "sparse_rows", "slots": slots, "arrays": arrays}
