"""Tell how busy an airport is from its position among the routes."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

from skgraphembed import Node2Vec, RoleEmbedding

from ..labelled import AIRPORTS, airports

CLASSIFIER = LogisticRegression(max_iter=1000)


def _log_degree(graph):
    return np.log1p(graph.adjacency.sum(axis=1))[:, None]


#: Each is fitted on a graph, and returns what encodes a graph.
METHODS = {
    "`RoleEmbedding`": lambda graph: RoleEmbedding().fit(graph).transform,
    "Log degree": lambda graph: _log_degree,
    "`Node2Vec`": lambda graph: Node2Vec().fit(graph).transform,
}


def run(data):
    loaded = {
        title: airports(data / "airports", name) for name, title in AIRPORTS.items()
    }
    splits = StratifiedShuffleSplit(20, train_size=0.7, random_state=0)
    rows = []
    for name, method in METHODS.items():
        within, across = {}, {}
        for title, (graph, y) in loaded.items():
            encode = method(graph)
            vectors = encode(graph)
            within[title] = cross_val_score(CLASSIFIER, vectors, y, cv=splits).mean()
            if name != "`Node2Vec`":  # a table has nothing for another graph
                [other] = loaded.keys() - {title}
                new, truth = loaded[other]
                score = CLASSIFIER.fit(vectors, y).score(encode(new), truth)
                across[f"From {title} to {other}"] = score
        scores = (within | across).items()
        rows.append({"Method": name} | {k: f"{100 * v:.1f}" for k, v in scores})
    yield "roles", rows
