"""From format 3 to format 4: label models, and attribute encoders."""

from typing import Any

import numpy as np

from ..._utils.plain_models import Forest, Network, Ridge
from ..._utils.storage import pack, unpack
from ..records import Record, rewritten


def to_format_4(state: dict[str, Any], classes: set[str]) -> dict[str, Any]:
    """Return the state in format 4; that of other estimators passes unchanged."""
    state = rewritten(state, "attribute_columns", _counting_unmixed)
    if "NodeClassifier" in classes and "_vote" in state:
        state = rewritten(state, "label_vote", _with_plain_ridges)
        state = rewritten(state, "label_stack", _with_plain_models)
        # The held-out predictions were not stored, so these models answer for all.
        state["_trained_rows"] = np.empty(0, int)
        state["_held_out"] = np.empty((0, 1))
    return state


def _counting_unmixed(encoder: Record) -> Record:
    scales = unpack(encoder.pop("unmixed_scales"))
    return encoder | {"n_unmixed": int(np.count_nonzero(scales))}


def _with_plain_ridges(vote: Record) -> Record:
    ridges = {}
    for (source, kind), pipeline in vote["ridges"].items():
        (_, nystroem), (_, model) = pipeline.steps
        landmarks, gamma, weights = None, 0.0, model.coef_.T
        if kind == "kernel":
            landmarks, gamma = nystroem.components_, float(nystroem.gamma)
            weights = nystroem.normalization_.T @ weights
        ridges[source, kind] = Ridge(landmarks, gamma, weights, model.intercept_)
    return vote | {"ridges": pack(ridges)}


def _with_plain_models(stack: Record) -> Record:
    forests, pipelines = zip(*stack.pop("models"), strict=True)
    networks = []
    for pipeline in pipelines:
        (_, scaler), (_, model) = pipeline.steps
        # The releases of scikit-learn that count samples in floats also round the mean
        # to float32, which shows in columns that hardly vary.
        counts_in_floats = np.asarray(scaler.n_samples_seen_).dtype.kind == "f"
        mean = scaler.mean_.astype(np.float32 if counts_in_floats else float)
        networks.append(Network(mean, scaler.scale_, model.coefs_, model.intercepts_))
    return stack | pack({"forest": Forest.mean_of(forests), "networks": networks})
