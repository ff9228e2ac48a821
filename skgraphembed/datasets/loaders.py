"""Loaders in the style of scikit-learn's ``fetch_*`` functions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from scipy import sparse
from sklearn.utils import Bunch

from ..graph import Graph, NodeIndex
from ..io import read_mat, read_tu
from .sources import describe, local_files

_DOCSTRING = """{summary}

Parameters
----------
data_home : path, optional
    By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
download_if_missing : bool, default=True
    If False, a missing file is an error.

Returns
-------
Bunch
    {contents}
    `DESCR` gives the credit and the origin.

Examples
--------
>>> from skgraphembed import {function}
>>> print({function}().DESCR)  # doctest: +SKIP
"""
_LABELS = "`graph`, and `target`: a row of 0 or 1 for each of ``graph.nodes``."
_CLASSES = "`graph`, and `target`: the class of each of ``graph.nodes``."
_UNLABELLED = "`graph`, and a `target` of None."


class _Fetch(Protocol):
    def __call__(
        self, *, data_home: str | Path | None = None, download_if_missing: bool = True
    ) -> Bunch: ...


def _dataset(name: str, contents: str) -> Callable[[Callable[..., dict]], _Fetch]:
    """Turn a function that reads a dataset's files into one that fetches them."""

    def decorate(read: Callable[..., dict]) -> _Fetch:
        summary = str(read.__doc__).removeprefix("Load ")

        def fetch(
            *, data_home: str | Path | None = None, download_if_missing: bool = True
        ) -> Bunch:
            paths = local_files(name, data_home, download_if_missing)
            return Bunch(**read(*paths), DESCR=describe(name, summary))

        fetch.__name__ = fetch.__qualname__ = read.__name__
        fetch.__doc__ = _DOCSTRING.format(
            summary=read.__doc__, contents=contents, function=read.__name__
        )
        return fetch

    return decorate


@_dataset("blogcatalog", _LABELS)
def fetch_blogcatalog(path: Path) -> dict:
    """Load BlogCatalog: bloggers, their friends and interests (Tang and Liu, 2009)."""
    return _matlab(path)


@_dataset("ppi", _LABELS)
def fetch_ppi(path: Path) -> dict:
    """Load interactions of human proteins (Grover and Leskovec, 2016, from BioGRID)."""
    return _matlab(path)


@_dataset("wikipedia", _LABELS)
def fetch_wikipedia(path: Path) -> dict:
    """Load words that occur together in Wikipedia (Grover and Leskovec, 2016)."""
    return _matlab(path)


@_dataset(
    "cora",
    f"{_CLASSES}\n    Also `target_names`, and `data`: each paper's words, which are "
    "the graph's attributes.",
)
def fetch_cora(path: Path) -> dict:
    """Load Cora: papers, with arcs from the cited to the citing (Sen et al., 2008)."""
    with np.load(path) as stored:

        def matrix(name: str) -> sparse.csr_array:
            parts = (stored[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
            return sparse.csr_array(tuple(parts), shape=stored[f"{name}_shape"])

        graph = Graph(matrix("adj"), stored["node_names"].astype(int), directed=True)
        words = matrix("attr")
        return {
            "graph": graph.with_attributes(words, ids=graph.nodes),
            "target": stored["labels"].astype(int),
            "target_names": stored["class_names"],
            "data": words,
        }


@_dataset("dblp", _CLASSES)
def fetch_dblp(edges: Path, classes: Path) -> dict:
    """Load a sparse network from DBLP, in many components (Tang et al., 2008)."""
    members = [line.split() for line in classes.read_text().splitlines()]
    pairs = [(node, label) for label, nodes in enumerate(members) for node in nodes]
    return _from_pairs(_pairs(edges), np.array(pairs, dtype=int))


@_dataset("facebook_pages", _CLASSES)
def fetch_facebook_pages(*paths: Path) -> dict:
    """Load Facebook pages that like each other (Rozemberczki, Allen, Sarkar, 2019)."""
    edges, classes = (_pairs(path, delimiter=",", skiprows=1) for path in paths)
    return _from_pairs(edges, classes)


@_dataset("email_eu", _CLASSES)
def fetch_email_eu(edges: Path, classes: Path) -> dict:
    """Load emails within an institute (Yin, Benson, Leskovec and Gleich, 2017)."""
    return _from_pairs(_pairs(edges), _pairs(classes), directed=True)


@_dataset("ego_facebook", _UNLABELLED)
def fetch_ego_facebook(path: Path) -> dict:
    """Load circles of Facebook friends (McAuley and Leskovec, 2012)."""
    return _from_pairs(_pairs(path))


@_dataset("astroph", _UNLABELLED)
def fetch_astroph(path: Path) -> dict:
    """Load co-authors in astrophysics (Leskovec, Kleinberg and Faloutsos, 2007)."""
    return _from_pairs(_pairs(path, comments="%"))  # an edge list, despite its banner


@_dataset("wiki_vote", _UNLABELLED)
def fetch_wiki_vote(path: Path) -> dict:
    """Load votes among Wikipedians (Leskovec, Huttenlocher and Kleinberg, 2010)."""
    return _from_pairs(_pairs(path), directed=True)


@_dataset("MUTAG", "`graphs`, labelled with atoms and bonds, and `target`: classes.")
def fetch_mutag(*paths: Path) -> dict:
    """Load MUTAG: molecules, some of them mutagenic (Debnath et al., 1991)."""
    graphs, target = read_tu(paths[0].parent)
    return {"graphs": graphs, "target": target}


def _matlab(path: Path) -> dict:
    graph, target = read_mat(path)
    return {"graph": graph, "target": target}


def _pairs(path: Path, **layout: Any) -> np.ndarray:
    return np.loadtxt(path, np.int64, **layout)


def _from_pairs(edges: np.ndarray, classes: Any = None, directed: bool = False) -> dict:
    """Build a graph with ascending ids, and put pairs (id, class) in their order."""
    graph = Graph.from_edges(edges, directed=directed, nodes=np.unique(edges))
    if classes is not None:
        classes = classes[NodeIndex(classes[:, 0]).require(graph.nodes), 1]
    return {"graph": graph, "target": classes}
