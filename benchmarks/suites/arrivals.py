"""A tenth of the nodes arrive late: `extend` and `align_to` against a refit."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from skgraphembed import Graph, Node2Vec, clear_cache

from ..graphs import load
from ..runner import timed

COLUMNS = {
    "New nodes, refit": ".1%",
    "New nodes, `extend`": ".1%",
    "Time of `extend`, against the refit": ".0%",
    "Old classifier, old fit": ".1%",
    "Old classifier, aligned refit": ".1%",
}


def _trial(graph, y, seed):
    order = np.random.default_rng(seed).permutation(len(y))
    new, old = np.split(order, [len(y) // 10])
    train, test = np.array_split(old, 2)

    def accuracy(trained_on, applied_to, nodes):
        model = LogisticRegression().fit(trained_on.transform(train), y[train])
        return model.score(applied_to.transform(nodes), y[nodes])

    first = Node2Vec(n_jobs=2).fit(graph.take(old))
    clear_cache()
    refit, refitting = timed(Node2Vec(n_jobs=2, random_state=1).fit, graph)
    _, extending = timed(first.extend, graph)
    on_new = [accuracy(refit, refit, new), accuracy(first, first, new)]
    refit.align_to(Node2Vec(n_jobs=2).fit(graph.take(old)))
    on_old = [accuracy(first, first, test), accuracy(first, refit, test)]
    return [*on_new, extending / refitting, *on_old]


def run(data):
    rows = []
    for name in ("cora", "facebook_pages"):
        adjacency, labels = load(name, data)
        trials = [_trial(Graph(adjacency), labels.argmax(axis=1), s) for s in range(3)]
        means = zip(COLUMNS.items(), np.mean(trials, axis=0), strict=True)
        rows.append({"Graph": name} | {c: format(v, form) for (c, form), v in means})
    yield "arrivals", rows
