"""Graphs whose labels have a known cause."""

import numpy as np

from skgraphembed import Graph


def pairs(classes, n_edges, seed, alike=True):
    """Draw edges within the classes, or at random."""
    rng = np.random.default_rng(seed)
    ends = rng.integers(len(classes), size=(n_edges * (classes.max() + 1), 2))
    return (ends[np.equal(*classes[ends].T)] if alike else ends)[:n_edges]


def related(n_noise_relations, noise_edges, n_nodes=400):
    """Return a graph in which only the relation "tells" follows the classes."""
    y = np.arange(n_nodes) % 4
    edges = {"tells": pairs(y, 2 * n_nodes, 0)}
    for i in range(n_noise_relations):
        edges[f"noise{i}"] = pairs(y, noise_edges, i + 1, alike=False)
    names = np.repeat(list(edges), [len(each) for each in edges.values()])
    every = np.vstack(list(edges.values()))
    return Graph.from_edges(every, nodes=range(n_nodes), relation=names), y


def authors(n_authors=120):
    """Return a typed graph in which only its papers' venue tells an author's class."""
    y, papers = np.arange(n_authors) % 3, np.arange(2 * n_authors)
    terms = np.random.default_rng(0).integers(40, size=10 * len(papers))
    tables = {
        "author": (papers, papers // 2),
        "venue": (papers, y[papers // 2]),
        "term": (papers.repeat(10), terms),
    }
    graph = Graph.join(
        Graph.from_edges(np.column_stack(ends), types=("paper", other))
        for other, ends in tables.items()
    )
    return graph, [("author", i) for i in range(n_authors)], y
