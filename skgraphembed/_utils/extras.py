"""Import of optional dependencies."""

from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or raise an error naming the extra that provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"This needs {module.partition('.')[0]}, from the {extra!r} extra of "
            f'skgraphembed. In its checkout, run: pip install ".[{extra}]"'
        ) from error
