"""A call that fails or is interrupted leaves a fitted model as it was."""

import inspect
import pickle
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import skgraphembed as sk
from tests.estimators.cases import LOCAL_ESTIMATORS, NEWCOMER, case, same

PACKAGE = str(Path(sk.__file__).parent)
LEARNING = [e for e in LOCAL_ESTIMATORS if e is not sk.AnonymousWalkDistribution]
EXTENSIBLE = [each for each in LOCAL_ESTIMATORS if hasattr(each, "extend")]


def run(call, interrupt_at=None):
    """Return how many of our functions `call` enters; Ctrl-C comes as it enters one."""
    count = 0

    def watch(frame, event, argument):
        nonlocal count
        code = frame.f_code
        # A generator may be resumed by the collector, which would swallow the error.
        resumable = code.co_flags & inspect.CO_GENERATOR
        if code.co_filename.startswith(PACKAGE) and not resumable:
            count += 1
            if count == interrupt_at:
                raise KeyboardInterrupt

    sk.clear_cache()
    sys.settrace(watch)
    try:
        call()
    finally:
        sys.settrace(None)
    return count


def check_interruptions(model, change, ask, shares):
    """Interrupt `change(model)` at these shares of its way, and at its last steps."""
    stored, before = pickle.dumps(model), ask(model)
    changed = pickle.loads(stored)
    n_steps, after = run(partial(change, changed)), ask(changed)
    assert not same(before, after)
    for step in {1 + int(share * n_steps) for share in shares} | {n_steps - 1, n_steps}:
        model = pickle.loads(stored)
        with suppress(KeyboardInterrupt):
            run(partial(change, model), interrupt_at=step)
        if not same(ask(model), after):  # Ctrl-C may also come when all is done
            assert same(ask(model), before), f"step {step} of {n_steps}"
            unchanged = model
    change(unchanged)
    assert same(ask(unchanged), after)


@pytest.mark.parametrize("estimator", LEARNING)
def test_an_interrupted_fit_changes_nothing(estimator):
    (model, data, ask, _), other = case(estimator), case(estimator, seed=1)

    def refit(model):
        model.set_params(**other.model.get_params(deep=False)).fit(*other.data)

    check_interruptions(model.fit(*data), refit, ask, [0, 0.5])


@pytest.mark.parametrize("estimator", EXTENSIBLE)
def test_an_interrupted_extend_changes_nothing(estimator):
    model, data, ask, later = case(estimator)
    shares = np.linspace(0, 0.9, 7)
    check_interruptions(model.fit(*data), lambda m: m.extend(later), ask, shares)


@pytest.mark.parametrize("estimator", LOCAL_ESTIMATORS)
def test_a_refused_call_changes_nothing(estimator):
    model, data, ask, later = case(estimator)
    before = ask(model.fit(*data))
    with pytest.raises((TypeError, ValueError)):
        model.fit([[None, None, None]], [0])
    if later is not None:
        with pytest.raises((TypeError, ValueError)):
            model.extend([(NEWCOMER, 0), (NEWCOMER, "1")])
    assert same(ask(model), before)
