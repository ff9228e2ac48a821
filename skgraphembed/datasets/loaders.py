"""Loaders in the style of scikit-learn's ``fetch_*`` functions."""

import numpy as np
from scipy import sparse
from sklearn.utils import Bunch

from ..graph import Graph, NodeIndex
from ..io import read_edgelist, read_mat, read_tu
from ..io.text import PathLike
from .sources import describe, local_files


def fetch_blogcatalog(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load BlogCatalog: bloggers, their friends and interests (Tang and Liu, 2009).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and `target`: a row of 0 or 1 for each of ``graph.nodes``.

    Examples
    --------
    >>> from skgraphembed import fetch_blogcatalog
    >>> fetch_blogcatalog().target.shape  # doctest: +SKIP
    (10312, 39)
    """
    [path] = local_files("blogcatalog", data_home, download_if_missing)
    graph, target = read_mat(path)
    return Bunch(graph=graph, target=target, DESCR=describe("blogcatalog"))


def fetch_ppi(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load interactions of human proteins (Grover and Leskovec, 2016, from BioGRID).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and `target`: a row of 0 or 1 for each of ``graph.nodes``.

    Examples
    --------
    >>> from skgraphembed import fetch_ppi
    >>> fetch_ppi().target.shape  # doctest: +SKIP
    (3890, 50)
    """
    [path] = local_files("ppi", data_home, download_if_missing)
    graph, target = read_mat(path)
    return Bunch(graph=graph, target=target, DESCR=describe("ppi"))


def fetch_wikipedia(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load words that occur together in Wikipedia (Grover and Leskovec, 2016).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and `target`: a row of 0 or 1 for each of ``graph.nodes``.

    Examples
    --------
    >>> from skgraphembed import fetch_wikipedia
    >>> fetch_wikipedia().target.shape  # doctest: +SKIP
    (4777, 40)
    """
    [path] = local_files("wikipedia", data_home, download_if_missing)
    graph, target = read_mat(path)
    return Bunch(graph=graph, target=target, DESCR=describe("wikipedia"))


def fetch_cora(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load Cora: papers, with arcs from the cited to the citing (Sen et al., 2008).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and `target`: the class of each of ``graph.nodes``.
        Also `target_names`, and `data`: each paper's words, as a sparse matrix.

    Examples
    --------
    >>> from skgraphembed import fetch_cora
    >>> fetch_cora().graph  # doctest: +SKIP
    Graph(2708 nodes, 5429 edges, directed)
    """
    [path] = local_files("cora", data_home, download_if_missing)
    with np.load(path) as stored:
        adjacency, words = (
            sparse.csr_array(
                tuple(
                    stored[f"{name}_{part}"] for part in ("data", "indices", "indptr")
                ),
                shape=stored[f"{name}_shape"],
            )
            for name in ("adj", "attr")
        )
        return Bunch(
            graph=Graph(adjacency, stored["node_names"].astype(int), directed=True),
            target=stored["labels"].astype(int),
            target_names=stored["class_names"],
            data=words,
            DESCR=describe("cora"),
        )


def fetch_dblp(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load a sparse network from DBLP, in many components (Tang et al., 2008).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and `target`: the class of each of ``graph.nodes``.

    Examples
    --------
    >>> from skgraphembed import fetch_dblp
    >>> fetch_dblp().graph  # doctest: +SKIP
    Graph(51264 nodes, 127968 edges, undirected)
    """
    edges, classes = local_files("dblp", data_home, download_if_missing)
    graph = _edges(edges)
    members = [line.split() for line in classes.read_text().splitlines()]
    pairs = [(node, label) for label, nodes in enumerate(members) for node in nodes]
    target = _target(graph, np.array(pairs, dtype=int))
    return Bunch(graph=graph, target=target, DESCR=describe("dblp"))


def fetch_facebook_pages(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load Facebook pages that like each other (Rozemberczki, Allen and Sarkar, 2019).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and `target`: the class of each of ``graph.nodes``.

    Examples
    --------
    >>> from skgraphembed import fetch_facebook_pages
    >>> fetch_facebook_pages().target.shape  # doctest: +SKIP
    (22470,)
    """
    edges, classes = local_files("facebook_pages", data_home, download_if_missing)
    graph = _edges(edges)
    target = _target(graph, np.loadtxt(classes, int, delimiter=",", skiprows=1))
    return Bunch(graph=graph, target=target, DESCR=describe("facebook_pages"))


def fetch_email_eu(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load emails within an institute (Yin, Benson, Leskovec and Gleich, 2017).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and `target`: the class of each of ``graph.nodes``.

    Examples
    --------
    >>> from skgraphembed import fetch_email_eu
    >>> fetch_email_eu().graph  # doctest: +SKIP
    Graph(1005 nodes, 25571 edges, directed)
    """
    edges, classes = local_files("email_eu", data_home, download_if_missing)
    graph = _edges(edges, directed=True)
    target = _target(graph, np.loadtxt(classes, int))
    return Bunch(graph=graph, target=target, DESCR=describe("email_eu"))


def fetch_ego_facebook(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load circles of Facebook friends (McAuley and Leskovec, 2012).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and a `target` of None.

    Examples
    --------
    >>> from skgraphembed import fetch_ego_facebook
    >>> fetch_ego_facebook().graph  # doctest: +SKIP
    Graph(4039 nodes, 88234 edges, undirected)
    """
    [path] = local_files("ego_facebook", data_home, download_if_missing)
    return Bunch(graph=_edges(path), target=None, DESCR=describe("ego_facebook"))


def fetch_astroph(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load co-authors in astrophysics (Leskovec, Kleinberg and Faloutsos, 2007).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and a `target` of None.

    Examples
    --------
    >>> from skgraphembed import fetch_astroph
    >>> fetch_astroph().graph  # doctest: +SKIP
    Graph(17903 nodes, 196972 edges, undirected)
    """
    [path] = local_files("astroph", data_home, download_if_missing)
    return Bunch(graph=_edges(path), target=None, DESCR=describe("astroph"))


def fetch_wiki_vote(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load votes among Wikipedians (Leskovec, Huttenlocher and Kleinberg, 2010).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graph`, `DESCR`, and a `target` of None.

    Examples
    --------
    >>> from skgraphembed import fetch_wiki_vote
    >>> fetch_wiki_vote().graph  # doctest: +SKIP
    Graph(7115 nodes, 103689 edges, directed)
    """
    [path] = local_files("wiki_vote", data_home, download_if_missing)
    return Bunch(
        graph=_edges(path, directed=True), target=None, DESCR=describe("wiki_vote")
    )


def fetch_mutag(
    *, data_home: PathLike | None = None, download_if_missing: bool = True
) -> Bunch:
    """Load MUTAG: molecules, some of them mutagenic (Debnath et al., 1991).

    Parameters
    ----------
    data_home : path, optional
        By default ``$SKGRAPHEMBED_DATA``, or else ``~/skgraphembed_data``.
    download_if_missing : bool, default=True
        If False, a missing file is an error.

    Returns
    -------
    Bunch
        `graphs`, whose `labels` are atoms, `target`: the class of each, and `DESCR`.

    Examples
    --------
    >>> from skgraphembed import fetch_mutag
    >>> fetch_mutag().target.shape  # doctest: +SKIP
    (188,)
    """
    paths = local_files("MUTAG", data_home, download_if_missing)
    graphs, target = read_tu(paths[0].parent)
    return Bunch(graphs=graphs, target=target, DESCR=describe("MUTAG"))


def _edges(path: PathLike, directed: bool = False) -> Graph:
    """Read an edge list, with the nodes in ascending order."""
    graph = read_edgelist(path, directed=directed)
    return graph.take(np.argsort(graph.nodes))


def _target(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    """Put pairs (id, class) in the order of the graph's nodes."""
    return pairs[NodeIndex(pairs[:, 0]).require(graph.nodes), 1]
