"""The result of a recommender's fit, which answers and grows by row number."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ..._utils.lazy import lazy
from ..._utils.pairs import pair_keys
from ..._utils.threads import in_threads, progress
from ...embedding.decoders import Cosine
from ...embedding.growing import GrowingGraph
from ...embedding.ranking import Ranking, nearest
from ...embedding.tables import GrowingTables
from ...graph import Graph, Pairing
from ...graph.events import Events
from ...graph.times import form_of
from ...linalg.csr import count_pairs, entry_rows, row_maxima, scaled, with_entries
from ...linalg.dense import reciprocal
from ...linalg.top_k import sparse_top_k
from ..ranker import Ranker
from .candidates import BY_PATHS, Targets, draw_candidates
from .cold_start import ColdStart
from .evidence import EITHER, Evidence
from .features import contributions, describe_pairs
from .history import History
from .routes import Paths, Route
from .tables import without_self

#: Far more than a ranker's scores differ by.
_REPEAT_BONUS = 1000
#: The most that shared neighbours add to a cosine. More finds no more of what is bought
#: together, and fewer nodes of the same community.
_OVERLAP_BONUS = 0.5
#: What a `GrowingGraph` holds beside the fitted graph.
_GROWTH = "n_nodes", "later", "later_rows", "replaced"


@dataclass(frozen=True, eq=False)
class Recommender:
    """All that `LinkRecommender` learns: a graph, its evidence, and any ranker.

    It never changes, so threads may read it while `extended` makes the next one.
    """

    graph: GrowingGraph
    evidence: Evidence
    ranker: Ranker | None
    #: Which sides link to which.
    possible: sparse.csr_array
    cold_start: ColdStart
    repeats: bool
    _targets_by_side: dict[int, Targets] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, graph: Graph, evidence: Evidence, ranker: Ranker | None, repeats: bool
    ) -> Self:
        """Put together what a fit has made."""
        possible, cold_start = graph.pairing.possible, ColdStart.of(evidence)
        return cls(
            GrowingGraph.of(graph), evidence, ranker, possible, cold_start, repeats
        )

    @property
    def pairing(self) -> Pairing:
        """Which pairs of nodes could be edges."""
        return Pairing(self.evidence.sides, self.possible)

    @property
    def usual_side(self) -> int:
        """The side of the first node that has an edge, which is that of a source."""
        has_edges = self.evidence.degrees[:EITHER].any(axis=0)
        return self.evidence.sides[has_edges.argmax()]

    def top_k(
        self, rows: np.ndarray, sides: np.ndarray, k: int, candidates: np.ndarray | None
    ) -> Ranking:
        """Rank the targets of rows on these sides. Row -1 gets the most popular."""
        k = min(k, len(self.evidence))
        if candidates is not None:
            allowed = np.zeros(len(self.evidence), bool)
            allowed[candidates[candidates >= 0]] = True
            return self._top_k(rows, Targets(self.evidence, allowed), k)
        best = Ranking.empty(len(rows), k)
        for side in np.unique(sides):
            if side not in self._targets_by_side:
                allowed = self.pairing.targets(side)
                self._targets_by_side[side] = Targets(self.evidence, allowed)
            asked = sides == side
            found = self._top_k(rows[asked], self._targets_by_side[side], k)
            best.rows[asked], best.scores[asked] = found
        return best

    def _top_k(self, rows: np.ndarray, targets: Targets, k: int) -> Ranking:
        """Rank the same targets for all of these rows, a block at a time."""
        best = Ranking.empty(len(rows), k)
        known = np.flatnonzero(rows >= 0)
        sources = rows[known]

        def rank(block: slice) -> None:
            paths = self.evidence.paths(sources[block])
            pairs = self._candidates(sources[block], paths, targets, k)
            _write_best(self._scored(sources[block], paths, pairs), best, known[block])
            bar.update(pairs.shape[0])

        n_pairs = BY_PATHS + 4 * k + self.evidence.degrees[EITHER, sources]
        with progress("Suggesting", len(sources), "node") as bar:
            in_threads(rank, self.evidence.blocks(sources, n_pairs))
        if len(sources) < len(rows):
            nodes, scores = targets.for_strangers(k)
            best.rows[rows < 0, : len(nodes)] = nodes
            best.scores[rows < 0, : len(nodes)] = scores
        return best

    def _candidates(
        self, sources: np.ndarray, paths: dict[Route, Paths], targets: Targets, k: int
    ) -> sparse.csr_array:
        """Return a row for each source, with the targets that are worth a score."""
        neighbours = without_self(self.graph.leaving(sources), sources)
        excluded = self.evidence.hop("stay", sources)
        if not self.repeats:
            excluded = excluded + neighbours
        pairs = draw_candidates(targets, sources, paths, excluded, k)
        if len(self.cold_start.nodes):
            liked = pairs + self.evidence.hop("out", sources)
            cold = self.cold_start.candidates(liked, targets.allowed, k)
            pairs += without_self(cold, sources)
        if self._repeats_by_weight:
            pairs += sparse_top_k(scaled(neighbours, None, targets.allowed), k)
        return pairs

    @property
    def _repeats_by_weight(self) -> bool:
        """Without times no repeat can be learned from, so the heaviest edges lead."""
        return self.repeats and self.evidence.history is None

    def scores(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Return the score of each pair of rows."""
        if not len(u):
            return np.empty(0)
        sources, rows = np.unique(u, return_inverse=True)
        pairs = count_pairs(rows, v, (len(sources), len(self.evidence)))

        def score(block: slice) -> np.ndarray:
            paths = self.evidence.paths(sources[block])
            return self._scored(sources[block], paths, pairs[block]).data

        scores = in_threads(score, self.evidence.blocks(sources, np.diff(pairs.indptr)))
        return with_entries(pairs, np.concatenate(scores, dtype=float))[rows, v]

    def _scored(
        self, sources: np.ndarray, paths: dict[Route, Paths], pairs: sparse.csr_array
    ) -> sparse.csr_array:
        """Return the pairs with their scores as entries."""
        if not len(self.cold_start.nodes) or not pairs.nnz:
            return with_entries(pairs, self._scores(sources, paths, pairs))
        # A cold target scores as its nearest node does, less the distance between them.
        rows = entry_rows(pairs)
        linked, cosines = self.cold_start.substitutes(pairs.indices)
        substitutes = count_pairs(rows, linked, pairs.shape)
        substitutes.data = self._scores(sources, paths, substitutes)
        return with_entries(pairs, substitutes[rows, linked] - (1 - cosines))

    def _scores(
        self, sources: np.ndarray, paths: dict[Route, Paths], pairs: sparse.csr_array
    ) -> np.ndarray:
        """Score the entries of `pairs` by the ranker, or else by the fixed rule."""
        rows, evidence = entry_rows(pairs), self.evidence
        features, scores = describe_pairs(evidence, sources, paths, pairs)
        if self.ranker is not None:
            # The ranker has never met a source without edges.
            learned = self.ranker.scores(features, scores)
            scores = np.where(evidence.has_edges(sources)[rows], learned, scores)
        if self._repeats_by_weight and pairs.nnz:
            weights = self.graph.leaving(sources)[rows, pairs.indices] / evidence.unit
            scores = scores + _REPEAT_BONUS * (np.sign(weights) + np.log1p(weights))
        return scores

    def most_similar(
        self, rows: np.ndarray, k: int, candidates: np.ndarray | None
    ) -> Ranking:
        """Rank nodes by the cosine of their vectors plus their shared neighbours.

        Vectors blur the closest nodes, but also compare those that share no neighbour.
        """
        tables, placed = GrowingTables.of(self._cosine), self._cosine.scales > 0
        sides = self.evidence.sides
        return nearest(tables, rows, sides, placed, k, candidates, self._overlaps)

    @lazy
    def _cosine(self) -> Cosine:
        vectors = self.evidence.vectors[np.arange(len(self.evidence))]
        return Cosine(vectors, vectors)

    def _overlaps(self, rows: np.ndarray) -> sparse.csr_array:
        """Compare nodes by their neighbours. Each row's best gets the full bonus."""
        overlaps = self.evidence.similarity("similar_sources", rows)
        if self.evidence.directed:
            overlaps += self.evidence.similarity("similar_targets", rows)
        return scaled(overlaps, _OVERLAP_BONUS * reciprocal(row_maxima(overlaps)))

    def explain(self, u: np.ndarray, v: np.ndarray, k: int) -> Ranking:
        """Rank for each pair the neighbours of u by their share in its paths to v."""
        evidence, places = self.evidence, np.arange(len(u))
        best = Ranking.empty(len(u), min(k, len(evidence)))

        def rank(block: slice) -> None:
            shares = contributions(evidence, u[block], v[block])
            _write_best(shares, best, places[block])

        in_threads(rank, evidence.blocks(v, evidence.degrees[EITHER, u]))
        return best

    def extended(self, new: Graph, vectors: np.ndarray, add_up: bool) -> Self:
        """Return this with more edges and nodes, of which `vectors` may embed some.

        Weights that do not add up replace the known ones.
        """
        if self.graph.first.has_times:
            _check_times(self.graph.first.list_edges(), new.list_edges())
        graph, rows = self.graph.added(new, add_up)
        order = np.argsort(rows)
        nodes, events = rows[order], new.events.moved(rows)
        evidence = replace(
            self.evidence,
            sides=self._sides_with(new, rows, graph.n_nodes),
            history=self._history_with(events, graph.n_nodes, add_up),
        )
        leaving = graph.leaving(nodes)
        arriving = graph.arriving(nodes) if evidence.directed else leaving
        evidence = evidence.updated(nodes, leaving, arriving, vectors[order])
        cold_start = self.cold_start.updated(evidence, nodes)
        result = replace(self, graph=graph, evidence=evidence, cold_start=cold_start)
        if add_up:  # Degrees have only risen, so the most popular are among few nodes.
            for side, targets in self._targets_by_side.copy().items():
                targets = targets.updated(evidence, result.pairing.targets(side), nodes)
                result._targets_by_side[side] = targets
        return result

    def _sides_with(self, new: Graph, rows: np.ndarray, n_nodes: int) -> np.ndarray:
        """Give each later node the side of its type, or one that suits its edges."""
        is_later, types = rows >= len(self.evidence), None
        if new.type_codes is not None:
            types = new.type_codes[is_later]
            unknown = new.nodes[is_later][types >= self.possible.shape[0]]
            if len(unknown):
                raise ValueError(
                    f"The node {unknown.tolist()[0]!r} has none of the fitted types "
                    f"{self.graph.first.type_names}. Give it one, or fit again."
                )
        ends = rows[np.array([new.events.sources, new.events.targets])]
        return self.pairing.extended(ends, n_nodes, self.usual_side, types).sides

    def _history_with(
        self, events: Events, n_nodes: int, add_up: bool
    ) -> History | None:
        """Return the history with those of the events that it has not counted."""
        history = self.evidence.history
        if history is None:
            return None
        if not len(events):  # There are only new nodes, for which the tables grow.
            events = replace(events, times=np.zeros(0))
            return history.with_events(events, np.zeros(0, bool), n_nodes)
        sources, rows = np.unique(events.sources, return_inverse=True)
        edges = self.graph.leaving(sources)
        edges.resize(len(sources), n_nodes)
        known_weights = edges[rows, events.targets]
        if not add_up:
            # A whole graph lists the counted rows too. They are each pair's earliest,
            # up to its known weight, and none is after the latest known time.
            times = events.numeric_times()
            directed = self.evidence.directed
            pairs = pair_keys(events.sources, events.targets, n_nodes, directed)
            by_time = pd.Series(events.weights).take(np.argsort(times, kind="stable"))
            totals = by_time.groupby(pd.Series(pairs)).cumsum().sort_index().to_numpy()
            is_new = totals > known_weights * (1 + 1e-9)
            is_new |= times > history.latest_time
            events, known_weights = events.take(is_new), known_weights[is_new]
        return history.with_events(events, known_weights > 0, n_nodes)

    def state(self) -> dict[str, Any]:
        """Return what is stored.

        The fitted graph stays apart from the later one, as the embedder has it too.
        """
        state = {name: value for name, value in vars(self).items() if name[0] != "_"}
        growth = {name: getattr(self.graph, name) for name in _GROWTH}
        return state | {"graph": self.graph.first, "growth": growth}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `state`."""
        state = dict(state)
        graph = replace(GrowingGraph.of(state.pop("graph")), **state.pop("growth"))
        return cls(graph, **state)


def _check_times(fitted: Events, new: Events) -> None:
    """Refuse edges that cannot be put in one order with dated ones."""
    if fitted.times is None or not len(new):
        return
    if new.times is None:
        raise ValueError(
            "The fitted edges have times, so later ones need them too. Pass the column "
            "of times, such as pandas.Timestamp.now() for what is happening now."
        )
    ours, theirs = form_of(fitted.times, fitted.zone), form_of(new.times, new.zone)
    if ours != theirs:
        raise ValueError(f"The fitted times are {ours}, but these are {theirs}.")


def _write_best(scores: sparse.csr_array, best: Ranking, places: np.ndarray) -> None:
    """Write each row's largest entries to one of these places in `best`."""
    scores = sparse_top_k(scores, best.rows.shape[1])
    rows = entry_rows(scores)
    order = np.lexsort([-scores.data, rows])  # A stable sort keeps the order of ties.
    ranks = np.arange(scores.nnz) - scores.indptr[rows]
    best.rows[places[rows], ranks] = scores.indices[order]
    best.scores[places[rows], ranks] = scores.data[order]
