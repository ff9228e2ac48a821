"""Methods that factorize a similarity matrix."""
