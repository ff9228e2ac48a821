"""Contenders that suggest links, for contenders.py to run.

Each job returns the rows of 20 targets for every source. With `n_users`, the sources
are the first so many nodes and the targets the others. Without, both are all nodes.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

K, THREADS, BLOCK = 20, 2, 128


def link_recommender(adjacency, n_users=0):
    from skgraphembed import LinkRecommender

    sources, model = (
        np.arange(n_users or adjacency.shape[0]),
        LinkRecommender(n_jobs=THREADS),
    )
    return lambda: padded(model.fit(adjacency).top_k(sources, K))


def padded(lists):
    return np.array([each + [-1] * (K - len(each)) for each in lists])


def _interactions(adjacency, n_users):
    matrix = adjacency[:n_users, n_users:] if n_users else adjacency
    return sparse.csr_array(matrix, dtype=np.float32)


def _scaled(matrix, row_power, column_power):
    rows, columns = (np.maximum(matrix.sum(axis=axis), 1) for axis in (1, 0))
    return (matrix * rows[:, None] ** row_power * columns**column_power).tocsr()


def _rule(make_scorer):
    """Make a contender of a function that returns a scorer for blocks of rows."""

    def contender(adjacency, n_users=0):
        from threadpoolctl import threadpool_limits

        matrix = _interactions(adjacency, n_users)

        def best(scores_of, start):
            rows = matrix[start : start + BLOCK]
            costs = np.negative(scores_of(rows), order="C")
            costs[rows.nonzero()] = np.inf
            if not n_users:
                np.fill_diagonal(costs[:, start:], np.inf)
            return np.argpartition(costs, K)[:, :K] + n_users

        def job():
            scores_of = make_scorer(matrix, bool(n_users))
            starts = range(0, matrix.shape[0], BLOCK)
            with threadpool_limits(1), ThreadPoolExecutor(THREADS) as pool:
                return np.vstack([*pool.map(lambda at: best(scores_of, at), starts)])

        return job

    return contender


def _three_steps(back, forth):
    """Return rows ↦ rows @ back.T @ forth, without the matrix of items by items."""
    back, forth = back.T.tocsr(), forth.T.tocsr()
    return lambda rows: (forth @ (rows @ back).T.toarray(order="C")).T


@_rule
def popularity(matrix, two_sided):
    counts = matrix.sum(axis=0)
    return lambda rows: np.tile(counts, (rows.shape[0], 1))


@_rule
def resource_allocation(matrix, two_sided):
    step = _scaled(matrix, -1, 0)
    if two_sided:
        return _three_steps(_scaled(matrix, 0, -1), step)
    return lambda rows: (rows @ step).toarray()


@_rule
def item_cosine(matrix, two_sided):
    unit = _scaled(matrix, 0, -0.5)
    return _three_steps(unit, unit)


@_rule
def gf_cf(matrix, two_sided):
    from sklearn.utils.extmath import randomized_svd

    normal = _scaled(matrix, -0.5, -0.5)
    axes = randomized_svd(normal, 256, n_iter=4, random_state=0)[2]
    roots = np.sqrt(np.maximum(matrix.sum(axis=0), 1))
    down, up = np.ascontiguousarray((axes / roots).T), 0.3 * axes * roots
    paths = _three_steps(normal, normal)
    return lambda rows: paths(rows) + rows @ down @ up


def implicit(adjacency, n_users=0):
    from implicit.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")  # as it asks
    matrix = sparse.csr_matrix(_interactions(adjacency, n_users))
    known = matrix if n_users else matrix + sparse.eye(matrix.shape[0], format="csr")
    model = AlternatingLeastSquares(
        128, regularization=100, alpha=50, num_threads=THREADS, random_state=0
    )

    def job():
        model.fit(matrix, show_progress=False)
        return model.recommend(np.arange(matrix.shape[0]), known, K)[0] + n_users

    return job
