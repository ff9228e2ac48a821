"""Collections of graphs in the TU format (Morris et al., 2020)."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..graph import Graph
from .table import Table
from .text import PathLike, members, read_text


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
        return _Collection(path, path.rglob("[!.]*")).read()
    try:
        with zipfile.ZipFile(path) as archive:
            return _Collection(path, members(archive)).read()
    except zipfile.BadZipFile:
        raise ValueError(f"{path} is neither a folder nor a whole zip file.") from None


class _Collection:
    def __init__(self, path: Path, files: Iterable[Any]) -> None:
        self.path, files = path, list(files)
        found = [file for file in files if file.name.lower().endswith("_a.txt")]
        if len(found) != 1:
            raise ValueError(
                f"{path} must hold one TU collection, with one file NAME_A.txt, but "
                f"has {len(found)}."
            )
        self.name = found[0].name[: -len("_A.txt")]
        self.files = {file.name.lower(): file for file in found[0].parent.iterdir()}

    def read(self) -> tuple[list[Graph], np.ndarray]:
        if self._file("graph_attributes") and not self._file("graph_labels"):
            target = self._numbers("graph_attributes", float)
        else:
            target = self._numbers("graph_labels")
        owners = self._numbers("graph_indicator", width=1, high=len(target)) - 1
        ends = self._numbers("A", width=2, high=len(owners)) - 1
        if (crossing := owners[ends[:, 0]] != owners[ends[:, 1]]).any():
            raise ValueError(
                f"{self._file('A')}: the edge {(ends[crossing][0] + 1).tolist()} joins "
                "nodes of two graphs."
            )
        sizes = np.bincount(owners, minlength=len(target))
        if not sizes.all():
            raise ValueError(
                f"{self._file('graph_indicator')} gives graph {sizes.argmin() + 1} of "
                f"{len(target)} no node."
            )
        order = np.argsort(owners, kind="stable")
        rows = np.argsort(order)[ends.T]
        matrix = sparse.csr_array((np.ones(len(ends), bool), rows), (len(owners),) * 2)
        matrix = matrix + matrix.T  # of booleans, so an edge counts once
        matrix.sort_indices()
        labels = self._labels("node_labels", order)
        # Each entry takes the label of its line, or else of its mirror image's.
        keys = rows.ravel() * len(owners) + rows[::-1].ravel()
        lines = np.unique(keys, return_index=True)[1] % max(len(ends), 1)
        edge_labels = self._labels("edge_labels", lines, len(ends))
        attributes = self._rows("node_attributes", float, order, len(order))
        graphs, stops = [], sizes.cumsum()
        for part in map(slice, stops - sizes, stops):
            entries = slice(*matrix.indptr[[part.start, part.stop]])
            graph = Graph(
                matrix[part, part],
                labels=labels and labels[part],
                edge_labels=edge_labels and edge_labels[entries],
            )
            if attributes is not None:
                graph = graph.with_attributes(attributes[part])
            graphs.append(graph)
        return graphs, target

    def _labels(self, part: str, order: np.ndarray, n_rows: int = 0) -> list | None:
        """Return labels in this order; those of several columns are tuples."""
        if (labels := self._rows(part, int, order, n_rows or len(order))) is None:
            return None
        values = labels.tolist()
        return values if labels.ndim == 1 else list(map(tuple, values))

    def _rows(self, part: str, kind: type, order: np.ndarray, n_rows: int) -> Any:
        if not self._file(part):
            return None
        if len(values := self._numbers(part, kind)) != n_rows:
            whose, what = part.split("_")
            raise ValueError(
                f"{self._file(part)} has {len(values)} {what} for {n_rows} {whose}s."
            )
        return values[order]

    def _file(self, part: str) -> Any:
        return self.files.get(f"{self.name}_{part}.txt".lower())

    def _numbers(
        self, part: str, kind: type = int, width: int = 0, high: int | None = None
    ) -> np.ndarray:
        """Read a file's rows, flat if 1 wide. With `high`, they count from 1 to it."""
        if not (file := self._file(part)):
            raise ValueError(f"{self.path} lacks the file {self.name}_{part}.txt.")
        table = Table(file, read_text(file))
        if not table.head:
            raise ValueError(f"{file} is empty.")
        width = width or len(table.head[0].cells)
        cells = table.frame(1, width, {})
        values = cells.apply(pd.to_numeric, errors="coerce").to_numpy()
        bad = np.isinf(values)
        if kind is int:
            bad |= np.trunc(values) != values
        expected = f"{width} {'whole ' * (kind is int)}number{'s' * (width > 1)}"
        if kind is float:  # "nan" is a missing attribute
            bad |= np.isnan(values) & ~cells.isin(["nan", "NaN", np.nan]).to_numpy()
        if high is not None:
            bad |= (values < 1) | (values > high)
            expected += f" from 1 to {high}"
        if bad.any():
            line = table.line_of(1, bad.any(axis=1).argmax())
            raise table.error(line, f"expected {expected}.")
        return (values[:, 0] if width == 1 else values).astype(kind)
