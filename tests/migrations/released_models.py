"""Store every estimator with a release, for later releases to open.

Run this file with the release installed: ``python released_models.py FILE``. It writes
each model with some calls, and the answers that they got.
"""

import lzma
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import skgraphembed as sk

EDGE_METHODS = [
    sk.DeepWalk,
    sk.GraphFactorization,
    sk.GraRep,
    sk.HOPE,
    sk.LaplacianEigenmaps,
    sk.LINE,
    sk.Metapath2Vec,
    sk.NetMF,
    sk.Node2Vec,
    sk.ProNE,
]
TYPES = "user", "item"
USER, ITEM = ("user", 4), ("item", 8)


def communities(n_nodes, inside, across):
    """Return arcs that mostly join nodes with the same remainder modulo 3."""
    group = np.arange(n_nodes) % 3
    chance = np.where(group[:, None] == group, inside, across)
    np.fill_diagonal(chance, 0)
    return sparse.csr_array(
        1.0 * (np.random.default_rng(0).random(chance.shape) < chance)
    )


def people(n_nodes):
    """Return attributes of every kind, which follow the remainder modulo 3."""
    rng, group = np.random.default_rng(0), np.arange(n_nodes) % 3
    return pd.DataFrame(
        {
            "age": np.where(rng.random(n_nodes) < 0.1, np.nan, rng.normal(group, 1)),
            "income": rng.lognormal(group, 2),
            "member": group == 1,
            "town": np.array(["Oslo", "Rome", None])[group],
            "about": [f"likes topic{g} and thing{rng.integers(9)} too" for g in group],
        }
    )


def shop_log():
    """Return dated rows, in which a user mostly keeps to half of the items."""
    rng = np.random.default_rng(0)
    users = rng.integers(60, size=1500)
    hours = pd.date_range("2024-01-01", periods=1500, freq="h")
    return pd.DataFrame(
        {
            "user": users,
            "item": rng.integers(25, size=1500) * 2 + users % 2,
            "date": hours.strftime("%Y-%m-%dT%H:%M:%S+01:00"),
            "amount": rng.integers(1, 4, size=1500),
            "action": rng.choice(["saw", "bought"], 1500),
        }
    )


def also_extended(model, calls, later, more_calls):
    """Yield a model with calls that extend it, and then the extended model."""
    yield model, [*calls, ("extend", later), *more_calls]
    yield pickle.loads(pickle.dumps(model)).extend(later), [*calls, *more_calls]


def node_embedders():
    arcs = communities(60, 0.2, 0.01)
    friends, follows = sk.Graph(arcs + arcs.T), sk.Graph(arcs)
    calls = [
        ("transform", [0, 5]),
        ("decode", [(0, 3), (5, 1)]),
        ("top_k", [0, 5], 3),
        ("most_similar", [0, 5], 3),
    ]
    later = [(60, 0), (60, 3), (61, 60), (0, 7), (70, 71)]
    more = [
        ("transform", [60, 61, 70]),
        ("top_k", [60], 3),
        ("extend", [(62, 61), (70, 1)]),
        ("transform", [61, 62, 71]),
    ]
    fitted = [method(n_components=4).fit(friends) for method in EDGE_METHODS]
    fitted += [method(n_components=4).fit(follows) for method in (sk.HOPE, sk.LINE)]
    for graph in (friends, follows):
        fitted.append(sk.RoleEmbedding(n_components=8).fit(graph))
        described = graph.with_attributes(people(60))
        fitted.append(sk.AttributeEmbedding(n_components=8).fit(described))
    for model in fitted:
        yield from also_extended(model, calls, later, more)

    vectors = sk.PrecomputedEmbedding(vectors=(friends.nodes, fitted[0].embedding_))
    yield vectors.fit([0]), [calls[0], calls[3]]

    log = shop_log()[:400]
    shop = sk.Graph.from_dataframe(log, relation="action", types=TYPES)
    catalog = shop.with_attributes(people(50).rename_axis("item"), node_type="item")
    calls = [("transform", [USER, ITEM]), ("top_k", [USER], 3)]
    later = pd.DataFrame({"item": [2, 6], "user": 500, "action": "saw"})
    more = [("transform", [("user", 500)]), ("top_k", [("user", 500)], 3)]
    for method in (sk.Node2Vec, sk.ProNE, sk.Metapath2Vec, sk.AttributeEmbedding):
        model = method(n_components=8).fit(catalog)
        yield from also_extended(model, calls, later, more)


def label_models():
    arcs = communities(240, 0.03, 0.008)
    friends = sk.Graph(arcs + arcs.T)
    follows = sk.Graph(arcs).with_attributes(people(240))
    ids, unlabelled = np.arange(210), list(range(225, 240))
    classes = np.array(["a", "b", "c"])[ids % 3]
    several = np.column_stack([ids % 3 == 0, ids % 3 < 2]).astype(int)
    calls = [("predict_proba", unlabelled)]
    later, more = [(240, 0), (3, 240)], [("predict_proba", [240, 230])]
    for graph, y in [(friends, classes), (follows, several[:12])]:
        model = sk.NodeClassifier(graph=graph).fit(ids[: len(y)], y)
        yield from also_extended(model, calls, later, more)
    for graph, y in [(follows, classes), (friends, several), (friends, ids % 3 + 0.5)]:
        model = sk.NeighborLabels(graph=graph).fit(ids, y)
        yield model, [("transform", [0, 1, *unlabelled])]
    model = sk.NodeRegressor(graph=friends).fit(ids[:100], ids[:100] % 3 + 0.5)
    yield model, [("predict", unlabelled)]


