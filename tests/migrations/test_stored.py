"""Models pickled by earlier releases open, and give the answers that they gave.

Run this file with a FORMAT number to add a file, made by the installed release.
"""

import gzip
import io
import pickle
import pickletools
import subprocess
import sys
from pathlib import Path

import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import skgraphembed as sk

FOLDER = Path(__file__).parent / "stored"
FILES = sorted(FOLDER.glob("format-*.gz"))
TABLES = "Node2Vec DeepWalk LINE ProNE NetMF LaplacianEigenmaps HOPE GraRep"
BARBELL = nx.barbell_graph(4, 0)
MATRIX = sparse.csr_array(nx.to_numpy_array(BARBELL))


def fitted_models():
    """Yield each model with an X to transform."""
    graph = sk.Graph.from_networkx(BARBELL)
    graphs = [graph, sk.Graph.from_networkx(nx.cycle_graph(5))]
    named = nx.relabel_nodes(BARBELL, "n{}".format)
    named.add_node("lone")
    for name in [*TABLES.split(), "GraphFactorization"]:
        method = getattr(sk, name)
        yield method(graph=graph, n_components=2).fit(), [3, 6]
        model = method(n_components=2).fit(sk.Graph.from_networkx(named))
        model.extend(sk.Graph.from_edges([("late", "n0"), ("x", "y")]))
        other = sk.ProNE(n_components=2).fit(named)
        yield model.align_to(other), ["n3", "late", "lone", "x"]
    yield sk.ProNE(n_components=2).fit(MATRIX[:7, :7]).extend(MATRIX), MATRIX
    yield sk.ProNE(n_components=2).fit(MATRIX[:7, :7]).extend(MATRIX), MATRIX[:7, :7]
    embedder = sk.ProNE(graph=graph, n_components=2)
    unfitted = [
        (sk.DeepWalk(graph=graph, n_components=2, negative=0), [3, 6]),
        (sk.HOPE(graph=graph, n_components=2, proximity=MATRIX.toarray()), [3, 6]),
        (sk.PrecomputedEmbedding(vectors={"a": [1, 2]}), ["a"]),
        (sk.LinkFeatures(embedder), [(0, 7)]),
        (sk.EdgeFeatures(sk.ProNE(n_components=2)), [(0, 1), (1, 2)]),
        (sk.PooledEmbedding(n_components=2), graphs),
        (sk.VirtualNodeEmbedding(n_components=2), graphs),
        (sk.VirtualNodeEmbedding(graph=graph, n_components=2), [{0, 1}]),
        (sk.AnonymousWalkDistribution(walk_length=4), graphs),
        (sk.AnonymousWalkEmbedding(n_components=2, walk_length=4), graphs),
        (make_pipeline(embedder, FunctionTransformer(np.negative)), [3, 6]),
    ]
    for model, X in unfitted:
        yield model.fit(X), X
    yield from models_with_types_and_attributes()
    yield from models_with_labels_times_and_relations()


def models_with_types_and_attributes():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.random(8), "town": list("aaaabbbb")})
    table["text"] = [f"one of the {town} town people" for town in table["town"]]
    people = sk.Graph(MATRIX).with_attributes(table)
    numbers = sk.Graph(MATRIX, labels=list("aabbaabb")).with_attributes(
        rng.random((8, 2))
    )
    shop = sk.Graph.from_edges([(1, 1), (1, 2), (2, 2), (3, 1)], types=("user", "item"))
    encoder = sk.AttributeEmbedding(n_components=8)
    for model, X in [
        (sk.AttributeEmbedding(graph=people, n_components=8), [3, 6]),
        (sk.RoleEmbedding(n_components=4), people),
        (sk.PrecomputedEmbedding(vectors=(shop.nodes, np.eye(5))), [("item", 2)]),
        (
            sk.LinkFeatures(sk.ProNE(graph=shop, n_components=2)),
            [(("user", 2), ("item", 1))],
        ),
        (sk.NeighborhoodOverlap(graph=people), [(0, 4)]),
        (sk.WeisfeilerLehman(), [numbers]),
        (sk.PooledEmbedding(n_components=4), [numbers]),
        (sk.PooledEmbedding(embedder=encoder), [numbers]),
    ]:
        yield model.fit(X), X
    villages = sk.Graph(nx.to_scipy_sparse_array(nx.ring_of_cliques(5, 24)))
    pairs = [(0, 20), (3, 50)]
    yield sk.LinkRecommender(sk.ProNE(n_components=2)).fit(villages), pairs


