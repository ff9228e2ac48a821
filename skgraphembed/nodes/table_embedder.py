"""The parameters of the ten methods that learn a table from a graph's edges."""

from typing import Any

from .._utils.estimator import with_parameters
from ..base import NodeEmbedder


@with_parameters
class TableEmbedder(NodeEmbedder):
    """Base that declares the parameters which all of them take."""

    graph: Any = None
    n_components: int = 128
    normalize: bool = True
    n_jobs: int | None = None
    handle_unknown: str = "error"
    random_state: Any = 0
    memory: Any = None
    verbose: bool | int = False
