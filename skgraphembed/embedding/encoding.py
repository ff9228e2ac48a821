"""What a method learns from a graph, before ids come into it."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from ..graph import Graph
from .decoders import Decoder, InnerProduct
from .extension import Arrivals

#: The length of normalized rows. At 1, a classifier's default penalty underfits.
FEATURE_LENGTH = 2.0


def feature_length(n_nodes: int) -> float:
    """Return the length of normalized rows: 2 up to 20,000 nodes, and 4 from 320,000.

    Longer rows weaken a classifier's penalty. A large graph has more classes for a
    vector to tell apart, and rarer ones, which the default penalty would ignore.
    """
    return FEATURE_LENGTH * float(np.clip((n_nodes / 20_000) ** 0.25, 1, 2))


class Encoder(Protocol):
    """The function that an inductive method learns, from any graph to vectors.

    A node's vector may depend only on its own component and on what was learned.
    """

    def encode(self, graph: Graph) -> np.ndarray:
        """Return the vectors of any graph that has the fitted direction."""

    def encode_arrivals(self, arrivals: Arrivals) -> np.ndarray:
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
