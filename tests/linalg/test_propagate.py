import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from skgraphembed.linalg.propagate import propagate, step_matrix

RNG = np.random.default_rng(0)
WEIGHTS = RNG.random((30, 30)) * (RNG.random((30, 30)) < 0.4)
TABLE = RNG.standard_normal((30, 4)).astype(np.float32)


@pytest.mark.parametrize("stay", [0, 0.3, np.linspace(0, 1, 30)])
def test_step_matrix_follows_its_formula(stay):
    degrees, own = WEIGHTS.sum(axis=1), np.full(30, stay)
    for norm, moves in [
        ("mean", WEIGHTS / degrees[:, None]),
        ("symmetric", WEIGHTS / np.sqrt(np.outer(degrees, degrees))),
    ]:
        step = step_matrix(sparse.csr_array(WEIGHTS), stay, norm)
        assert step.dtype == np.float32
        expected = np.diag(own) + (1 - own[:, None]) * moves
        assert_allclose(step.toarray(), expected, atol=1e-6)


@pytest.mark.parametrize("n_steps", [0, 1, 4])
@pytest.mark.parametrize("restart", [0, 0.2])
@pytest.mark.parametrize("n_fixed", [0, 10, 30])
@pytest.mark.parametrize("table", [TABLE, TABLE[:, 0]], ids=["table", "vector"])
def test_propagate_follows_its_formula(n_steps, restart, n_fixed, table):
    step, fixed = step_matrix(sparse.csr_array(WEIGHTS)), np.arange(30) < n_fixed
    expected = table
    for _ in range(n_steps):
        expected = step @ expected + restart * table
        expected[fixed] = table[fixed]
    given = table.copy()
    result = propagate(step, given, n_steps, restart, fixed)
    assert_array_equal(given, table)
    assert_allclose(result, expected, atol=1e-5)
    assert_array_equal(propagate(step, given, n_steps, restart, fixed, True), result)
