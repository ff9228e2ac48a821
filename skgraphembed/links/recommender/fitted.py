"""The fit of a recommender, and its result, which answers and grows by row number."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse

from ..._utils.threads import in_threads, meanwhile, progress
from ...embedding.growing import GrowingGraph
from ...embedding.ranking import Ranking, most_similar
from ...graph import Graph, Pairing
from ...graph.events import Events
from ...graph.pairing import spread_sides
from ...linalg.csr import entry_rows, kept, largest, marking, scaled, with_entries
from .candidates import BY_PATHS, StandIns, TargetPool, draw_candidates
from .evidence import ARRIVING, BRANCHES, EITHER, Evidence, Paths, Route
from .history import History
from .ranker import Ranker
from .training import allowed_targets, gather_examples, splits_at_random, splits_by_time

#: Far more than a ranker's scores differ by.
_REPEAT_BONUS = 1000


def fit_recommender(
    graph: Graph, embed: Callable[[Graph], np.ndarray], repeats: bool, seed: int
) -> "Recommender":
    """Train a ranker on parts of the graph, then describe the whole of it."""
    rng, pairing = np.random.default_rng(seed), graph.pairing
    dated = graph.has_times and graph.n_edges > 0

    def build_evidence(part: Graph, dated: bool) -> Evidence:
        history = None
        if dated:
            n_events = len(graph.events)
            history = History.of(part.events, len(part), part.directed, n_events)
        own_rng = np.random.default_rng(seed)
        return Evidence.of(part, pairing, embed(part), history, own_rng)

    examples = None
    if dated:
        describe = partial(build_evidence, dated=True)
        splits = splits_by_time(graph, repeats)
        examples = gather_examples(splits, describe, pairing, repeats, rng)
    if examples is None:  # no times, or too few nodes on both sides of a split
        describe = partial(build_evidence, dated=False)
        splits = splits_at_random(graph, rng)
        examples = gather_examples(splits, describe, pairing, False, rng)
        # These examples have no times, so only the fixed rule could still use them.
        dated = dated and examples is None
    trained = meanwhile(lambda: examples and Ranker.trained(*examples, rng))
    evidence, ranker = build_evidence(graph, dated), trained()
    stand_ins = StandIns.none().updated(evidence, np.flatnonzero(~graph.linked()))
    return Recommender(
        GrowingGraph.of(graph), evidence, ranker, pairing.possible, stand_ins, repeats
    )


@dataclass(frozen=True, eq=False)
class Recommender:
    """A graph, what it says about pairs, and the ranker that weighs that, if any.

    It never changes, so threads may read it while `extended` makes the next one.
    """

    graph: GrowingGraph
    evidence: Evidence
    ranker: Ranker | None
    #: Which sides link to which.
    possible: sparse.csr_array
    stand_ins: StandIns
    repeats: bool
    _targets: dict[int, TargetPool] = field(default_factory=dict)

    def top_k(
        self, rows: np.ndarray, sides: np.ndarray, k: int, candidates: np.ndarray | None
    ) -> Ranking:
        """Rank the targets of rows on these sides. Row -1 gets the most popular."""
        best = Ranking.empty(len(rows), k := min(k, len(self.evidence)))
        if candidates is not None:
            allowed = np.zeros(len(self.evidence), bool)
            allowed[candidates[candidates >= 0]] = True
            targets, sides = TargetPool(self.evidence, allowed), np.zeros_like(sides)
        for side in np.unique(sides):
            if candidates is None:
                targets = self._targets_of(side)
            if len(asked := np.flatnonzero((sides == side) & (rows >= 0))):
                sources, places = np.unique(rows[asked], return_inverse=True)
                found = self._ranked(targets, sources, k)
                best.rows[asked], best.scores[asked] = (each[places] for each in found)
            if len(asked := np.flatnonzero((sides == side) & (rows < 0))):
                best.rows[asked], best.scores[asked] = self._most_popular(targets, k)
        return best

    def _targets_of(self, side: int) -> TargetPool:
        if side not in self._targets:
            self._targets[side] = TargetPool(self.evidence, self._allowed_for(side))
        return self._targets[side]

    def _allowed_for(self, side: int) -> np.ndarray:
        return allowed_targets(Pairing(self.evidence.sides, self.possible), side)

    def _ranked(self, targets: TargetPool, sources: np.ndarray, k: int) -> Ranking:
        best, evidence = Ranking.empty(len(sources), k), self.evidence

        def rank(part: slice) -> None:
            asking = sources[part]
            paths = evidence.paths(asking)
            known, own = self._edges_of(asking, paths), evidence.hop("stay", asking)
            barred = own if self.repeats else known + own
            pairs = draw_candidates(targets, asking, paths, barred, k)
            if len(self.stand_ins.nodes):
                lone = self.stand_ins.drawn_with(pairs + known, targets.allowed, k)
                pairs += kept(lone, lone.indices != asking[entry_rows(lone)])
            if self._repeats_by_weight:
                pairs += largest(scaled(known, None, targets.allowed), k)
            _write_best(self._scored(asking, paths, pairs), best, part)
            bar.update(len(asking))

        n_pairs = BY_PATHS + 4 * k + evidence.degrees[EITHER, sources]
        with progress("Suggesting", len(sources), "node") as bar:
            in_threads(rank, evidence.blocks(sources, n_pairs))
        return best

    @property
    def _repeats_by_weight(self) -> bool:
        """Without times no repeat can be learned from, so the heaviest edges lead."""
        return self.repeats and self.evidence.history is None

    def _edges_of(self, sources: np.ndarray, paths: dict) -> sparse.csr_array:
        """Return the sources' edges: the first hop, unless that leaves some out."""
        edges = paths[self.evidence.routes[0]].first
        if np.diff(edges.indptr).max() < BRANCHES:
            return edges
        edges = self.graph.leaving(sources)
        return kept(edges, edges.indices != sources[entry_rows(edges)])

    def _most_popular(self, targets: TargetPool, k: int) -> Ranking:
        best, history = Ranking.empty(1, k), self.evidence.history
        if history is None:
            nodes = targets.popular(k)
            scores = self.evidence.degrees[ARRIVING, nodes]
        else:
            nodes = np.union1d(targets.trending[:k], targets.popular(k))
            scores = history.trend(nodes)
        row = sparse.csr_array(
            (scores, nodes, [0, len(nodes)]), (1, len(self.evidence))
        )
        _write_best(row, best, slice(1))
        return best

    def scores(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        """Return the score of each pair of rows."""
        if not len(u):
            return np.empty(0)
        sources, rows = np.unique(u, return_inverse=True)
        pairs = marking(rows, v, (len(sources), len(self.evidence)))

        def score(part: slice) -> np.ndarray:
            paths = self.evidence.paths(sources[part])
            return self._scored(sources[part], paths, pairs[part]).data

        scores = in_threads(score, self.evidence.blocks(sources, np.diff(pairs.indptr)))
        return with_entries(pairs, np.concatenate(scores, dtype=float))[rows, v]

    def _scored(
        self, sources: np.ndarray, paths: dict[Route, Paths], pairs: sparse.csr_array
    ) -> sparse.csr_array:
        """Return the pairs with their scores as entries."""
        if not (len(self.stand_ins.nodes) and pairs.nnz):
            return with_entries(pairs, self._scores(sources, paths, pairs))
        rows, (linked, cosines) = (
            entry_rows(pairs),
            self.stand_ins.replace(pairs.indices),
        )
        stand_ins = marking(rows, linked, pairs.shape)
        stand_ins.data = self._scores(sources, paths, stand_ins)
        return with_entries(pairs, stand_ins[rows, linked] - (1 - cosines))

    def _scores(
        self, sources: np.ndarray, paths: dict[Route, Paths], pairs: sparse.csr_array
    ) -> np.ndarray:
        rows, evidence = entry_rows(pairs), self.evidence
        features, scores = evidence.features(sources, paths, pairs)
        if self.ranker is not None:
            # The ranker has never met a source without edges.
            linked = evidence.degrees[:2, sources].sum(axis=0) > 0
            scores = np.where(linked[rows], self.ranker(features, scores), scores)
        if self._repeats_by_weight and pairs.nnz:
            weights = self.graph.leaving(sources)[rows, pairs.indices] / evidence.unit
            scores = scores + _REPEAT_BONUS * (np.sign(weights) + np.log1p(weights))
        return scores

    def most_similar(self, rows: np.ndarray, k: int) -> Ranking:
        """Rank the nodes of each row's own side by the cosine of their vectors."""
        vectors = self.evidence.vectors[np.arange(len(self.evidence))]
        return most_similar(vectors, rows, self.evidence.sides, k)

    def explain(self, u: np.ndarray, v: np.ndarray, k: int) -> Ranking:
        """Rank for each pair the neighbours of u by their share in its paths to v."""
        evidence = self.evidence
        best = Ranking.empty(len(u), min(k, len(evidence)))

        def rank(part: slice) -> None:
            _write_best(evidence.contributions(u[part], v[part]), best, part)

        in_threads(rank, evidence.blocks(v, evidence.degrees[EITHER, u]))
        return best

    def check_can_add(self, new: Graph) -> None:
        """Refuse nodes of unknown types, and times of another kind."""
        like = self.graph.first
        if new.type_codes is not None:
            strange = new.nodes[new.type_codes >= self.possible.shape[0]]
            if len(strange := strange[self.graph.find(strange) < 0]):
                raise ValueError(
                    f"The node {strange.tolist()[0]!r} has none of the fitted types "
                    f"{like.type_names}. Give it one, or fit again."
                )
        if new.has_times and like.has_times:
            firsts = [
                each.events.take(np.arange(min(len(each.events), 1)))
                for each in (like, new)
            ]
            Events.concatenate(firsts, like.index, like.directed)  # which checks them

    def extended(self, new: Graph, vectors: np.ndarray, add_up: bool) -> Self:
        """Return this with more edges and nodes, of which `vectors` may embed some.

        Weights that do not add up replace the known ones.
        """
        graph, rows = self.graph.added(new, add_up)
        order = np.argsort(rows)
        nodes, vectors, events = rows[order], vectors[order], new.events.moved(rows)
        evidence = replace(
            self.evidence,
            sides=self._sides_with(new, rows, graph.n_nodes),
            history=self._history_with(events, nodes, graph.n_nodes, add_up),
        )
        leaving = graph.leaving(nodes)
        edges = [leaving, graph.arriving(nodes) if evidence.directed else leaving]
        evidence = evidence.updated(nodes, edges, vectors, np.random.default_rng(0))
        stand_ins = self.stand_ins.updated(evidence, nodes)
        result = replace(
            self, graph=graph, evidence=evidence, stand_ins=stand_ins, _targets={}
        )
        # Weights that add up only rise, so the most popular are among few.
        for side, targets in self._targets.copy().items() if add_up else ():
            result._targets[side] = targets.updated(
                evidence, result._allowed_for(side), nodes
            )
        return result

    def _history_with(
        self, events: Events, nodes: np.ndarray, n_nodes: int, add_up: bool
    ) -> History | None:
        if (history := self.evidence.history) is None:
            return None
        before = self.graph.leaving(nodes)
        before.resize(len(nodes), n_nodes)
        known = np.zeros(len(events), bool)
        if len(events):
            known = before[np.searchsorted(nodes, events.sources), events.targets] > 0
        if not add_up:  # a whole graph lists the rows that were counted before, too
            fresh = ~known
            if events.times is not None:
                fresh |= events.numeric_times() > history.latest_time
            events, known = events.take(fresh), known[fresh]
        return history.with_events(events, known, n_nodes)

    def _sides_with(self, new: Graph, rows: np.ndarray, n_nodes: int) -> np.ndarray:
        """Give each later node the side of its type, or one that suits its edges."""
        old, possible = self.evidence.sides, self.possible
        sides = np.append(old, np.full(n_nodes - len(old), -1, old.dtype))
        later = rows >= len(old)
        if new.type_codes is not None:
            sides[rows[later]] = new.type_codes[later]
            return sides
        links = (possible + possible.T).tocsr()
        partners = np.append(links.indices, 0)[links.indptr[:-1]]
        events = new.events.moved(rows)
        ends = np.array([events.sources, events.targets])
        spread_sides(sides, ends, partners)
        if len(unknown := rows[sides[rows] < 0]):
            # In a row that has no known end, the source is of the usual kind.
            sides[ends[0, (sides[ends] < 0).all(axis=0)]] = self.usual_side
            spread_sides(sides, ends, partners)
            sides[unknown[sides[unknown] < 0]] = self.usual_side
        return sides

    @property
    def usual_side(self) -> int:
        """The side of the first node that has an edge, which is that of a source."""
        return self.evidence.sides[self.evidence.degrees[:2].any(axis=0).argmax()]

    def state(self) -> dict[str, Any]:
        """Return what is stored."""
        state = {name: value for name, value in vars(self).items() if name[0] != "_"}
        return state | {"graph": self.graph.whole}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Undo `state`."""
        rest = {name: value for name, value in state.items() if name != "graph"}
        return cls(GrowingGraph.of(state["graph"]), **rest)


def _write_best(scores: sparse.csr_array, best: Ranking, part: slice) -> None:
    """Write each row's largest entries to these rows of `best`, in falling order."""
    scores = largest(scores, best.rows.shape[1])
    rows = entry_rows(scores)
    order = np.lexsort([-scores.data, rows])
    ranks = np.arange(scores.nnz) - scores.indptr[rows]
    best.rows[part][rows, ranks] = scores.indices[order]
    best.scores[part][rows, ranks] = scores.data[order]
