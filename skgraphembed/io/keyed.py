"""gensim's KeyedVectors for nodes. Saved files name this module, so it stays here."""

from numbers import Integral
from typing import Any

from gensim.models import KeyedVectors


class NodeVectors(KeyedVectors):
    """KeyedVectors in which an integer names a node, and never a row."""

    #: Whether keys such as "10" were strings in the graph too.
    text_ids = False

    def get_index(self, key: Any, default: Any = None) -> Any:
        """Return the row of a key, or of the integer that it spells."""
        return super().get_index(
            str(key) if isinstance(key, Integral) else key, default
        )
