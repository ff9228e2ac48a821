"""Features for whole graphs and subgraphs."""
