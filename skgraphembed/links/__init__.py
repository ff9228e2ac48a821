"""Features and datasets for pairs of nodes."""
