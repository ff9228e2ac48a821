"""Anonymous walks, and the two transformers that are built on them."""
