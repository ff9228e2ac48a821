"""Methods that factorize a similarity matrix."""

__all__: list[str] = []
