"""Collections of graphs in the TU format (Morris et al., 2020)."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from .._utils.pairs import pair_keys
from ..graph import Graph
from .text import PathLike, archive_members, read_utf8


def read_tu(path: PathLike) -> tuple[list[Graph], np.ndarray]:
    """Read a collection of graphs and their classes in the TU format.

    Parameters
    ----------
    path : path
        A folder or zip archive that holds NAME_A.txt, NAME_graph_indicator.txt,
        NAME_graph_labels.txt and any further parts, at any depth.

    Returns
    -------
    graphs : list of Graph
        Undirected and unweighted, each with ids from 0. They have `labels`,
        `edge_labels` and `attributes` where the collection has.
    target : ndarray of shape (n_graphs,)
        The class of each graph, or the values in NAME_graph_attributes.txt if the
        collection has those instead.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from skgraphembed import read_tu
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "TOY_A.txt").write_text("1, 2\\n2, 1\\n")
    ...     _ = Path(folder, "TOY_graph_indicator.txt").write_text("1\\n1\\n2\\n")
    ...     _ = Path(folder, "TOY_graph_labels.txt").write_text("1\\n-1\\n")
    ...     graphs, target = read_tu(folder)
    >>> graphs[0], target.tolist()
    (Graph(2 nodes, 1 edges, undirected), [1, -1])
    """
    parts = _find_parts(Path(path).expanduser())
    is_regression = "graph_attributes" in parts and "graph_labels" not in parts
    target = _read(parts, "graph_attributes" if is_regression else "graph_labels")
    graph_of_node = _read(parts, "graph_indicator") - 1
    ends = _read(parts, "a") - 1
    n_nodes = len(graph_of_node)
    if not np.array_equal(np.unique(graph_of_node), np.arange(len(target))):
        raise ValueError(f"{path} must give nodes to the graphs 1 to {len(target)}.")
    in_range = ends.shape[1:] == (2,) and 0 <= ends.min() <= ends.max() < n_nodes
    if not in_range or np.diff(graph_of_node[ends]).any():
        raise ValueError(f"Each edge in {path} must join two nodes of one graph.")

    # With the nodes in the order of their graphs, each graph is a block of one matrix.
    order = np.argsort(graph_of_node, kind="stable")
    rows = np.argsort(order)[ends.T]
    matrix = sparse.csr_array((np.ones(len(ends), bool), rows), (n_nodes, n_nodes))
    matrix = matrix + matrix.T  # These are booleans, so an edge counts once.
    matrix.sort_indices()
    # Each entry takes the label of its line, or else of its mirror image's.
    keys = pair_keys(rows.ravel(), rows[::-1].ravel(), n_nodes)
    line_of_entry = np.unique(keys, return_index=True)[1] % len(ends)

    labels = _labels(parts, "node_labels", n_nodes, order)
    edge_labels = _labels(parts, "edge_labels", len(ends), line_of_entry)
    attributes = None
    if "node_attributes" in parts:
        attributes = _read(parts, "node_attributes", n_nodes)
    graphs, sizes = [], np.bincount(graph_of_node)
    for block in map(slice, sizes.cumsum() - sizes, sizes.cumsum()):
        entries = slice(matrix.indptr[block.start], matrix.indptr[block.stop])
        graph = Graph(
            matrix[block, block],
            labels=labels and labels[block],
            edge_labels=edge_labels and edge_labels[entries],
        )
        if attributes is not None:
            graph = graph.with_attributes(attributes[order[block]])
        graphs.append(graph)
    return graphs, target


def _find_parts(path: Path) -> dict[str, Any]:
    """Return a collection's files by their parts, as "a" stands for NAME_A.txt."""
    files = path.rglob("[!.]*") if path.is_dir() else archive_members(path)
    found: list = [file for file in files if file.name.lower().endswith("_a.txt")]
    if len(found) != 1:
        raise ValueError(f"{path} must hold one file NAME_A.txt, but has {len(found)}.")
    prefix = found[0].name.lower().removesuffix("a.txt")
    files = found[0].parent.iterdir()
    return {x.name.lower().removeprefix(prefix).removesuffix(".txt"): x for x in files}


def _read(parts: dict[str, Any], part: str, n_rows: int | None = None) -> np.ndarray:
    """Return the numbers in a part, which are flat if it has one column."""
    if part not in parts:
        raise ValueError(f"There is no file NAME_{part}.txt beside {parts['a']}.")
    content = io.BytesIO(read_utf8(parts[part]))
    try:
        values = np.loadtxt(content, delimiter=",", ndmin=2)
    except ValueError as error:
        raise ValueError(f"{parts[part]} is no table of numbers: {error}") from None
    if not part.endswith("attributes"):
        if not np.isfinite(values).all() or (values % 1).any():
            raise ValueError(f"{parts[part]} needs whole numbers in every row.")
        values = values.astype(int)
    if n_rows not in (None, len(values)):
        raise ValueError(f"{parts[part]} has {len(values)} rows, not {n_rows}.")
    return values[:, 0] if values.shape[1] == 1 else values


def _labels(parts: dict[str, Any], part: str, n_rows: int, order: np.ndarray) -> Any:
    """Return any labels in this order. Those of several columns are tuples."""
    if part not in parts:
        return None
    labels = _read(parts, part, n_rows)[order]
    return labels.tolist() if labels.ndim == 1 else list(map(tuple, labels.tolist()))