def link_models():
    arcs = communities(120, 0.2, 0.01)
    friends, follows = sk.Graph(arcs + arcs.T), sk.Graph(arcs)
    embedder, pairs = sk.ProNE(n_components=4), [(0, 3), (5, 1)]
    calls = [("top_k", [0, 5], 3), ("decision_function", pairs), ("explain", pairs)]
    later, more = [(120, 0), (120, 3), (6, 120)], [("top_k", [120, 0], 3)]
    for graph in (friends.with_attributes(people(120)), follows):
        model = sk.LinkRecommender(embedder).fit(graph)
        yield from also_extended(model, calls, later, more)

    log = shop_log().drop(columns="action")
    roles = {"time": "date", "weight": "amount", "types": TYPES}
    calls = [("top_k", [USER], 3), ("decision_function", log[:3])]
    later = log[-2:].assign(user=500, date="2024-03-04T10:00:00+01:00")
    more = [("top_k", [("user", 500)], 3)]
    model = sk.LinkRecommender(embedder, repeats=True, **roles).fit(log)
    yield from also_extended(model, calls, later, more)

    calls = [("transform", log[-3:]), ("transform", later)]
    yield sk.EdgeHistory(**roles).fit(log), calls
    yield sk.EdgeHistory(label_delay="1D", **roles).fit(log, log["user"] % 2), calls
    yield sk.EdgeFeatures(embedder, **roles).fit(log), calls
    shop = sk.Graph.from_dataframe(shop_log(), relation="action", **roles)
    rows = log[["user", "date"]][-3:]
    yield sk.NodeHistory(graph=shop).fit(rows), [("transform", rows)]
    yield sk.NeighborhoodOverlap(graph=friends).fit([(0, 1)]), [("transform", pairs)]
    features = sk.LinkFeatures(sk.ProNE(graph=friends, n_components=4))
    yield features.fit([(0, 1)]), [("transform", pairs)]


def triple_models():
    log = shop_log()[["user", "action", "item"]][:400]
    model = sk.TriplePredictor(relation="action", types=TYPES).fit(log)
    calls = [("decision_function", log[:3]), ("top_k", [USER], "bought", 3)]
    later, more = log[:2].assign(user=500), [("top_k", [("user", 500)], "saw", 1)]
    yield from also_extended(model, calls, later, more)


def whole_graph_models():
    graphs = []
    for n_nodes in (9, 12, 15):
        arcs = communities(n_nodes, 0.6, 0.2)
        graph = sk.Graph(arcs + arcs.T, labels=np.arange(n_nodes) % 3)
        graphs.append(graph.with_attributes(people(n_nodes)[["age", "town"]]))
    for model in [
        sk.WeisfeilerLehman(),
        sk.PooledEmbedding(n_components=16),
        sk.PooledEmbedding(embedder=sk.AttributeEmbedding(n_components=8)),
        sk.PooledEmbedding(embedder=sk.RoleEmbedding(n_components=8)),
        sk.VirtualNodeEmbedding(n_components=16),
        sk.AnonymousWalkDistribution(walk_length=4),
        sk.AnonymousWalkEmbedding(n_components=2, walk_length=4),
    ]:
        yield model.fit(graphs), [("transform", graphs)]
    for method in (sk.PooledEmbedding, sk.VirtualNodeEmbedding):
        sets = [{0, 3}, {1, 4, 7}]
        yield method(graph=graphs[2], n_components=4).fit(sets), [("transform", sets)]


def cases():
    """Yield each fitted model, with the calls whose answers must not change."""
    yield from node_embedders()
    yield from label_models()
    yield from link_models()
    yield from triple_models()
    yield from whole_graph_models()


def answers(model, calls):
    """Make the calls in turn, and return what each gives but the model itself."""
    found = [getattr(model, name)(*arguments) for name, *arguments in calls]
    return [a.toarray() if sparse.issparse(a) else a for a in found if a is not model]


def plain(calls):
    """Return the calls with frames as dicts, which any version of pandas opens."""
    return [
        [a.to_dict("tight") if isinstance(a, pd.DataFrame) else a for a in call]
        for call in calls
    ]


def with_frames(calls):
    """Undo `plain`."""
    return [
        [pd.DataFrame.from_dict(a, "tight") if isinstance(a, dict) else a for a in call]
        for call in calls
    ]


def store(path):
    stored = []
    for model, calls in cases():
        pickled, calls = pickle.dumps(model), plain(calls)
        expected = answers(pickle.loads(pickled), with_frames(calls))
        stored.append((pickled, calls, expected))
    # Unlike gzip, xz looks back far enough to store a model's extended copy for free.
    Path(path).write_bytes(lzma.compress(pickle.dumps(stored)))


if __name__ == "__main__":
    store(sys.argv[1])
