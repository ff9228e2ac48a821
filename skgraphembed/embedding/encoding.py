"""What a method learns from a graph, before ids come into it."""

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from ..graph import Graph
from .decoders import Decoder, InnerProduct

if TYPE_CHECKING:
    from .extension import Arrivals


class Encoder(Protocol):
    """The function that an inductive method learns, from any graph to vectors.

    A node's vector may depend only on its own component and on what was learned.
    """

    def encode(self, graph: Graph) -> np.ndarray:
        """Return the vectors of any graph that has the fitted direction."""

    def encode_arrivals(self, arrivals: "Arrivals") -> np.ndarray:
        """Return the vectors of later nodes, reading only the edges near them."""


class Encoding(NamedTuple):
    """The table that users get, its decoder, and the function that made it, if any."""

    features: np.ndarray
    decoder: Decoder
    encoder: Encoder | None = None


def as_encoding(result: Encoding | np.ndarray) -> Encoding:
    """Give a bare table the inner product of its rows as its decoder."""
    if isinstance(result, Encoding):
        return result
    dense: Any = result
    table = np.asarray(dense.toarray() if sparse.issparse(dense) else dense, np.float32)
    return Encoding(table, InnerProduct(table, table))
