"""An embedding in two dimensions."""

import textwrap
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from .._utils.extras import import_extra
from .._utils.parameters import BOOLEAN, check_parameters, one_of
from ..graph import NodeIndex, as_graph, as_ids
from ..io.export import fitted_table
from .axes import VERBATIM, axes_or_new

_MAX_CLASSES = 18
_MAX_EDGES = 50_000
_MAX_NAMES = 2_000
_GREY = "0.75"


def plot_embedding(
    embedder: Any,
    labels: Any = None,
    *,
    edges: Any = False,
    annotate: bool = False,
    projection: str = "auto",
    ax: Any = None,
) -> Any:
    """Draw a point for each node, coloured by its label.

    Parameters
    ----------
    embedder : fitted node embedder
        Two columns are drawn as they are, and more are projected.
    labels : array-like of shape (n_nodes,), dict or Series, optional
        In the order of `nodes_`, or for a dict or Series by id. Fractions get a colour
        scale, anything else a legend. Nodes without a label are grey.
    edges : bool or graph, default=False
        True draws the edges of the fitted graph, and a graph its own. Of more than
        50,000, a sample is drawn.
    annotate : bool, default=False
        Write the id beside each point, for at most 2,000 nodes.
    projection : {"auto", "pca", "tsne"}, default="auto"
        t-SNE keeps many groups apart, and PCA is quick. "auto" is t-SNE for 100 to
        5,000 nodes, and PCA otherwise.
    ax : matplotlib Axes, optional
        Where to draw. By default in a new figure.

    Returns
    -------
    matplotlib Axes
        Save it with ``ax.figure.savefig``.

    Examples
    --------
    >>> import networkx as nx
    >>> from skgraphembed import Node2Vec, plot_embedding
    >>> club = nx.karate_club_graph()
    >>> ax = plot_embedding(Node2Vec().fit(club), dict(club.nodes(data="club")))
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['Mr. Hi', 'Officer']
    """
    rules = {"annotate": BOOLEAN, "projection": one_of("auto", "pca", "tsne")}
    check_parameters(locals(), rules)
    collections = import_extra("matplotlib.collections", "plot")
    nodes, table = fitted_table(embedder)
    if annotate and len(nodes) > _MAX_NAMES:
        raise ValueError(f"annotate=True is for at most {_MAX_NAMES:,} nodes.")
    values = None if labels is None else _in_order(labels, nodes)
    pairs = _edge_rows(embedder, edges)
    points = _project(table, projection)

    ax = axes_or_new(ax, (7, 5))
    if len(pairs):
        alpha = float(np.clip(20 / len(pairs) ** 0.6, 0.03, 0.5))
        lines = collections.LineCollection(points[pairs], colors="0.55", alpha=alpha)
        lines.set(linewidth=0.5, zorder=0)
        ax.add_collection(lines)
    style = {"s": np.clip(12_000 / len(nodes), 2, 50), "linewidths": 0}
    if values is None:
        ax.scatter(*points.T, **style)
    elif _are_measurements(values):
        scale = import_extra("matplotlib", "plot").colormaps["viridis"]
        style |= {"cmap": scale.with_extremes(bad=_GREY), "plotnonfinite": True}
        dots = ax.scatter(*points.T, c=np.array(values, dtype=float), **style)
        ax.figure.colorbar(dots, ax=ax)
    else:
        colours, key = _colour_classes(values)
        grey_first = np.argsort(np.ptp(colours, axis=1) > 0, kind="stable")
        ax.scatter(*points[grey_first].T, c=colours[grey_first], **style)
        _add_legend(ax, key)
    if annotate:
        beside = {"xytext": (4, 3), "textcoords": "offset points", "fontsize": 8}
        for node, point in zip(nodes.tolist(), points, strict=True):
            ax.annotate(str(node), point, **beside, **VERBATIM)
    ax.set(xticks=[], yticks=[])  # the axes of an embedding mean nothing
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def _in_order(labels: Any, nodes: np.ndarray) -> list:
    """Return each node's label, or None where it has none."""
    if isinstance(labels, str) or getattr(labels, "ndim", 1) != 1:
        raise ValueError(
            "labels must hold one label for each node. Of a table choose a column, "
            "or take argmax(axis=1)."
        )
    if isinstance(labels, Mapping) or hasattr(labels, "iloc"):
        ids = as_ids(list(labels.keys()))
        if not len(ids) or (NodeIndex(nodes).find(ids) < 0).all():
            raise ValueError(
                f"labels is indexed by {ids[:3].tolist()}, but node ids look like "
                f"{nodes[:3].tolist()}. Index it by id, or pass a list."
            )
        known = labels.dropna() if hasattr(labels, "iloc") else labels
        values = list(map(dict(known.items()).get, nodes.tolist()))
    elif len(values := list(labels)) != len(nodes):
        raise ValueError(
            f"Got {len(values)} labels for {len(nodes)} nodes. To label only some, "
            "pass a dict from id to label."
        )
    # NaN differs from itself, and pandas' NA answers with itself.
    return [v if (v == v) is True or (v == v) is np.True_ else None for v in values]


