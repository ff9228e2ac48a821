"""A graph as plain arrays, which outlive versions of pandas, and as a digest."""

import hashlib
from dataclasses import astuple, replace

import joblib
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
    # How the times were spelled makes no difference.
    edges = None if events is None else vars(replace(events, reading=None))
    rest = index.codes, graph.labels, graph.edge_labels, blocks, edges
    # Stored models hold the digests of plain matrices, so those must not change.
    if any(part is not None for part in rest):
        digest.update(joblib.hash((index.type_names, rest), coerce_mmap=True).encode())
    return digest.hexdigest()
