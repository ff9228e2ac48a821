"""Classify the nodes of typed graphs from 20 labels for each class."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import skgraphembed
from skgraphembed import Graph, clear_cache

from ..report import seconds
from ..runner import timed

#: For each graph: the labelled type, the type in each file's first column, and the type
#: in the second.
GRAPHS = {
    "acm": ("paper", "paper", {"pa": "author", "ps": "subject"}),
    "freebase": ("film", "film", {"ma": "actor", "md": "director", "mw": "writer"}),
    "dblp_typed": ("author", "paper", {"pa": "author", "pc": "venue", "pt": "term"}),
}
N_SEEDS = 3


def load(name, data, words=False):
    """Return the graph, the labelled ids, their classes, and the train and test rows.

    With `words`, acm's papers have attributes.
    """
    folder, (labelled, first, files) = data / name, GRAPHS[name]
    graph = Graph.join(
        [
            Graph.from_edges(
                np.loadtxt(folder / f"{file}.txt", int), types=(first, kind)
            )
            for file, kind in files.items()
        ]
    )
    y = np.load(folder / "labels.npy").astype(int)
    ids = np.fromiter(((labelled, i) for i in range(len(y))), object)
    if words:
        matrix = sparse.load_npz(folder / "p_feat.npz")
        graph = graph.with_attributes(matrix, ids=np.arange(len(y)), node_type=labelled)
    train, test = (np.load(folder / f"{part}_20.npy") for part in ("train", "test"))
    return graph, ids, y, train, test


def _predict(method, graph, ids, y, train, test, seed):
    model = getattr(skgraphembed, method)(graph=graph, n_jobs=2, random_state=seed)
    if method == "NodeClassifier":
        return model.fit(ids[train], y[train]).predict(ids[test])
    vectors = model.fit_transform(ids)
    return LogisticRegression().fit(vectors[train], y[train]).predict(vectors[test])


def _spread_labels(graph, ids, y, train, test):
    """A sceptic's few lines: 20 steps of label spreading on the joined graph."""
    rows = graph.index.find(ids)
    scale = sparse.diags_array(graph.adjacency.sum(axis=1) ** -0.5)
    step, known = scale @ graph.adjacency @ scale, np.zeros((len(graph), y.max() + 1))
    known[rows[train], y[train]] = 1
    scores = known
    for _ in range(20):
        scores = 0.9 * (step @ scores) + 0.1 * known
    return scores[rows[test]].argmax(axis=1)


def _cell(method, graph, ids, y, train, test):
    runs = []
    for seed in range(N_SEEDS):
        clear_cache()
        if method is None:
            guess, elapsed = timed(_spread_labels, graph, ids, y, train, test)
        else:
            guess, elapsed = timed(_predict, method, graph, ids, y, train, test, seed)
        runs.append((100 * np.mean(guess == y[test]), elapsed))
    accuracies, times = np.transpose(runs)
    return f"{accuracies.mean():.1f} in {seconds(np.median(times))} s"


def run(data):
    methods = [None, "Node2Vec", "Metapath2Vec", "NodeClassifier"]
    rows = [{"Method": f"`{name}`" if name else "Label spreading"} for name in methods]
    for name in GRAPHS:
        task = load(name, data)
        for method, row in zip(methods, rows, strict=True):
            row[name] = _cell(method, *task)
    rows[-1]["acm with words"] = _cell("NodeClassifier", *load("acm", data, words=True))
    yield "typed", rows
