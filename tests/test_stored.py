"""Models pickled by earlier releases open, and give the answers that they gave.

After raising FORMAT_VERSION, add a file with ``python -m tests.test_stored``.
"""

import gzip
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import skgraphembed as sk
from skgraphembed.storage.format import FORMAT_VERSION
from tests.helpers import ESTIMATORS, NODE_EMBEDDERS

FOLDER = Path(__file__).parent / "stored"
CURRENT = FOLDER / f"format-{FORMAT_VERSION}.pickle.gz"


def answers(model, X):
    found = [model.transform(X)]
    if hasattr(model, "decode"):
        found += [model.decode([(0, 1), (1, 7)]), model.top_k([0], k=9, candidates=[7])]
        found.append(model.extend(sk.Graph.from_edges([("new", 0)])).transform(["new"]))
    return found


def store():
    graph = sk.Graph.from_networkx(nx.barbell_graph(4, 0))
    graphs = [graph, sk.Graph.from_networkx(nx.cycle_graph(5))]
    cases = [(method(graph=graph, n_components=2), [3, 6]) for method in NODE_EMBEDDERS]
    cases += [
        (sk.DeepWalk(graph=graph, n_components=2, negative=0), [3, 6]),
        (sk.PrecomputedEmbedding(vectors={"a": [1, 2]}), ["a"]),
        (sk.LinkFeatures(sk.ProNE(graph=graph, n_components=2)), [(0, 7)]),
        (sk.EdgeFeatures(sk.ProNE(n_components=2)), [(0, 1), (1, 2)]),
        (sk.PooledEmbedding(n_components=2), graphs),
        (sk.VirtualNodeEmbedding(n_components=2), graphs),
        (sk.VirtualNodeEmbedding(graph=graph, n_components=2), [{0, 1}]),
        (sk.AnonymousWalkDistribution(walk_length=4), graphs),
        (sk.AnonymousWalkEmbedding(n_components=2, walk_length=4), graphs),
    ]
    stored = [(pickle.dumps(model.fit(X)), X, answers(model, X)) for model, X in cases]
    with CURRENT.open("xb") as file:
        file.write(gzip.compress(pickle.dumps(stored)))


def load(path):
    cases = pickle.loads(gzip.decompress(path.read_bytes()))
    return [(pickle.loads(model), X, expected) for model, X, expected in cases]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.gz")), ids=lambda p: p.name)
def test_stored_models_give_the_same_answers(path):
    for model, X, expected in load(path):
        for found, wanted in zip(answers(model, X), expected, strict=True):
            assert np.allclose(found, wanted, atol=1e-3), model


def test_every_estimator_is_stored_in_the_current_format():
    assert {type(model) for model, _, _ in load(CURRENT)} == set(ESTIMATORS)


if __name__ == "__main__":
    store()
