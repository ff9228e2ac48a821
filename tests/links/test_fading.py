import numpy as np
from numpy.testing import assert_allclose

from skgraphembed.links.fading import fade, fading_counts, running_sums


def test_a_count_halves_with_each_half_life():
    counts = fading_counts(np.array([0, 2, 0]), np.array([0, 3, 6]), 3, 4)
    assert_allclose(counts, [1.25, 0, 0.5, 0])


def test_running_sums_equal_the_definition_over_thousands_of_half_lives():
    rng = np.random.default_rng(0)
    times, values = np.cumsum(rng.exponential(10, 400)), rng.normal(size=(400, 2))
    ages = times[:, None] - times
    weights = np.tril(fade(abs(ages), 1.5))
    kept = fade(np.diff(times, prepend=0), 1.5)
    kept[300], weights[300:, :300] = 0, 0
    assert_allclose(running_sums(values, kept), weights @ values)
