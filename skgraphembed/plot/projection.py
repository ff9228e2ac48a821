"""From many columns to the two of a figure."""

import numpy as np
from sklearn import config_context
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from ..linalg.dense import widened

#: t-SNE lays out at most so many nodes, which bounds its time.
_LANDMARKS = 3_000
_NEIGHBORS = 10


@config_context(transform_output="default")  # arrays, whatever the user has set
def project(table: np.ndarray, projection: str) -> tuple[np.ndarray, str]:
    """Return a point for each row, and a caption that says how it was made."""
    n_nodes, width = table.shape
    if width <= 2 or not np.ptp(table, axis=0).any():
        return widened(table, 2), "not projected"
    if projection == "pca" or n_nodes < (100 if projection == "auto" else 4):
        pca = PCA(2, random_state=0)
        points = pca.fit_transform(table)
        share = pca.explained_variance_ratio_.sum()
        return points, f"PCA of {width} dimensions, {share:.0%} of the variance"
    caption = f"t-SNE of {width} dimensions"
    if n_nodes <= _LANDMARKS:
        return _tsne(table), caption
    chosen = np.random.default_rng(0).choice(n_nodes, _LANDMARKS, replace=False)
    laid_out = _tsne(table[chosen])
    search = NearestNeighbors(n_neighbors=_NEIGHBORS).fit(table[chosen])
    points = np.empty((n_nodes, 2))
    for rows in gen_batches(n_nodes, 20_000):
        distances, nearest = search.kneighbors(table[rows])
        points[rows] = _among(laid_out[nearest], distances)
    points[chosen] = laid_out
    return points, f"{caption}, fitted on {_LANDMARKS:,} of {n_nodes:,} nodes"


def _tsne(table: np.ndarray) -> np.ndarray:
    perplexity = min(30, (len(table) - 1) / 3)
    return TSNE(perplexity=perplexity, random_state=0).fit_transform(table)


def _among(neighbors: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Return a point among each row's neighbours, which come nearest first."""
    # A mean of all would fall between clusters: keep the half around the nearest.
    apart = np.linalg.norm(neighbors - neighbors[:, :1], axis=2)
    near = apart <= np.median(apart, axis=1, keepdims=True)
    weights = near * ((distances[:, :1] + 1e-12) / (distances + 1e-12)) ** 2
    return np.einsum(
        "ij,ijk->ik", weights / weights.sum(axis=1, keepdims=True), neighbors
    )
