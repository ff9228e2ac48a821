"""When one fit may stand in for another, as in the folds of a search."""

import uuid
from numbers import Integral
from typing import Any

from .._utils.cache import fingerprint
from ..graph import Graph

_NOT_IN_THE_RESULT = {"graph", "handle_unknown", "memory", "n_jobs", "verbose"}
_OURS = "skgraphembed."


def identity(method: type) -> str | None:
    """Name a class for reuse as it is defined, or return None if it is not reusable.

    Others' code may depend on anything, so each class must ask. Its name is new
    each time, since a notebook redefines classes under their old names.
    """
    if method.__module__.startswith(_OURS):
        return _OURS + method.__name__
    return uuid.uuid4().hex if vars(method).get("reusable") else None


def recipe(embedder: Any, graph: Graph) -> str | None:
    """Name all that a fit depends on, or return None if something has no name."""
    parameters = embedder.get_params(deep=False)
    named = {
        name: fingerprint(parameters[name])
        for name in sorted(parameters.keys() - _NOT_IN_THE_RESULT)
    }
    seeded = isinstance(embedder.random_state, Integral)
    if not (embedder._identity and seeded) or None in named.values():
        return None
    if not embedder._identity.startswith(_OURS):  # ours never read the ids
        named["graph"] = fingerprint(graph.index.keys)
    # Only a fit on one job is repeatable, so no other may stand in for it.
    repeatable = embedder.n_jobs in (None, 1)
    return repr((embedder._identity, graph.digest, named, repeatable))
