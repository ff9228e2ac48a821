"""The manual's recipe for communities, beside NetworkX's Louvain."""

import re

import networkx as nx
import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from ..graphs import load
from ..report import DOCS


def _recipe():
    """Take the function from the manual, so that what is measured is what is shown."""
    page, namespace = (DOCS / "communities.md").read_text("utf-8"), {}
    for block in re.findall(r"^```python\n(.*?)^```", page, re.S | re.M):
        exec(block, namespace)
        if "find_communities" in namespace:
            return namespace["find_communities"]


def _graphs(data):
    for name in ("cora", "email_eu"):
        adjacency, labels = load(name, data)
        yield name, nx.Graph(adjacency), labels.argmax(axis=1)
    football = nx.read_gml(data / "football" / "football.gml", label="id")
    yield "football", football, [value for _, value in football.nodes(data="value")]


def _scores(graph, classes, communities):
    home = {node: i for i, members in enumerate(communities) for node in members}
    nmi = normalized_mutual_info_score(classes, [home[node] for node in graph])
    return nmi, nx.community.modularity(graph, communities), len(communities)


def run(data):
    methods = {"The recipe": _recipe(), "Louvain": nx.community.louvain_communities}
    rows = {name: {"Method": name} for name in methods}
    for column, graph, classes in _graphs(data):
        for name, find in methods.items():
            trials = [_scores(graph, classes, find(graph, seed=s)) for s in range(5)]
            rows[name][column] = "{:.3f}, {:.2f}, {:.0f}".format(*np.mean(trials, 0))
    yield "communities", list(rows.values())
