"""Decorators that let one function run on arrays, or on a cluster's blocks of them.

A decorated function is plain NumPy, and is simply called unless an argument is
`Remote`. The decorator says how its work may be divided among workers. Code that is
built from such functions runs in both places, if it uses their return values: on a
cluster, the keywords `out` and `overwrite` are ignored and no argument changes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from typing import Any, Literal, TypeVar, cast

Function = TypeVar("Function", bound=Callable)
Division = Literal["rows", "columns", "sum", "graph"]


class Remote(ABC):
    """A table, or something made from the graph, that a cluster's workers hold."""

    @abstractmethod
    def run(
        self, division: Division, function: Callable, args: tuple, options: dict
    ) -> Any:
        """Call the function on the workers that hold its arguments."""


def _divided(division: Division, function: Function) -> Function:
    @wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        for value in args:
            if isinstance(value, Remote):
                options.pop("overwrite", None)
                return value.run(division, call, args, options)
        return function(*args, **options)

    return cast(Function, call)


def by_rows(function: Function) -> Function:
    """Mark a function that makes each row of a table from that row of its tables.

    It may overwrite its first argument.
    """
    return _divided("rows", function)


def by_columns(function: Function) -> Function:
    """Like `by_rows`, for one that treats columns apart, as sparse products do."""
    return _divided("columns", function)


def summed_over_rows(function: Function) -> Function:
    """Mark a function whose small result is a sum over the rows of its tables."""
    return _divided("sum", function)


def on_graph(function: Function) -> Function:
    """Mark a function of the graph whose result, such as a matrix, stays on workers."""
    return _divided("graph", function)
