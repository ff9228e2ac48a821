"""An embedding in two dimensions."""

import textwrap
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.extras import import_extra
from .._utils.parameters import BOOLEAN, check_parameters, one_of
from ..graph import NodeIndex, align
from ..inputs import as_graph
from ..io.export import fitted_table
from ..io.keys import index_of
from .axes import VERBATIM, axes_or_new
from .projection import project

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
        scale, anything else a legend. Nodes without a label are grey. In a graph with
        types the default is the type, and a Series whose index is named as a type
        holds the ids of that type.
    edges : bool or graph, default=False
        True draws the edges of the fitted graph, and a graph its own. Of more than
        50,000, a sample is drawn.
    annotate : bool, default=False
        Write the id beside each point, for at most 2,000 nodes.
    projection : {"auto", "pca", "tsne"}, default="auto"
        t-SNE keeps many groups apart, and PCA is quick. "auto" is t-SNE from 100
        nodes. It lays out at most 3,000, and puts the rest beside their nearest. The
        label under the figure names the projection.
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
    graph = getattr(embedder, "graph_", None)
    index = index_of(nodes) if graph is None else graph.index
    if labels is None and index.codes is not None and len(index.type_names) > 1:
        labels = [index.type_names[code] for code in index.codes]
    values = None if labels is None else _node_labels(labels, index)
    if edges is True and graph is None:
        raise ValueError("These vectors come without a graph. Pass it as edges=.")
    pairs = _edge_rows(graph if edges is True else edges, index)
    points, caption = project(table, projection)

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
        names = map("{0[0]} {0[1]}".format if index.paired else str, nodes.tolist())
        for name, point in zip(names, points, strict=True):
            ax.annotate(name, point, **beside, **VERBATIM)
    ax.set(xticks=[], yticks=[])  # the axes of an embedding mean nothing
    ax.set_xlabel(caption, color="0.35", fontsize="small")
    ax.set_aspect("equal", adjustable="datalim")
    return ax


def _node_labels(labels: Any, index: NodeIndex) -> list:
    """Return each node's label, or None where it has none."""
    if isinstance(labels, str) or getattr(labels, "ndim", 1) != 1:
        raise ValueError(
            "labels must hold one label for each node. Of a table choose a column, "
            "or take argmax(axis=1)."
        )
    values = pd.Series(list(align(labels, index, "labels")), dtype=object)
    return values.where(values.notna(), None).tolist()


def _edge_rows(edges: Any, index: NodeIndex) -> np.ndarray:
    """Return the pairs of rows to join."""
    if edges is False or edges is None:
        return np.empty((0, 2), int)
    graph = as_graph(edges)
    rows = index.require(graph.nodes, "It has no vector to draw.")
    pairs = np.column_stack(sparse.triu(graph.to_undirected().adjacency, 1).coords)
    if len(pairs) > _MAX_EDGES:
        pairs = np.random.default_rng(0).choice(pairs, _MAX_EDGES, replace=False)
    return rows[pairs]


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
    colours = dict(zip(classes, palette, strict=False))
    grey = matplotlib.colors.to_rgb(_GREY)
    key = [(str(label), colour) for label, colour in colours.items()]
    in_grey = []
    if len(counts) > len(classes):
        in_grey.append(f"{len(counts) - len(classes)} more")
    if unlabelled:
        in_grey.append("no label")
    if in_grey:
        key.append((", ".join(in_grey), grey))
    return np.array([colours.get(value, grey) for value in values]), key


def _add_legend(ax: Any, key: list[tuple[str, Any]]) -> None:
    marker = import_extra("matplotlib.lines", "plot").Line2D
    dots = [marker([], [], color=colour, marker="o", ls="") for _, colour in key]
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    # The names go in afterwards, as legend() may drop one that starts with "_".
    legend = ax.legend(dots, ["label"] * len(key), fontsize="small", **place)
    for text, (name, _) in zip(legend.get_texts(), key, strict=True):
        text.set(text=textwrap.fill(name, 30, max_lines=2), **VERBATIM)