def models_with_labels_times_and_relations():
    rng = np.random.default_rng(0)
    users = rng.integers(60, size=1500)
    log = pd.DataFrame(
        {"user": users, "item": rng.integers(15, size=1500) * 2 + users % 2}
    )
    log = log.assign(day=np.arange(1500.0), action=rng.choice(["saw", "bought"], 1500))
    options = {"time": "day", "types": ("user", "item")}
    shop = sk.Graph.from_dataframe(log, relation="action", **options)
    ids = [("user", user) for user in range(20)]
    yield sk.Metapath2Vec(graph=shop, n_components=4).fit(), ids
    yield sk.NeighborLabels(graph=shop).fit(ids, np.arange(20) % 2), ids
    yield (
        sk.NodeClassifier(graph=sk.Graph(MATRIX)).fit([0, 1, 6, 7], list("aabb")),
        [2, 5],
    )
    yield sk.EdgeHistory(**options).fit(log), log[-3:].to_dict("list")
    recommender = sk.LinkRecommender(sk.ProNE(n_components=2), **options)
    yield recommender.fit(log), [(("user", 0), ("item", 1))]


def answers(model, X):
    if isinstance(X, dict):  # a frame's own pickle would depend on pandas' version
        X = pd.DataFrame(X)
    if hasattr(model, "predict_proba"):
        return [model.predict_proba(X)]
    if not hasattr(model, "transform"):
        return [model.decision_function(X)]
    found = [model.transform(X)]
    if sparse.issparse(found[0]):
        return [found[0].toarray()]
    if hasattr(model, "decode"):
        first, *_, last = nodes = model.nodes_.tolist()
        found += [model.embedding_.copy(), model.graph_.adjacency.toarray()]
        found.append(model.decode([(first, node) for node in nodes]))
        found.append([nodes.index(v) for v in model.top_k([first], 9, [nodes[6]])[0]])
        new = ("item", "new") if model.graph_.index.paired else "new"
        model.extend(sk.Graph.from_edges([(new, first)]))
        found.append(model.transform([new, last]))
    return found


def dumped(model):
    joblib.dump(model, file := io.BytesIO())
    return pickle.dumps(model), file.getvalue()


def store(version):
    cases = [(*dumped(model), X, answers(model, X)) for model, X in fitted_models()]
    names = {name: getattr(sk, name) for name in sk.__all__}
    stored = {"cases": cases, "names": names, "scorer": sk.TopKF1Scorer("macro")}
    with (FOLDER / f"format-{version}.pickle.gz").open("xb") as file:
        file.write(gzip.compress(pickle.dumps(stored)))


def load(path):
    return pickle.loads(gzip.decompress(path.read_bytes()))


@pytest.mark.filterwarnings("ignore:Trying to unpickle")  # scikit-learn's own classes
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_stored_models_give_the_same_answers(path):
    for by_pickle, by_joblib, X, expected in load(path)["cases"]:
        stored_again = pickle.dumps(pickle.loads(by_pickle))
        models = [
            joblib.load(io.BytesIO(by_joblib)),
            *map(pickle.loads, [by_pickle, stored_again]),
        ]
        for model in models:
            assert model.get_params()
            for found, wanted in zip(answers(model, X), expected, strict=True):
                assert np.allclose(found, wanted, atol=1e-3), model


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_stored_functions_and_classes_are_todays(path):
    stored = load(path)
    assert stored["names"] == {name: getattr(sk, name) for name in stored["names"]}
    assert stored["scorer"].average == "macro"


def test_format_1_opens_before_the_package_is_imported():
    code = (
        "import gzip, pickle, sys\n"
        "stored = pickle.load(gzip.open(sys.argv[1]))\n"
        "print(pickle.loads(stored['cases'][0][0]).transform([3]).shape)"
    )
    command = [sys.executable, "-c", code, FOLDER / "format-1.pickle.gz"]
    assert subprocess.check_output(command, text=True) == "(1, 2)\n"


def test_a_node_stored_without_a_vector_is_placed_by_a_later_edge():
    model = pickle.loads(load(FOLDER / "format-1.pickle.gz")["cases"][1][0])
    model.extend([("y", "n7"), ("lone", "n7")])
    assert np.allclose(
        model.transform(["x", "lone"]), model.transform(["n7"]), atol=1e-5
    )


def test_a_pickle_names_nothing_but_public_names_and_arrays():
    modules = set()
    for model, _ in fitted_models():
        for opcode, argument, _ in pickletools.genops(pickle.dumps(model, 3)):
            if opcode.name == "GLOBAL":
                modules.add(argument.split()[0])
    others = ("numpy", "builtins", "sklearn")
    assert {m for m in modules if not m.startswith(others)} == {
        "skgraphembed._utils.storage"
    }


def test_a_pickle_from_a_later_format_is_refused(monkeypatch):
    monkeypatch.setattr("skgraphembed._utils.estimator.FORMAT_VERSION", 99)
    stored = pickle.dumps(sk.ProNE())
    monkeypatch.undo()
    with pytest.raises(ValueError, match="format 99"):
        pickle.loads(stored)


if __name__ == "__main__":
    store(sys.argv[1])
