"""A graph as plain arrays, which outlive versions of pandas, and as a digest."""

import hashlib
import pickle
from dataclasses import astuple, replace
from typing import Any

import numpy as np
from scipy import sparse

from .attributes import Attributes
from .base import BaseGraph
from .events import Events
from .ids import NodeIndex
from .roles import Roles
from .times import zone_name


def to_state(graph: BaseGraph) -> dict:
    """Return what a pickle holds."""
    matrix, index = graph.matrix, graph.index
    roles = tuple(map(astuple, index.roles))
    return {
        "csr": (matrix.data, matrix.indices, matrix.indptr),
        "nodes": index.keys,
        "typing": [index.codes, index.type_names, index.paired, roles],
        "directed": graph.directed,
        "labels": graph.labels,
        "edge_labels": graph.edge_labels,
        "attributes": [block.state() for block in graph.attributes],
        "events": None if graph.given_edges is None else vars(graph.given_edges),
    }


def from_state(state: dict) -> tuple:
    """Return the fields of a `BaseGraph`. Earlier releases stored fewer keys."""
    codes, names, paired, roles = state.get("typing", (None, (), False, ()))
    roles = tuple(Roles(*each) for each in roles)
    index = NodeIndex(state["nodes"], codes, names, paired, roles)
    return (
        sparse.csr_array(state["csr"], shape=(len(index), len(index))),
        index,
        state["directed"],
        state["labels"],
        state.get("edge_labels"),
        tuple(Attributes.from_state(*each) for each in state.get("attributes", ())),
        _events(state["events"]) if state.get("events") else None,
    )


def _events(state: dict) -> Events:
    events = Events(**state)
    if "reading" in state or events.times is None:
        return events
    # Earlier releases stored the zone as an object, and took 20240131 for a number.
    reading = None if events.times.dtype.kind == "M" else "number"
    return replace(events, zone=zone_name(state["zone"]), reading=reading)


def digest_of(graph: BaseGraph) -> str:
    """Return a fingerprint of everything but the ids."""
    matrix, index, events = graph.matrix, graph.index, graph.given_edges
    digest = hashlib.sha256(f"{graph.directed} {len(index)}".encode())
    for array in (matrix.indptr, matrix.indices, matrix.data):
        digest.update(np.ascontiguousarray(array).data)
    blocks = [block.state() for block in graph.attributes] or None
    rest = index.codes, graph.labels, graph.edge_labels, blocks
    if any(part is not None for part in rest):
        _feed(digest, (index.type_names, *rest))
    if events is not None:
        # How the times were spelled makes no difference.
        _feed(digest, list(vars(replace(events, reading=None)).values()))
    return digest.hexdigest()


def _feed(digest: Any, value: Any) -> None:
    """Add nested sequences of arrays and plain values to a hash."""
    if isinstance(value, tuple | list):
        digest.update(f"[{len(value)}".encode())
        for item in value:
            _feed(digest, item)
    elif not isinstance(value, np.ndarray):
        digest.update(f"{value!r},".encode())
    elif value.dtype == object:  # pickled, as the repr of an array leaves values out
        digest.update(pickle.dumps(value.tolist()))
    else:
        digest.update(f"{value.dtype}{value.shape}".encode())
        digest.update(np.ascontiguousarray(value).ravel().view(np.uint8).data)
