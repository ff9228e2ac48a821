"""Collections of graphs in the TU format (Morris et al., 2020)."""

import io
import zipfile
from collections.abc import Iterable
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
    path = Path(path).expanduser()
    if path.is_dir():
        return _read_collection(_Parts(path, path.rglob("[!.]*")))
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_collection(_Parts(path, archive_members(archive)))
    except zipfile.BadZipFile:
        raise ValueError(f"{path} is neither a folder nor a whole zip file.") from None


def _read_collection(parts: "_Parts") -> tuple[list[Graph], np.ndarray]:
    if parts.file("graph_attributes") and not parts.file("graph_labels"):
        target = parts.numbers("graph_attributes", whole=False)
    else:
        target = parts.numbers("graph_labels")
    graph_of_node = parts.numbers("graph_indicator", width=1, high=len(target)) - 1
    n_nodes = len(graph_of_node)
    ends = parts.numbers("A", width=2, high=n_nodes) - 1
    crossing = graph_of_node[ends[:, 0]] != graph_of_node[ends[:, 1]]
    if crossing.any():
        edge = (ends[crossing][0] + 1).tolist()
        raise ValueError(f"{parts.file('A')}: the edge {edge} joins two graphs.")
    sizes = np.bincount(graph_of_node, minlength=len(target))
    if not sizes.all():
        raise ValueError(
            f"{parts.file('graph_indicator')} gives graph {sizes.argmin() + 1} of "
            f"{len(target)} no node."
        )

    # With the nodes in the order of their graphs, each graph is a block of one matrix.
    order = np.argsort(graph_of_node, kind="stable")
    rows = np.argsort(order)[ends.T]
    matrix = sparse.csr_array((np.ones(len(ends), bool), rows), (n_nodes, n_nodes))
    matrix = matrix + matrix.T  # These are booleans, so an edge counts once.
    matrix.sort_indices()
    # Each entry takes the label of its line, or else of its mirror image's.
    keys = pair_keys(rows.ravel(), rows[::-1].ravel(), n_nodes)
    line_of_entry = np.unique(keys, return_index=True)[1] % len(ends)

    labels = _as_labels(parts.optional("node_labels", n_nodes), order)
    edge_labels = _as_labels(parts.optional("edge_labels", len(ends)), line_of_entry)
    attributes = parts.optional("node_attributes", n_nodes, whole=False)
    graphs, stops = [], sizes.cumsum()
    for block in map(slice, stops - sizes, stops):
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


def _as_labels(numbers: np.ndarray | None, order: np.ndarray) -> list | None:
    """Return labels in this order. Those of several columns are tuples."""
    if numbers is None:
        return None
    labels = numbers[order].tolist()
    return labels if numbers.ndim == 1 else list(map(tuple, labels))


class _Parts:
    """The files of a collection, such as NAME_A.txt, which is the part "A"."""

    def __init__(self, path: Path, files: Iterable[Any]) -> None:
        found = [file for file in files if file.name.lower().endswith("_a.txt")]
        if len(found) != 1:
            raise ValueError(
                f"{path} must hold one TU collection, with one file NAME_A.txt, but "
                f"has {len(found)}."
            )
        self.path, self.name = path, found[0].name[: -len("_A.txt")]
        self.files = {file.name.lower(): file for file in found[0].parent.iterdir()}

    def file(self, part: str) -> Any:
        return self.files.get(f"{self.name}_{part}.txt".lower())

    def optional(self, part: str, n_rows: int, whole: bool = True) -> Any:
        """Return the numbers of a part with so many rows, or None if it is absent."""
        if not self.file(part):
            return None
        values = self.numbers(part, whole)
        if len(values) != n_rows:
            whose, what = part.split("_")
            raise ValueError(
                f"{self.file(part)} has {len(values)} {what} for {n_rows} {whose}s."
            )
        return values

    def numbers(
        self, part: str, whole: bool = True, width: Any = None, high: int | None = None
    ) -> np.ndarray:
        """Read a part, flat if it is 1 wide. With `high`, it counts from 1 to that."""
        file = self.file(part)
        if not file:
            raise ValueError(f"{self.path} lacks the file {self.name}_{part}.txt.")
        try:
            values = np.loadtxt(io.BytesIO(read_utf8(file)), delimiter=",", ndmin=2)
        except ValueError as error:
            raise ValueError(f"{file} is no table of numbers: {error}") from None
        if not values.size or width not in (None, values.shape[1]):
            raise ValueError(f"{file} needs rows of {width or 'one or more'} numbers.")
        if high is not None and not 1 <= values.min() <= values.max() <= high:
            raise ValueError(f"{file} needs numbers from 1 to {high}.")
        if whole:
            if not (np.isfinite(values) & (np.trunc(values) == values)).all():
                raise ValueError(f"{file} needs whole numbers in every row.")
            values = values.astype(int)
        return values[:, 0] if values.shape[1] == 1 else values
