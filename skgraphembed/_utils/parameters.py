"""Rules for parameters, which are spelled and checked alike everywhere."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import joblib
import numpy as np


@dataclass(frozen=True)
class Rule:
    """What a parameter may be. ``a | b`` accepts what either rule accepts."""

    description: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.description} or {other.description}",
            lambda value: self.accepts(value) or other.accepts(value),
        )


class ParameterError(ValueError, TypeError):
    """A parameter of the wrong type or value."""


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def integer(low: int, high: float = np.inf) -> Rule:
    """An integer from `low` to `high`, both included."""
    bounds = f"of at least {low}" if high == np.inf else f"from {low} to {high:,}"
    return Rule(f"an integer {bounds}", lambda v: _is(v, Integral) and low <= v <= high)


def number(low: float, high: float) -> Rule:
    """A number from `low` to `high`, both included."""
    return Rule(
        f"a number from {low:g} to {high:g}",
        lambda v: _is(v, Real) and low <= v <= high,
    )


def between(low: float, high: float = np.inf) -> Rule:
    """A number strictly between `low` and `high`."""
    bounds = f"above {low:g}" + (f" and below {high:g}" if high < np.inf else "")
    return Rule(f"a finite number {bounds}", lambda v: _is(v, Real) and low < v < high)


def one_of(*options: str | int) -> Rule:
    """One of the listed strings or integers."""
    return Rule(
        "one of " + ", ".join(map(repr, options)),
        lambda v: (isinstance(v, str) or _is(v, Integral)) and v in options,
    )


def instance(description: str, *kinds: type) -> Rule:
    """An instance of one of `kinds`."""
    return Rule(description, lambda value: isinstance(value, kinds))


NONE = instance("None", type(None))
BOOLEAN = instance("True or False", bool, np.bool_)

SHARED_RULES = {
    "n_components": integer(1, 10_000),
    "normalize": BOOLEAN,
    "handle_unknown": one_of("error", "zeros"),
    "n_walks": integer(1, 1_000_000) | NONE,
    "walk_length": integer(2, 10_000) | NONE,  # gensim drops what lies beyond
    "window": integer(1, 10_000),
    "negative": integer(1, 1_000),
    "ns_exponent": number(-2, 2),
    "learning_rate": between(0, 1) | NONE,
    "p": number(1e-100, 1e100),
    "q": number(1e-100, 1e100),
    "init": one_of("spectral", "random"),
    "n_jobs": Rule("a non-zero integer", lambda v: _is(v, Integral) and v != 0) | NONE,
    "random_state": integer(0)
    | instance("a NumPy generator", np.random.RandomState, np.random.Generator)
    | NONE,
    "memory": instance("a folder, a joblib.Memory", str, os.PathLike, joblib.Memory)
    | NONE,
    "verbose": BOOLEAN | integer(0),
}


def check_parameters(
    values: Mapping[str, Any], own_rules: Mapping[str, Rule] | None = None
) -> None:
    """Raise for the first value that breaks its own rule, or else the shared one."""
    rules = {**SHARED_RULES, **(own_rules or {})}
    for name, value in values.items():
        if name in rules and not rules[name].accepts(value):
            raise ParameterError(
                f"{name} must be {rules[name].description}, got {value!r}."
            )


def as_seed(random_state: Any) -> int:
    """Return an integer seed: the one given, or a draw from the generator."""
    if isinstance(random_state, Integral):
        return int(random_state)
    # Like scikit-learn, None follows np.random.seed.
    source = np.random if random_state is None else random_state
    return int.from_bytes(source.bytes(4))
