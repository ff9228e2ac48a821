"""Graphs from files, and vectors to and from them."""

__all__: list[str] = []
