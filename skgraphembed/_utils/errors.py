"""Errors and warnings that carry the options that settle them."""

from collections.abc import Callable
from typing import Any, SupportsInt

#: A parameter's name, alone or with the value to pass.
Option = str | tuple[str, Any]


def in_python(option: Option) -> str:
    """Spell an option as a keyword argument."""
    return f"{option}=" if isinstance(option, str) else f"{option[0]}={option[1]!r}"


class NamesOptions(Exception):
    """A problem, and a remedy with a ``{}`` for each option, to be spelled later."""

    def __init__(self, problem: str, remedy: str = "", *options: Option) -> None:
        super().__init__(problem, remedy, *options)

    def spelled(self, spell: Callable[[Option], str]) -> str:
        """Return the message, with each option as `spell` writes it."""
        problem, remedy, *options = self.args
        return f"{problem} {remedy.format(*map(spell, options))}".strip()

    def __str__(self) -> str:
        return self.spelled(in_python)


class OptionError(NamesOptions, ValueError):
    """Input that cannot be used as it is."""


class RowError(OptionError):
    """A bad cell. It knows its row, so that the reader of a file can give the line."""

    def __init__(
        self, row: SupportsInt, problem: str, remedy: str = "", *options: Option
    ) -> None:
        super().__init__(problem, remedy, *options)
        self.row = int(row)

    def spelled(self, spell: Callable[[Option], str]) -> str:
        """Return the message after the number of the row."""
        return f"Row {self.row} (from 0): {super().spelled(spell)}"

    def __reduce__(self) -> tuple:
        return type(self), (self.row, *self.args)


class OptionWarning(NamesOptions, UserWarning):
    """Input that may not mean what it says."""
