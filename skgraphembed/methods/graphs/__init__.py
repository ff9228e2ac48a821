"""Features for whole graphs and subgraphs."""

__all__: list[str] = []
