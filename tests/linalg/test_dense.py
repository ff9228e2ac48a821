import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from skgraphembed._utils.threads import running
from skgraphembed.linalg import dense as linalg
from skgraphembed.linalg.dense import RowBlocks, centred_directions, times
from skgraphembed.linalg.randomized import randomized_svd


def table_of(n_rows, width):
    return np.random.default_rng(0).standard_normal((n_rows, width), np.float32)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.fixture(scope="module")
def matrix():
    """Empty rows at both ends, and a hub that is linked to every column."""
    scattered = sparse.random_array((30_000, 70_000), density=5e-5, rng=0)
    empty = sparse.csr_array((20_000, 70_000))
    parts = [empty, scattered, sparse.csr_array(np.ones((1, 70_000))), empty]
    return sparse.vstack(parts, format="csr", dtype=np.float32)


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("width", [3, 64], ids=["in the cache", "gathered"])
def test_a_product_is_scipys_to_the_last_bit(matrix, width, n_jobs):
    table = table_of(matrix.shape[1], width)
    assert (table.nbytes > linalg._CACHE_BYTES) == (width == 64)
    with running(n_jobs):
        assert np.array_equal(RowBlocks(matrix) @ table, matrix @ table)


@pytest.mark.parametrize("shape", [(0, 4), (4, 0), (4, 4)])
def test_a_matrix_without_entries_gives_zeros(shape):
    product = RowBlocks(sparse.csr_array(shape)) @ np.ones(shape[1])
    assert np.array_equal(product, np.zeros(shape[0]))


def test_a_product_with_a_hub_does_not_copy_the_table(matrix):
    table, out = table_of(70_000, 64), table_of(matrix.shape[0], 64)
    assert peak_bytes(lambda: RowBlocks(matrix).dot(table, out=out)) < table.nbytes / 2


def test_blocks_do_not_copy_the_matrix():
    matrix, vector = sparse.csr_array(table_of(2000, 500)), np.ones(500, np.float32)
    assert peak_bytes(lambda: RowBlocks(matrix) @ vector) < matrix.data.nbytes / 10


def test_results_in_place_equal_those_in_a_new_table():
    table, small = table_of(5000, 8) + 1, table_of(8, 8)
    expected = centred_directions(times(table, small))
    assert times(table, small, overwrite=True) is table
    assert np.array_equal(centred_directions(table, out=table), expected)


def test_the_randomized_svd_drops_directions_that_the_matrix_lacks():
    dense = table_of(600, 3) @ table_of(700, 3).T
    rng = np.random.default_rng(0)
    left, values, right = randomized_svd(sparse.csr_array(dense), 16, 3, rng)
    assert len(values) == 3
    assert np.allclose(left * values @ right.T, dense, atol=1e-3)
