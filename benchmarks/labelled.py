"""The graphs whose nodes have classes, in the forms in which they are published."""

import networkx as nx
import numpy as np
from scipy import sparse

import skgraphembed
from skgraphembed import Graph

PARTS = ("train", "val", "test")
WITH_ATTRIBUTES = {
    "cora_planetoid": "Cora",
    "citeseer_planetoid": "Citeseer",
    "amazon_photo": "Photo",
    "chameleon_filtered": "chameleon",
    "tolokers": "tolokers",
    "minesweeper": "minesweeper",
    "acm": "ACM",
}
AIRPORTS = {"brazil": "Brazil", "usa": "USA"}
#: For each graph: the labelled type, the type in each file's first column, and the type
#: in the second.
TYPED = {
    "acm": ("paper", "paper", {"pa": "author", "ps": "subject"}),
    "freebase": ("film", "film", {"ma": "actor", "md": "director", "mw": "writer"}),
    "dblp_typed": ("author", "paper", {"pa": "author", "pc": "venue", "pt": "term"}),
}


def with_attributes(folder):
    """Return the graph, with the labelled nodes first, their classes, and splits."""
    if folder.name == "acm":
        return _acm(folder)
    stored = dict(np.load(folder / f"{folder.name}.npz"))
    if "edges" in stored:
        y, values = stored["node_labels"], stored["node_features"]
        graph = Graph.from_edges(stored["edges"], nodes=np.arange(len(y)))
        masks = zip(*(stored[f"{part}_masks"] for part in PARTS), strict=True)
        splits = [list(map(np.flatnonzero, each)) for each in masks]
        return graph.with_attributes(values), y, splits

    def matrix(name):
        arrays = (stored[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
        return sparse.csr_array(tuple(arrays), stored[f"{name}_shape"])

    y, arcs = stored["labels"], matrix("adj")
    if "train" in stored:
        splits = [[stored[part] for part in PARTS]]
    else:
        orders = (np.random.default_rng(seed).permutation(len(y)) for seed in range(5))
        splits = [np.split(order, [len(y) // 10, len(y) // 5]) for order in orders]
    return Graph(arcs.maximum(arcs.T)).with_attributes(matrix("attr")), y, splits


def _acm(folder):
    y = np.load(folder / "labels.npy")
    relations = [
        Graph.from_edges(np.loadtxt(folder / file, int), types=("paper", other))
        for file, other in [("pa.txt", "author"), ("ps.txt", "subject")]
    ]
    papers = Graph.from_edges([], nodes=[("paper", i) for i in range(len(y))])
    words = sparse.load_npz(folder / "p_feat.npz")
    graph = Graph.join([papers, *relations]).with_attributes(words, node_type="paper")
    return graph, y, [[np.load(folder / f"{part}_20.npy") for part in PARTS]]


def airports(folder, country):
    """Return a country's routes, and each airport's class of traffic."""
    nodes, y = np.loadtxt(folder / f"labels-{country}-airports.txt", int, skiprows=1).T
    routes = np.loadtxt(folder / f"{country}-airports.edgelist", int)
    adjacency = Graph.from_edges(routes, nodes=nodes).adjacency
    return Graph(adjacency > 0), y


def typed(name, data, words=False):
    """Return the graph, the labelled ids, their classes, and the train and test rows.

    With `words`, acm's papers have attributes.
    """
    folder, (labelled, first, files) = data / name, TYPED[name]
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


def load(name, data):
    """Return the graph, the labelled rows, their labels, and any splits of those."""
    splits = None
    folder = name.removesuffix("_words")
    if folder in TYPED:
        graph, ids, y, *split = typed(folder, data, words=folder != name)
        return graph, graph.index.find(ids), y, [split]
    if name in WITH_ATTRIBUTES:
        graph, y, splits = with_attributes(data / name)
    elif name in AIRPORTS:
        graph, y = airports(data / "airports", name)
    elif name == "football":
        teams = nx.read_gml(data / name / "football.gml")
        graph = Graph.from_networkx(teams)
        y = np.array([conference for _, conference in teams.nodes("value")])
    else:
        bunch = getattr(skgraphembed, f"fetch_{name}")(data_home=data)
        graph, y = bunch.graph, bunch.target
    return graph, np.arange(len(y)), y, splits and [(a, c) for a, _, c in splits]
