"""Recall@20 of LinkRecommender, of simple rules and of ALS."""

import numpy as np
from scipy import sparse

import skgraphembed
from skgraphembed import Graph, make_link_dataset, recall_at_k

from ..graphs import power_law
from ..report import seconds
from ..runner import measure

CONTENDERS = {
    "`LinkRecommender`": "link_recommender",
    "Popularity": "popularity",
    "Resource allocation": "resource_allocation",
    "Item-item cosine": "item_cosine",
    "GF-CF": "gf_cf",
    "implicit ALS": "implicit",
}
ONE_SIDED = ["ego_facebook", "astroph", "facebook_pages", "wiki_vote"]
PUBLISHED = {"gowalla": ["train", "valid"], "amazon_cds": ["train"]}
EMBEDDERS = ["Node2Vec", "ProNE"]
SIZES = [20_000, 200_000]


def hide_a_fifth(name, data):
    """Return the training graph, whose ids are its rows, and the hidden edges."""
    graph = getattr(skgraphembed, f"fetch_{name}")(data_home=data).graph
    train, pairs, y = make_link_dataset(Graph(graph.adjacency), test_size=0.2)
    return train, pairs[y == 1]


def read_lists(folder, *names):
    """Read lines that hold a user and then items, as pairs."""
    text = "\n".join((folder / f"{name}.txt").read_text() for name in names)
    lines = map(str.split, text.splitlines())
    return np.array([(line[0], item) for line in lines for item in line[1:]], np.int32)


def marks(pairs, n_nodes, both_ways):
    matrix = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), (n_nodes,) * 2)
    return (matrix + matrix.T if both_ways else matrix).sign()


def split(name, data):
    """Return the matrices of known and of hidden edges, and the number of users."""
    if name in ONE_SIDED:
        train, hidden = hide_a_fifth(name, data)
        return train.adjacency, marks(hidden, len(train), not train.directed), 0
    known, hidden = (
        read_lists(data / name, *each) for each in (PUBLISHED[name], ["test"])
    )
    n_users, n_items = (np.vstack([known, hidden]).max(axis=0) + 1).tolist()
    for pairs in known, hidden:
        pairs[:, 1] += n_users
    n_nodes = n_users + n_items
    return marks(known, n_nodes, True), marks(hidden, n_nodes, False), n_users


def recall(lists, hidden):
    counts = hidden.sum(axis=1)
    rows, places = np.nonzero((lists >= 0) & (counts[: len(lists), None] > 0))
    found = hidden[rows, lists[rows, places]] / counts[rows]
    return found.sum() / np.count_nonzero(counts)


def run(data):
    recalls, costs = ({name: {"Method": name} for name in CONTENDERS} for _ in range(2))
    for graph in [*ONE_SIDED, *PUBLISHED]:
        known, hidden, n_users = split(graph, data)
        for name, contender in CONTENDERS.items():
            result = measure(contender, known, n_users=n_users)
            recalls[name][graph] = f"{recall(result.vectors, hidden):.3f}"
            costs[name][graph] = seconds(result.seconds)
            if graph == "gowalla":
                costs[name]["gowalla GB"] = f"{result.gigabytes:.1f}"
        if graph in ONE_SIDED:
            train, pairs = hide_a_fifth(graph, data)
            for name in EMBEDDERS:
                model = getattr(skgraphembed, name)(n_jobs=2).fit(train)
                row = recalls.setdefault(name, {"Method": f"`top_k` of `{name}`"})
                row[graph] = f"{recall_at_k(model, pairs):.3f}"
    yield "recommend", list(recalls.values())
    yield "recommend-cost", list(costs.values())

    growth = []
    for n_nodes in SIZES:
        adjacency = power_law(n_nodes)[0]
        result = measure("link_recommender", adjacency)
        growth.append(
            {
                "Nodes": f"{n_nodes:,}",
                "Edges": f"{adjacency.nnz // 2:,}",
                "Seconds": seconds(result.seconds),
                "GB": f"{result.gigabytes:.1f}",
            }
        )
    yield "recommend-growth", growth
