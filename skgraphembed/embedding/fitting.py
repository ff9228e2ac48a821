"""A fit as a function of a graph and a method's parameters, and its cache."""

import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from .._utils.cache import fingerprint, reuse
from .._utils.memory import require_memory
from .._utils.parameters import as_seed
from .._utils.threads import progress, running
from ..graph import Graph
from ..linalg.dense import widened
from .encoding import Encoding, as_encoding

if TYPE_CHECKING:
    from ..base import NodeEmbedder

_NOT_IN_CACHE_KEY = {"graph", "handle_unknown", "memory", "n_jobs", "verbose"}
_OURS = "skgraphembed."


def embed_cached(method: "NodeEmbedder", graph: Graph) -> Encoding:
    """Return `embed(method, graph)`, from the cache if an equal fit was made."""
    if (key := _cache_key(method, graph)) is None:
        return embed(method, graph)
    fit = partial(_embed_anew, type(method), method.get_params(deep=False), graph)
    encoding, attributes = reuse(key, fit, method.memory)
    method.__dict__ |= attributes
    return encoding


def _embed_anew(
    kind: type["NodeEmbedder"], parameters: dict[str, Any], graph: Graph
) -> tuple[Encoding, dict[str, Any]]:
    """Embed from the parameters alone, and also return what `_embed` set on self."""
    method = kind(**parameters)
    encoding = embed(method, graph)
    return encoding, {k: v for k, v in vars(method).items() if k not in parameters}


def embed(method: "NodeEmbedder", graph: Graph) -> Encoding:
    """Call the method's `_embed` on its threads, and check what it returns."""
    name, n_nodes, width = type(method).__name__, graph.n_nodes, method.n_components
    require_memory(
        method._peak_bytes(graph),
        f"Embedding {n_nodes:,} nodes in {width:,} columns",
        "Lower n_components, or drop the weakest edges.",
    )
    with running(method.n_jobs, method.verbose), progress(name, 1, "fit") as bar:
        result = method._embed_all(graph, as_seed(method.random_state))
        bar.update()
    features, decoder, encoder = _checked(result, n_nodes)
    if not np.isfinite(features).all():
        raise FloatingPointError(
            f"{name} overflowed or gave NaN. Lower learning_rate if it is set, or "
            "rescale the weights."
        )
    if features.shape[1] > width:
        raise ValueError(f"{name} made more columns than n_components={width}.")
    if features.shape[1] < width:
        features = widened(features, width)
    return Encoding(np.ascontiguousarray(features, np.float32), decoder, encoder)


def without_lone_nodes(learn: Callable, graph: Graph, seed: int) -> Encoding:
    """Embed the nodes that have an edge, and give the others zeros."""
    linked = graph.linked()
    if linked.all():
        return learn(graph, seed)
    if not linked.any():
        return as_encoding(np.zeros((graph.n_nodes, 1)))
    rows = np.flatnonzero(linked)
    features, decoder, _ = _checked(learn(graph.take(rows), seed), len(rows))

    def spread(table: np.ndarray) -> np.ndarray:
        if len(table) == len(linked):  # spread already
            return table
        whole = np.zeros((len(linked), *table.shape[1:]), table.dtype)
        whole[rows] = table
        return whole

    # One table at a time, so that only one is ever held twice.
    shared = [name for name, table in vars(decoder).items() if table is features]
    features = spread(features)
    decoder = replace(decoder, **dict.fromkeys(shared, features))
    if decoder.target is not decoder.source:
        decoder = replace(decoder, source=spread(decoder.source))
    origins = np.where(linked, np.cumsum(linked) - 1, -1)
    return Encoding(features, decoder.with_rows(spread, origins))


def _checked(result: Encoding | np.ndarray, n_nodes: int) -> Encoding:
    encoding = as_encoding(result)
    if len(shape := encoding.features.shape) != 2 or shape[0] != n_nodes:
        raise ValueError(
            f"A method must return a row for each of the {n_nodes:,} nodes that it is "
            f"given, got shape {shape}."
        )
    return encoding


def cache_name(kind: type) -> str | None:
    """Name a class for the cache as it is defined, or return None if not reusable.

    A user's class may depend on anything, so it is cached only if it sets `reusable`.
    Its name is new each time, since a notebook redefines classes under old names.
    """
    if kind.__module__.startswith(_OURS):
        return _OURS + kind.__name__
    return uuid.uuid4().hex if vars(kind).get("reusable") else None


def _cache_key(method: "NodeEmbedder", graph: Graph) -> str | None:
    """Name all that a fit depends on, or return None if something has no name."""
    parameters = method.get_params(deep=False)
    named = {
        name: fingerprint(parameters[name])
        for name in sorted(parameters.keys() - _NOT_IN_CACHE_KEY)
    }
    seeded = isinstance(method.random_state, Integral)
    if not (method._cache_name and seeded) or None in named.values():
        return None
    if not method._cache_name.startswith(_OURS):  # ours never read the ids
        named["graph"] = fingerprint(graph.index.keys)
    # Only a fit on one job is repeatable, so no other may stand in for it.
    repeatable = method.n_jobs in (None, 1)
    return repr((method._cache_name, graph.digest, named, repeatable))
