import numpy as np
from numpy.testing import assert_allclose

from skgraphembed.links.fading import fading_totals, running_totals

HALF_LIVES = np.array([1.5, 100, np.inf])


def test_a_count_halves_with_each_half_life_and_can_be_fed_in_again():
    keys, times, ones = np.array([7, 2, 7]), np.array([6.0, 3, 0]), np.ones((3, 1))
    keys, times, totals = fading_totals(keys, times, ones, [3, np.inf])
    assert (keys.tolist(), times.tolist()) == ([2, 7], [3, 6])
    assert_allclose(totals, [[1, 1], [1.25, 2]])
    again = np.r_[keys, 7], np.r_[times, 9], np.r_[totals, [[1, 1]]]
    assert_allclose(fading_totals(*again, [3, np.inf])[2], [[1, 1], [1.625, 3]])


def test_running_totals_equal_the_definition_over_thousands_of_half_lives():
    rng = np.random.default_rng(0)
    times = np.cumsum(rng.exponential(30, (2, 200)), axis=1).ravel()
    keys, values = np.arange(400) // 200, rng.normal(size=(400, 1))
    counted = np.tril(keys[:, None] == keys)
    ages = abs(times[:, None] - times)
    expected = np.hstack([counted * 0.5 ** (ages / h) @ values for h in HALF_LIVES])
    found = running_totals(np.arange(400) % 200 == 0, times, values, HALF_LIVES)
    assert_allclose(found, expected)
