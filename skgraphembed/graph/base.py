"""What a graph holds: read-only arrays, their fingerprint and their stored form."""

import copy
import hashlib
import pickle
from typing import Any, Self

import numpy as np
from scipy import sparse

from .._utils.lazy import lazy
from .attributes import Attributes
from .ids import NodeIndex
from .pairing import Pairing, find_pairing
from .values import as_objects


class GraphParts:
    """The half of `Graph` that is read. The other half builds and derives graphs."""

    def _hold(
        self,
        matrix: sparse.csr_array,
        index: NodeIndex,
        directed: bool,
        labels: np.ndarray | None = None,
        edge_labels: np.ndarray | None = None,
        attributes: tuple[Attributes, ...] = (),
    ) -> None:
        parts = matrix.data, matrix.indices, matrix.indptr, index.keys, index.codes
        for array in (*parts, labels, edge_labels):
            if array is not None:
                array.flags.writeable = False
        matrix.has_canonical_format = True
        self._matrix, self._index, self._directed = matrix, index, bool(directed)
        self._labels, self._edge_labels = labels, edge_labels
        self._attributes = attributes

    @classmethod
    def _of(cls, *parts: Any, **named: Any) -> Self:
        """Hold parts that are checked and our own, without a copy."""
        graph = cls.__new__(cls)
        graph._hold(*parts, **named)
        return graph

    def _with(self, **changes: Any) -> Self:
        names = "matrix", "index", "directed", "labels", "edge_labels", "attributes"
        return self._of(**{name: getattr(self, f"_{name}") for name in names} | changes)

    @property
    def adjacency(self) -> sparse.csr_array:
        """The read-only float64 CSR matrix; symmetric unless `directed`."""
        return copy.copy(self._matrix)  # so that its attributes cannot be rebound

    @property
    def nodes(self) -> np.ndarray:
        """The id of each row: int64 if all are integers, else objects."""
        return self._index.nodes

    @property
    def directed(self) -> bool:
        """Whether edges have a direction."""
        return self._directed

    @property
    def labels(self) -> np.ndarray | None:
        """The label of each node, if the graph has any."""
        return self._labels

    @property
    def edge_labels(self) -> np.ndarray | None:
        """The label of each stored entry of `adjacency`, if the graph has any."""
        return self._edge_labels

    @property
    def types(self) -> np.ndarray | None:
        """The type of each node, if the graph has types."""
        codes = self.type_codes
        return None if codes is None else as_objects(self.type_names)[codes]

    @property
    def type_names(self) -> tuple:
        """The distinct types; empty if the graph has none."""
        return self._index.type_names

    @property
    def type_codes(self) -> np.ndarray | None:
        """The place of each node's type in `type_names`."""
        return self._index.codes

    @property
    def attributes(self) -> tuple[Attributes, ...]:
        """A block for each type that has any: its `node_type`, `rows` and `values`."""
        return self._attributes

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self._index)

    @property
    def n_edges(self) -> int:
        """The number of distinct edges, self-loops included."""
        if self.directed:
            return self._matrix.nnz
        return int(self._matrix.nnz + np.count_nonzero(self._matrix.diagonal())) // 2

    @property
    def index(self) -> NodeIndex:
        """The lookup from ids to rows."""
        return self._index

    @lazy
    def pairing(self) -> Pairing:
        """Which pairs could be edges: u→v, if ``possible[sides[u], sides[v]]``."""
        n_types = len(self.type_names)
        return find_pairing(self._matrix, self.directed, self.type_codes, n_types)

    @lazy
    def digest(self) -> str:
        """A fingerprint of everything but the ids."""
        digest = hashlib.sha256(f"{self.directed} {self.n_nodes}".encode())
        for array in (self._matrix.indptr, self._matrix.indices, self._matrix.data):
            digest.update(np.ascontiguousarray(array).data)
        blocks = [block.state() for block in self.attributes] or None
        rest = self.type_codes, self.labels, self.edge_labels, blocks
        if any(part is not None for part in rest):
            _feed(digest, (self.type_names, *rest))
        return digest.hexdigest()

    def linked(self) -> np.ndarray:
        """Return which nodes have an edge to or from another node."""
        loops = self._matrix.diagonal() > 0
        arriving = np.bincount(self._matrix.indices, minlength=self.n_nodes)
        return (np.diff(self._matrix.indptr) > loops) | (arriving > loops)

    def __len__(self) -> int:
        return self.n_nodes

    def __repr__(self) -> str:
        parts = [f"{self.n_nodes} nodes", f"{self.n_edges} edges"]
        parts.append("directed" if self.directed else "undirected")
        if width := sum(block.values.shape[1] for block in self.attributes):
            parts.append(f"{width} attributes")
        if self.type_codes is not None:
            counts = np.bincount(self.type_codes, minlength=len(self.type_names))
            each = map("{} {}".format, counts[:10], self.type_names)
            parts.append(f"types: {', '.join(each)}{', ...' * (len(counts) > 10)}")
        return f"Graph({', '.join(parts)})"

    def __deepcopy__(self, memo: dict) -> Self:
        return self

    def __getstate__(self) -> dict:
        # Plain arrays outlive changes to the classes of SciPy and pandas.
        matrix, (keys, *typing) = self._matrix, self._index.parts()
        return {
            "csr": (matrix.data, matrix.indices, matrix.indptr),
            "nodes": keys,
            "typing": typing,
            "directed": self._directed,
            "labels": self._labels,
            "edge_labels": self._edge_labels,
            "attributes": [block.state() for block in self._attributes],
        }

    def __setstate__(self, state: dict) -> None:
        index = NodeIndex(state["nodes"], *state.get("typing", ()))
        self._hold(
            sparse.csr_array(state["csr"], shape=(len(index),) * 2),
            index,
            state["directed"],
            state["labels"],
            state.get("edge_labels"),
            tuple(Attributes.from_state(*each) for each in state.get("attributes", ())),
        )


def _feed(digest: Any, value: Any) -> None:
    """Add nested sequences of arrays and plain values to a hash."""
    if isinstance(value, tuple | list):
        digest.update(f"[{len(value)}".encode())
        for item in value:
            _feed(digest, item)
    elif not isinstance(value, np.ndarray):
        digest.update(f"{value!r},".encode())
    elif value.dtype == object:  # pickled, as the repr of an array leaves values out
        digest.update(pickle.dumps(value.tolist()))
    else:
        digest.update(f"{value.dtype}{value.shape}".encode())
        digest.update(np.ascontiguousarray(value).ravel().data)
