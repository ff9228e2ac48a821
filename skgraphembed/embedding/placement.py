"""Give rows to nodes that have none, from their neighbours' rows."""

from collections.abc import Callable, Hashable

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..graph import Graph
from ..linalg.csr import entry_rows, with_entries, without_loops
from ..linalg.dense import RowBlocks, row_lengths, with_row_length
from ..linalg.propagate import propagate, step_matrix
from .decoders import Decoder
from .encoding import Encoding
from .extension import Arrivals

_SWEEPS = 10


class Placement:
    """Fills all rows of a table from those in the mask `anchors`.

    Each other node starts as its nearest anchor, however far, and is then averaged
    with its neighbours in either direction. One that reaches no anchor gets zeros.
    """

    def __init__(self, adjacency: sparse.csr_array, anchors: np.ndarray) -> None:
        links = without_loops(adjacency)
        links = links + links.T
        # A first step is a little longer from an earlier anchor. So of equally near
        # anchors the latest wins, whatever else the graph holds.
        delays = anchors * np.linspace(0.5, 0, len(anchors))
        *_, nearest = csgraph.dijkstra(
            with_entries(links, 1 + delays[entry_rows(links)]),
            indices=np.flatnonzero(anchors),
            min_only=True,
            return_predecessors=True,
        )
        #: The anchor that each row copies at first, or -1 for a row of zeros.
        self.origins = np.maximum(nearest, -1)
        self._others = np.flatnonzero(~anchors)
        edges = links[self._others]
        self._step = RowBlocks(step_matrix(edges))
        # One sweep is exact if the other nodes have only anchors for neighbours.
        self._n_sweeps = 1 if anchors[edges.indices].all() else _SWEEPS

    def fill(self, table: np.ndarray) -> np.ndarray:
        """Return the table with a row for every node; the anchors' do not move."""
        filled = table[self.origins].astype(np.float32, copy=False)
        filled[self.origins < 0] = 0
        for _ in range(self._n_sweeps):
            filled[self._others] = self._step @ filled
        return filled

    def fill_keeping_length(self, table: np.ndarray) -> np.ndarray:
        """Like `fill`, but undo the shrinking that averaging causes."""
        filled, lengths = self.fill(table), self.fill(row_lengths(table))
        others = self._others
        filled[others] = with_row_length(filled[others], lengths[others])
        return filled


def mean_of_neighbours(
    arrivals: Arrivals, decoder: Decoder, features_for: Callable[[Hashable], np.ndarray]
) -> Encoding:
    """Give each later node the weighted mean of its neighbours, or zeros without any.

    `features_for` gives the table whose rows a node of some type should average.
    """
    # The work is done on a small graph of the arrivals and their neighbours.
    edges = arrivals.edges
    nodes = np.union1d(arrivals.rows, edges.indices)
    arriving = np.searchsorted(nodes, arrivals.rows)
    anchors = np.ones(len(nodes), bool)
    anchors[arriving] = False
    sources = arriving[entry_rows(edges)]
    targets = np.searchsorted(nodes, edges.indices)
    # An edge between two arrivals is listed twice, and the others once.
    weights = edges.data * np.where(anchors[targets], 1, 0.5)
    links = sparse.csr_array((weights, (sources, targets)), (len(nodes),) * 2)
    placement = Placement(links, anchors)

    fitted_rows = np.where(anchors, nodes, 0)  # the arrivals' rows are overwritten
    decoder = decoder.take(fitted_rows).with_rows(placement.fill, placement.origins)
    index = arrivals.graph.index_of(arrivals.rows)
    codes = np.zeros(len(index), int) if index.codes is None else index.codes
    features = np.zeros((len(index), 1), np.float32)
    for code in np.unique(codes):
        table = features_for(index.type_names[code] if index.type_names else None)
        means = placement.fill_keeping_length(table[fitted_rows])[arriving]
        features = np.where((codes == code)[:, None], means, features)
    return Encoding(features, decoder.take(arriving))


def features_for_type(
    graph: Graph, features: np.ndarray, learned: np.ndarray, node_type: Hashable
) -> np.ndarray:
    """Return the learned vectors, with each item's replaced by the mean of its users.

    Many methods give the two sides of a graph unlike vectors, so to a classifier a
    mean of items would not pass for a new user. `node_type` is that of the new node.
    """
    features, rows = features[: len(graph)], np.arange(len(graph))
    alike = np.pad(learned, (0, len(graph) - len(learned)))
    if graph.type_codes is None:
        across = ~graph.pairing.same_side(rows, rows)
    else:
        across = np.array([name != node_type for name in graph.type_names])
        across = across[graph.type_codes]
        alike &= ~across
    if not across.any():
        return features
    links = graph.to_undirected().adjacency
    links = with_entries(links, links.data * alike[links.indices])
    rows = np.flatnonzero(across & (links.sum(axis=1) > 0))
    mean, table = step_matrix(links[rows]), features.copy()
    if len(rows):
        lengths = mean @ row_lengths(features)
        table[rows] = with_row_length(propagate(mean, features), lengths)
    return table