def _edge_rows(embedder: Any, edges: Any) -> np.ndarray:
    """Return the pairs of rows to join."""
    if edges is False or edges is None:
        return np.empty((0, 2), int)
    if edges is True and not hasattr(embedder, "graph_"):
        raise ValueError("These vectors come without a graph. Pass it as edges=.")
    graph = embedder.graph_ if edges is True else as_graph(edges)
    rows = NodeIndex(embedder.nodes_).require(graph.nodes, "It has no vector to draw.")
    pairs = np.column_stack(sparse.triu(graph.to_undirected().adjacency, 1).coords)
    if len(pairs) > _MAX_EDGES:
        pairs = np.random.default_rng(0).choice(pairs, _MAX_EDGES, replace=False)
    return rows[pairs]


def _project(table: np.ndarray, projection: str) -> np.ndarray:
    if table.shape[1] <= 2 or not np.ptp(table, axis=0).any():
        return np.pad(table[:, :2], [(0, 0), (0, max(0, 2 - table.shape[1]))])
    suits = projection == "auto" and 100 <= len(table) <= 5_000
    if suits or (projection == "tsne" and len(table) > 3):
        perplexity = min(30, (len(table) - 1) / 3)
        return TSNE(perplexity=perplexity, random_state=0).fit_transform(table)
    return PCA(2, random_state=0).fit_transform(table)


def _are_measurements(values: list) -> bool:
    distinct = set(values) - {None}
    floats = all(isinstance(value, float | np.floating) for value in distinct)
    return floats and (len(distinct) > _MAX_CLASSES or any(v % 1 for v in distinct))


def _colour_classes(values: list) -> tuple[np.ndarray, list[tuple[str, Any]]]:
    """Return each node's colour and the legend. The rarest classes share grey."""
    matplotlib = import_extra("matplotlib", "plot")
    counts = Counter(values)
    unlabelled = counts.pop(None, 0)
    classes = [label for label, _ in counts.most_common(_MAX_CLASSES)]
    with suppress(TypeError):  # labels of mixed types stay in order of size
        classes = sorted(classes)
    paired = matplotlib.colormaps["tab20"].colors
    palette = [c for c in paired[::2] + paired[1::2] if len(set(c)) > 1]  # no greys
    colours, grey = (
        dict(zip(classes, palette, strict=False)),
        matplotlib.colors.to_rgb(_GREY),
    )
    key = [(str(label), colour) for label, colour in colours.items()]
    rest = [f"{len(counts) - len(classes)} more"] if len(counts) > len(classes) else []
    if rest := rest + ["no label"] * bool(unlabelled):
        key.append((", ".join(rest), grey))
    return np.array([colours.get(value, grey) for value in values]), key


def _add_legend(ax: Any, key: list[tuple[str, Any]]) -> None:
    marker = import_extra("matplotlib.lines", "plot").Line2D
    dots = [marker([], [], color=colour, marker="o", ls="") for _, colour in key]
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    # The names go in afterwards, as legend() may drop one that starts with "_".
    legend = ax.legend(dots, ["label"] * len(key), fontsize="small", **place)
    for text, (name, _) in zip(legend.get_texts(), key, strict=True):
        text.set(text=textwrap.fill(name, 30, max_lines=2), **VERBATIM)
