"""Moved to `linalg.pmi`."""

from ..linalg.pmi import lift

__all__ = ["lift"]
