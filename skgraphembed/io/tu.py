"""Collections of graphs in the TU format (Morris et al., 2020)."""

import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..graph import Graph


def read_tu(path: str | os.PathLike) -> tuple[list[Graph], np.ndarray]:
    """Read a collection of labelled graphs in the TU format."""
    path = Path(path).expanduser()
    if path.is_dir():
        return _read({file.name: file for file in path.rglob("*.txt")})
    with zipfile.ZipFile(path) as archive:
        files = [zipfile.Path(archive, name) for name in archive.namelist()]
        return _read({file.name: file for file in files})


def _read(files: dict[str, Any]) -> tuple[list[Graph], np.ndarray]:
    [name] = [file[:-6] for file in files if file.endswith("_A.txt")]

    def load(part: str) -> np.ndarray:
        with files[f"{name}_{part}.txt"].open(encoding="utf-8-sig") as file:
            return np.loadtxt(file, dtype=np.int64, delimiter=",", ndmin=1)

    owners, ends, y = load("graph_indicator") - 1, load("A") - 1, load("graph_labels")
    labels = load("node_labels") if f"{name}_node_labels.txt" in files else None
    matrix = sparse.csr_array((np.ones(len(ends), bool), ends.T), (len(owners),) * 2)
    matrix = matrix + matrix.T
    bounds = np.searchsorted(owners, np.arange(len(y) + 1))
    return [
        Graph(matrix[rows, rows], labels=None if labels is None else labels[rows])
        for rows in map(slice, bounds, bounds[1:])
    ], y
