import numpy as np
import pytest
from scipy import sparse

from skgraphembed.linalg.csr import leading, row_maxima, without_loops
from skgraphembed.linalg.top_k import sparse_top_k


@pytest.fixture
def dense():
    """Rows that run from empty to full."""
    rng = np.random.default_rng(0)
    return rng.random((70, 70)) * (
        rng.random((70, 70)) < np.linspace(0, 1, 70)[:, None]
    )


@pytest.mark.parametrize("k", [1, 5, 32, 100])
def test_largest_keeps_the_top_of_each_row(dense, k):
    ranks = np.argsort(np.argsort(-dense, axis=1), axis=1)
    assert (
        sparse_top_k(sparse.csr_array(dense), k).toarray() == dense * (ranks < k)
    ).all()


def test_row_maxima(dense):
    assert (row_maxima(sparse.csr_array(dense)) == dense.max(axis=1)).all()


def test_loops_are_removed_and_not_left_as_stored_zeros(dense):
    links = without_loops(sparse.csr_array(dense))
    np.fill_diagonal(dense, 0)
    assert (links.toarray() == dense).all() and links.nnz == np.count_nonzero(dense)


@pytest.mark.parametrize("k", [1, 3, 50])
def test_the_leading_entries_of_sorted_rows_are_the_largest(k):
    matrix = sparse.random_array((30, 40), density=0.1, format="csr", rng=0)
    best = leading(sparse_top_k(matrix, 40, sort=True), k)
    assert np.array_equal(best.toarray(), sparse_top_k(matrix, k).toarray())
    assert all((np.diff(row) <= 0).all() for row in np.split(best.data, best.indptr))
