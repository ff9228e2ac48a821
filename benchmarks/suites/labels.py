"""Classify the nodes of every labelled graph, with no tuning and no validation set."""

import warnings
from collections import defaultdict

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize

import skgraphembed
from skgraphembed import NodeClassifier, top_k_f1_score

from ..labelled import load

#: How many random splits each graph gets: more where they are cheap and noisy.
GRAPHS = {
    "dblp": 1,
    "facebook_pages": 2,
    "blogcatalog": 2,
    "tolokers": 2,
    "amazon_photo": 2,
    "minesweeper": 2,
    "freebase": 2,
    "dblp_typed": 2,
    "acm": 2,
    "acm_words": 2,
    "wikipedia": 3,
    "ppi": 3,
    "cora": 3,
    "cora_planetoid": 3,
    "citeseer_planetoid": 3,
    "chameleon_filtered": 5,
    "email_eu": 5,
    "usa": 10,
    "brazil": 20,
    "football": 20,
}
#: The graphs that come with splits, for which others publish figures.
PUBLISHED = [
    "cora_planetoid",
    "citeseer_planetoid",
    "chameleon_filtered",
    "tolokers",
    "minesweeper",
    "dblp_typed",
    "freebase",
    "acm",
    "acm_words",
]
OURS, SPREADING = "`NodeClassifier`", "Label spreading"
BOOSTING, EMBEDDER = "Boosting on neighbours' mean attributes", "The best embedder"
MAX_SCORED = 10_000


def random_splits(y, share, n_splits):
    labelled = np.flatnonzero(y.reshape(len(y), -1)[:, 0] >= 0)  # Citeseer has some -1
    # Low seeds would repeat the shuffles by which minesweeper was made.
    for seed in range(100, 100 + n_splits):
        order = np.random.default_rng(seed).permutation(labelled)
        train, test = np.split(order, [round(share * len(order))])
        yield train, test[:MAX_SCORED]


def score(y, chances, classes):
    """Return in % the accuracy, AUC for two classes, or Micro-F1 for several labels."""
    if y.ndim == 2:
        return 100 * top_k_f1_score(y, chances, average="micro")
    if len(np.unique(y)) == 2:
        return 100 * roc_auc_score(y, chances[:, 1] - chances[:, 0])
    return 100 * np.mean(classes[chances.argmax(axis=1)] == y)


def _label_spreading(graph, train, y):
    edges = graph.to_undirected().adjacency
    half = sparse.diags_array(np.maximum(edges.sum(axis=1), 1e-12) ** -0.5)
    labels = y if y.ndim == 2 else y[:, None] == np.unique(y)
    known = np.zeros((len(graph), labels.shape[1]), np.float32)
    known[train] = labels
    step, spread = (half @ edges @ half).astype(np.float32), known
    for _ in range(20):
        spread = 0.9 * (step @ spread) + 0.1 * known
    return spread


def _mean_attributes(graph):
    """Return the attributes, or 32 axes of words, and their means at two steps."""
    [block] = graph.attributes
    values = block.values
    if values.shape[1] > 64:
        values = TruncatedSVD(32, random_state=0).fit_transform(values)
    own = np.zeros((len(graph), values.shape[1]))
    own[block.rows] = values
    step = normalize(graph.to_undirected().adjacency, "l1")
    return np.hstack([own, step @ own, step @ (step @ own)])


def _baseline_tables(graph):
    """Return the features of each baseline, with the classifier for them."""
    names = ["Node2Vec", "ProNE", "RoleEmbedding"]
    names += ["AttributeEmbedding"] * bool(graph.attributes)
    names += ["Metapath2Vec"] * (len(graph.relations) > 1)
    linear = LogisticRegression(max_iter=200)
    tables = {
        n: (getattr(skgraphembed, n)().fit_transform(graph), linear) for n in names
    }
    if graph.attributes:
        trees = HistGradientBoostingClassifier(early_stopping=False, max_bins=63)
        tables[BOOSTING] = _mean_attributes(graph), trees
    return tables


def compare(name, data, shares):
    """Return for each share of labelled nodes the mean score of each method.

    A share of None stands for the graph's own splits.
    """
    warnings.simplefilter("ignore")  # rare labels miss some splits
    graph, rows, y, given = load(name, data)
    tables, results = _baseline_tables(graph), {}
    for share in shares:
        splits = random_splits(y, share, GRAPHS[name]) if share else given
        scores = defaultdict(list)
        for train, test in splits:
            known, asked = rows[train], rows[test]
            model = NodeClassifier(graph=graph).fit(graph.nodes[known], y[train])
            chances = {
                OURS: model.predict_proba(graph.nodes[asked]),
                SPREADING: _label_spreading(graph, known, y[train])[asked],
            }
            for method, (table, other) in tables.items():
                other = OneVsRestClassifier(other) if y.ndim == 2 else other
                other.fit(table[known], y[train])
                chances[method] = other.predict_proba(table[asked])
            for method, each in chances.items():
                scores[method].append(score(y[test], each, model.classes_))
        results[share] = _cells({k: np.mean(v) for k, v in scores.items()})
    return results


def _cells(means):
    cells = {
        k: f"{means.pop(k):.1f}" for k in (OURS, SPREADING, BOOSTING) if k in means
    }
    return cells | {EMBEDDER: f"{max(means.values()):.1f}"}


def _halves_and_twentieths(name, results):
    half, twentieth = results[0.5], results[0.05]
    return {"Graph": name} | {key: f"{half[key]} / {twentieth[key]}" for key in half}


def run(data):
    shares = {name: [0.5, 0.05] + [None] * (name in PUBLISHED) for name in GRAPHS}
    jobs = (delayed(compare)(name, data, shares[name]) for name in GRAPHS)
    results = dict(zip(GRAPHS, Parallel(2)(jobs), strict=True))
    yield "labels", [_halves_and_twentieths(name, results[name]) for name in GRAPHS]
    rows = [{"Graph": name} | results[name][None] for name in PUBLISHED]
    yield "labels-published", rows
