"""Store models with a release, for later releases to open.

Run this file with the release installed: ``python released_models.py FILE``. It adds
to the models of test_stored.py those with the richest state, and asks them more.
"""

import gzip
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import skgraphembed as sk


def cases():
    """Yield each fitted model, with the calls whose answers must not change."""
    rng = np.random.default_rng(0)
    group = np.arange(120) % 3
    chance = np.where(group[:, None] == group, 0.2, 0.01)
    arcs = sparse.csr_array((rng.random(chance.shape) < chance) * (1 - np.eye(120)))
    friends, follows = sk.Graph(arcs + arcs.T), sk.Graph(arcs)
    shop = sk.Graph.from_biadjacency(arcs[:, :60] * 2, types=("user", "item"))
    table = pd.DataFrame(
        {
            "age": np.where(rng.random(120) < 0.1, np.nan, rng.normal(group, 1)),
            "income": rng.lognormal(group, 2),
            "visits": rng.poisson(group),
            "member": group == 1,
            "town": np.array(["Oslo", "Rome", None])[group],
            "size": pd.Categorical(rng.choice(["S", "M"], 120)),
            "about": [f"likes topic{g} and thing{rng.integers(9)} too" for g in group],
        }
    )
    words = sparse.csr_array(rng.poisson(0.1 + (np.arange(30) % 3 == group[:, None])))
    catalog = shop.with_attributes(table[:60].rename_axis("item"), node_type="item")
    user, item = ("user", 4), ("item", 7)

    embedder = sk.ProNE(n_components=4)
    for graph, ids, pairs, given in [
        (friends, [0, 5], [(0, 3), (5, 1)], embedder),
        (follows, [0, 5], [(0, 3), (3, 0)], None),
        (friends.with_attributes(table), [0, 5], [(0, 3), (5, 1)], embedder),
        (shop, [user], [(user, item)], embedder),
        (catalog, [user], [(user, item)], embedder),
    ]:
        calls = [("top_k", ids, 5), ("decision_function", pairs)]
        yield sk.LinkRecommender(given).fit(graph), calls

    newcomer = table[:1].set_axis([120])
    for graph, later, new in [
        (friends.with_attributes(table), newcomer, 120),
        (follows.with_attributes(table), [(120, 0), (3, 120)], 120),
        (friends.with_attributes(words), [(120, 0)], 120),
        (friends.with_attributes(rng.normal(size=(120, 5))), [(120, 0)], 120),
        (catalog, [(("user", 500), item)], ("user", 500)),
    ]:
        ids = graph.nodes[:2].tolist()
        for method in (sk.AttributeEmbedding, sk.RoleEmbedding):
            calls = [
                ("transform", ids),
                ("transform", graph.take(np.arange(len(graph) - 1))),
                ("decode", [tuple(ids)]),
                ("top_k", ids, 3),
            ]
            if method is sk.AttributeEmbedding or later is not newcomer:
                calls += [("extend", later), ("transform", [new])]
            yield method(n_components=8).fit(graph), calls

    for method in (sk.Node2Vec, sk.ProNE):
        calls = [("top_k", [user], 3), ("most_similar", [item], 3)]
        calls += [("extend", [(("user", 500), item)]), ("transform", [("user", 500)])]
        yield method(n_components=4).fit(shop), calls

    rows = pd.DataFrame(np.argwhere(arcs.toarray()), columns=["user", "item"])
    named = sk.Graph.from_dataframe(rows, "user", "item", types=("user", "item"))
    later = pd.DataFrame({"item": [3, 6], "user": [500, 500]})
    calls = [("extend", later), ("transform", [("user", 500)]), ("decode", later)]
    yield sk.ProNE(n_components=4).fit(named), calls
    for model, calls in [
        (
            sk.LinkRecommender(embedder, types=("user", "item")),
            [("top_k", [user], 5), ("decision_function", rows[:3])],
        ),
        (sk.EdgeFeatures(embedder, types=("user", "item")), [("transform", rows[:3])]),
    ]:
        yield model.fit(rows), calls


def answers(model, calls):
    """Make the calls in turn, and return what each gives but the model itself."""
    found = (getattr(model, name)(*arguments) for name, *arguments in calls)
    return [answer for answer in found if answer is not model]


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


if __name__ == "__main__":
    stored = [
        (pickle.dumps(model), plain(calls), answers(model, with_frames(plain(calls))))
        for model, calls in cases()
    ]
    Path(sys.argv[1]).write_bytes(gzip.compress(pickle.dumps(stored)))
