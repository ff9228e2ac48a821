"""How vectors are scored."""

import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize

from skgraphembed import random_walks, top_k_f1_score


def _split_f1(vectors, labels, seed):
    train, test = np.array_split(
        np.random.default_rng(seed).permutation(len(labels)), 2
    )
    with warnings.catch_warnings(action="ignore"):  # rare labels miss some splits
        model = OneVsRestClassifier(LogisticRegression(max_iter=300))
        scores = model.fit(vectors[train], labels[train]).predict_proba(vectors[test])
    return [top_k_f1_score(labels[test], scores, average=a) for a in ("micro", "macro")]


def node_f1(vectors, labels):
    """Return Micro- and Macro-F1 in %, the mean of three half-and-half splits."""
    splits = Parallel(2)(delayed(_split_f1)(vectors, labels, seed) for seed in range(3))
    return 100 * np.mean(splits, axis=0)


def community_accuracy(vectors, adjacency, communities):
    """Return how well a logistic regression recovers planted communities."""
    linked = np.flatnonzero(np.diff(adjacency.indptr))
    train, test = np.array_split(
        np.random.default_rng(1).permutation(linked)[:20_000], 2
    )
    model = LogisticRegression(max_iter=300).fit(vectors[train], communities[train])
    return model.score(vectors[test], communities[test])


def link_auc(vectors, pairs, y):
    """Train on the Hadamard features of half the pairs; return the AUC on the rest."""
    features, half = vectors[pairs[:, 0]] * vectors[pairs[:, 1]], len(y) // 2
    model = LogisticRegression(max_iter=1000).fit(features[:half], y[:half])
    return roc_auc_score(y[half:], model.decision_function(features[half:]))


def at_its_best(score, vectors, *truth):
    """Give a peer the better of its raw and its unit rows, figure by figure."""
    raw = score(vectors, *truth)
    unit = normalize(vectors)
    return raw if np.allclose(unit, vectors) else np.maximum(raw, score(unit, *truth))


def fresh_pairs(adjacency, p, q, size=1_000_000):
    """Return centres, contexts as gensim draws them at window 10, and noise nodes."""
    rng, n_nodes = np.random.default_rng(1), adjacency.shape[0]
    walks = random_walks(adjacency, p=p, q=q, random_state=1, n_jobs=2)
    walk, centre = rng.integers(walks.shape, size=(size, 2)).T
    gap, reach = rng.integers(1, 11, (2, size))
    other = centre + gap * rng.choice([-1, 1], size)
    kept = (gap <= reach) & (other >= 0) & (other < walks.shape[1])
    pairs = np.stack([walks[walk[kept], at[kept]] for at in (centre, other)])
    pairs = pairs[:, (pairs >= 0).all(axis=0)]
    odds = np.bincount(walks[walks >= 0], minlength=n_nodes) ** 0.75
    return *pairs, rng.choice(n_nodes, pairs.shape[1], p=odds / odds.sum())


def skipgram_loss(model, centres, contexts, noise):
    true, false = (
        model.decode(np.column_stack([centres, v])) for v in (contexts, noise)
    )
    return -np.log(true).mean() - 5 * np.log1p(-false).mean()
