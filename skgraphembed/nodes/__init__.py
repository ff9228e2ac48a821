"""Node embedders. Each encoder is a table or a function."""
