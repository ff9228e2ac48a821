"""The default Node2Vec beside its start alone, and beside the paper's recipe."""

import numpy as np

from skgraphembed import Node2Vec, clear_cache, make_link_dataset, recall_at_k

from ..graphs import BIASES, load
from ..protocols import at_its_best, fresh_pairs, link_auc, node_f1, skipgram_loss
from ..report import f1_pair, seconds
from ..runner import timed

CLOSE, FAR = (0.25, 4), (4, 0.25)
RECIPES = {
    "start alone": {"learning_rate": 1e-12},
    "default": {},
    "paper": {"init": "random", "normalize": False},
}


def _fit(adjacency, recipe, p=1, q=1):
    return Node2Vec(p=p, q=q, n_jobs=2, **RECIPES[recipe]).fit(adjacency)


def _compare(graph, data):
    """Yield a row for each recipe. Each fit is made once and serves every column."""
    adjacency, labels = load(graph, data)
    biases = [tuple(BIASES[graph].values()), CLOSE, FAR]
    samples = [fresh_pairs(adjacency, *bias) for bias in biases]
    fits, losses = {}, {}
    for recipe in RECIPES:
        fits[recipe] = [timed(_fit, adjacency, recipe, *bias) for bias in biases]
        losses[recipe] = np.array(
            [[skipgram_loss(fit, *s) for s in samples] for fit, _ in fits[recipe]]
        )
    for recipe, table in losses.items():
        fit, elapsed = fits[recipe][0]
        row = {"Graph": graph, "Recipe": recipe, "Loss": f"{table[0, 0]:.3f}"}
        excess = table.diagonal() / losses["paper"].diagonal() - 1
        row["Worst excess"] = "" if recipe == "paper" else f"{excess.max():+.0%}"
        row["Effect"] = f"{table[1, 2] + table[2, 1] - table[1, 1] - table[2, 2]:.3f}"
        row["F1"] = _f1(recipe, fit.embedding_, labels)
        if recipe == "paper":
            row["Seconds"] = seconds(elapsed)
        yield row
    clear_cache()


def _f1(recipe, vectors, labels):
    """The paper's recipe is scored as a peer is."""
    if recipe == "paper":
        return f1_pair(at_its_best(node_f1, vectors, labels))
    return f1_pair(node_f1(vectors, labels))


def _gain(data):
    for graph in ("ego_facebook", "astroph", "dblp"):
        train, pairs, y = make_link_dataset(load(graph, data)[0], test_size=0.2)
        fits = [_fit(train, recipe) for recipe in ("start alone", "default")]
        recalls = (f"{recall_at_k(fit, pairs, y):.3f}" for fit in fits)
        aucs = (f"{link_auc(fit.embedding_, pairs, y):.4f}" for fit in fits)
        yield {
            "Graph": graph,
            "Recall@20": " → ".join(recalls),
            "AUC": " → ".join(aucs),
        }


def run(data):
    yield "training", list(_gain(data))
    graphs = ("cora", "ppi", "blogcatalog", "facebook_pages")
    yield "fidelity", [row for graph in graphs for row in _compare(graph, data)]
