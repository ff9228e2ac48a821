"""MATLAB files, in which the papers' graphs and labels come."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from .._utils.errors import OptionError
from ..graph import Graph
from .text import PathLike


def read_mat(
    path: PathLike, *, adjacency: str | None = None, target: str | None = None
) -> tuple[Graph, np.ndarray | None]:
    """Read a graph and the classes of its nodes from a MATLAB file.

    Parameters
    ----------
    path : path
        A .mat file of version 7 or older.
    adjacency : str, optional
        The variable that holds the graph. By default "network", in any letter case,
        or else the only square matrix. A struct's field is named as in "Problem.A".
    target : str, optional
        The variable that holds the classes. By default "group", "label" or "labels".

    Returns
    -------
    graph : Graph
        Its ids are row numbers from 0. It is directed if the matrix is asymmetric.
    target : ndarray of shape (n_nodes,) or (n_nodes, n_labels), or None
        The classes, dense, if the file has any.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from scipy.io import savemat
    >>> from skgraphembed import read_mat
    >>> with TemporaryDirectory() as folder:
    ...     savemat(f"{folder}/g.mat", {"network": [[0, 1], [1, 0]], "group": [4, 7]})
    ...     read_mat(f"{folder}/g.mat")
    (Graph(2 nodes, 1 edges, undirected), array([4, 7]))
    """
    matrices = _load(path)
    square = [
        name
        for name, matrix in matrices.items()
        if matrix.shape[0] == matrix.shape[1] > 1 and "." not in name
    ]
    names = [adjacency] if adjacency else _called(matrices, "network") or square
    graph = Graph(_only_one(path, matrices, names, "adjacency"))
    names = [target] if target else _called(matrices, "group", "label", "labels")
    if not names:
        return graph, None
    classes = _only_one(path, matrices, names, "target")
    classes = classes.toarray() if sparse.issparse(classes) else classes
    if 1 in classes.shape and classes.size == graph.n_nodes:
        classes = classes.ravel()
    if len(classes) != graph.n_nodes:
        problem = f"{names[0]!r} has {len(classes)} rows for {graph.n_nodes} nodes."
        raise OptionError(problem, "Name another variable with {}.", "target")
    whole = np.isfinite(classes).all() and (classes % 1 == 0).all()
    return graph, classes.astype(np.int64) if whole else classes


def _called(matrices: dict[str, Any], *usual: str) -> list[str]:
    return [name for name in matrices if name.lower() in usual]


def _only_one(
    path: PathLike, matrices: dict[str, Any], names: list[str], option: str
) -> Any:
    """Return the one matrix that `names` holds, or ask for `option`."""
    if len(names) != 1 or names[0] not in matrices:
        shapes = {name: matrix.shape for name, matrix in matrices.items()}
        problem = f"{path} holds the matrices {shapes}."
        raise OptionError(problem, "Name one of them with {}.", option)
    return matrices[names[0]]


def _load(path: PathLike) -> dict[str, Any]:
    """Return the file's numeric matrices by name, those within structs too."""
    with Path(path).expanduser().open("rb") as file:
        try:
            variables = io.loadmat(file, spmatrix=False)
            for name, value in list(variables.items()):
                if getattr(value, "shape", 0) == (1, 1):
                    for field in value.dtype.names or ():
                        variables[f"{name}.{field}"] = value[field][0, 0]
            for matrix in filter(sparse.issparse, variables.values()):
                if matrix.format == "csc":
                    matrix.check_format(full_check=True)
        except Exception as error:  # SciPy has no one class for a damaged file.
            problem = f"{path} is not a whole MATLAB file of version 7 or older"
            raise ValueError(f"{problem} ({error}). Save it with -v7.") from None
    return {
        name: value
        for name, value in variables.items()
        if getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf"
    }
