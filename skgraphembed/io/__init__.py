"""Graphs from files, and vectors to and from them."""

from .tu import read_tu

__all__ = ["read_tu"]
