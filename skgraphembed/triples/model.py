"""The result of a fit. It ranks, scores and explains by rows, and never changes."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._utils.pairs import pair_keys
from .._utils.storage import stored_as
from .._utils.threads import blocks, in_threads
from ..embedding.ranking import Ranking
from ..linalg.csr import entry_rows
from ..linalg.top_k import sparse_top_k
from ..links.ranker import Ranker
from .candidates import N_CANDIDATES, QUESTIONS_PER_BLOCK, Candidates, Pairs
from .facts import Facts, Triples
from .paths import relations_in
from .rules import Rules
from .votes import Votes, paths_by_rules, votes_of_peers

_PAIRS_PER_BLOCK = 2**14


class Proof(NamedTuple):
    """A rule that gives a triple, and the entities that it passes from head to tail."""

    confidence: float
    relations: list[int]
    entities: list[int]
    #: Whether it holds for this fact and this tail only, as "lives_in Oslo" does.
    has_constants: bool


@stored_as("triple_model")
@dataclass(frozen=True, eq=False)
class Model:
    """Facts, the rules that were learned, and a ranker of their votes."""

    facts: Facts
    rules: Rules
    ranker: Ranker | None

    def top_k(
        self,
        questions: Triples,
        k: int,
        among: np.ndarray | None,
        is_possible: Callable[[Triples], np.ndarray],
    ) -> Ranking:
        """Rank all new tails `among` some entities, or the possible ones with votes."""
        n_scored = max(k, N_CANDIDATES) if among is None else len(among)
        best = Ranking.empty(len(questions.heads), min(k, self.facts.n_entities))

        def rank(block: slice) -> None:
            candidates = Candidates(self.facts, self.rules, questions.take(block))
            n_questions = block.stop - block.start
            if among is None:
                pairs, _ = candidates.likeliest(n_scored)
                pairs = pairs.take(is_possible(candidates.triples(pairs)))
            else:
                asked = np.arange(n_questions).repeat(n_scored)
                pairs = Pairs(asked, np.tile(among, n_questions))
                pairs = pairs.take(candidates.are_new(pairs))
            shape = n_questions, self.facts.n_entities
            scores = sparse.csr_array((self._score(candidates, pairs), pairs), shape)
            scores = sparse_top_k(scores, k, sort=True)
            rows = entry_rows(scores)
            cells = block.start + rows, np.arange(scores.nnz) - scores.indptr[rows]
            best.rows[cells], best.scores[cells] = scores.indices, scores.data

        size = min(QUESTIONS_PER_BLOCK, 16 * _PAIRS_PER_BLOCK // max(n_scored, 1))
        in_threads(rank, blocks(len(questions.heads), size))
        return best

    def scores(self, triples: Triples) -> np.ndarray:
        """Score the tail of each triple. A known one is scored as if it were not."""
        # Triples with the same question share its votes.
        asked = np.column_stack(self._as_questions(triples))
        distinct, numbers = np.unique(asked, axis=0, return_inverse=True)
        questions, numbers = Triples(*distinct.T), numbers.ravel()
        order = np.argsort(numbers)
        firsts = np.searchsorted(numbers[order], np.arange(len(distinct) + 1))
        scores = np.empty(len(numbers))

        def score(block: slice) -> None:
            places = order[firsts[block.start] : firsts[block.stop]]
            candidates = Candidates(self.facts, self.rules, questions.take(block))
            pairs = Pairs(numbers[places] - block.start, triples.tails[places])
            scores[places] = self._score(candidates, pairs)

        in_threads(score, blocks(len(distinct), QUESTIONS_PER_BLOCK))
        return scores

    def ranks(self, triples: Triples, true: Facts) -> np.ndarray:
        """Return each new tail's rank among all entities, but those that are `true`.

        Ties get their mean rank. All that are no candidates tie for the last places.
        """
        n_entities = self.facts.n_entities

        def rank(block: slice) -> np.ndarray:
            wanted, count = triples.take(block), block.stop - block.start
            candidates = Candidates(self.facts, self.rules, wanted.without_tails())
            pairs, _ = candidates.likeliest()
            scores = self._score(candidates, pairs)
            own = np.full(count, -np.inf)
            is_own = pairs.tails == wanted.tails[pairs.questions]
            own[pairs.questions[is_own]] = scores[is_own]

            is_false = ~true.contains(candidates.triples(pairs))
            asked, scores = pairs.questions[is_false], scores[is_false]
            n_above = np.bincount(asked, scores > own[asked], count)
            n_level = np.bincount(asked, scores == own[asked], count)
            n_false = n_entities - true.count_tails(wanted.heads, wanted.relations)
            n_false -= self.facts.count_tails(wanted.heads, wanted.relations)
            n_level = np.where(own > -np.inf, n_level, n_false - n_above)
            return 1 + n_above + n_level / 2

        parts = blocks(len(triples.heads), QUESTIONS_PER_BLOCK)
        return np.concatenate(in_threads(rank, parts))

    def proofs(self, triples: Triples, k: int) -> list[list[Proof]]:
        """Return the `k` best rules that give each triple, each with a path."""
        parts = blocks(len(triples.heads), QUESTIONS_PER_BLOCK)
        found = in_threads(lambda block: self._proofs(triples.take(block), k), parts)
        return [
            sorted(proofs, key=lambda proof: -proof.confidence)[:k]
            for proofs in chain.from_iterable(found)
        ]

    def _proofs(self, triples: Triples, k: int) -> list[list[Proof]]:
        """Return each triple's `k` best rules of each length, and with constants."""
        questions, n_relations = self._as_questions(triples), self.facts.n_relations
        proofs: list[list[Proof]] = [[] for _ in triples.heads]
        for paths, votes in paths_by_rules(self.facts, self.rules, questions):
            for at in _best_votes(votes, paths.codes, triples.tails, k):
                body = relations_in(int(paths.codes[at]), n_relations)[1:]
                proof = Proof(votes.weights[0][at], body, [*paths.entities[at]], False)
                proofs[votes.questions[at]].append(proof)

        votes, (peers, shared, values) = votes_of_peers(self.facts, questions)
        rules = pair_keys(shared, values, self.facts.n_entities)
        for at in _best_votes(votes, rules, triples.tails, k):
            asked = votes.questions[at]
            body = [shared[at], shared[at] ^ 1, triples.relations[asked]]
            entities = [triples.heads[asked], values[at], peers[at], votes.tails[at]]
            proofs[asked].append(Proof(votes.weights[0][at], body, entities, True))
        return proofs

    def _as_questions(self, triples: Triples) -> Triples:
        """Return the question of each triple, which hides it if it is known."""
        is_known = self.facts.contains(triples)
        return triples._replace(tails=np.where(is_known, triples.tails, -1))

    def _score(self, candidates: Candidates, pairs: Pairs) -> np.ndarray:
        scores = np.empty(len(pairs.tails), np.float32)
        for block in blocks(len(scores), _PAIRS_PER_BLOCK):
            features, rule = candidates.describe(pairs.take(block))
            scores[block] = self.ranker.scores(features, rule) if self.ranker else rule
        return scores


def _best_votes(
    votes: Votes, rules: np.ndarray, tails: np.ndarray, k: int
) -> np.ndarray:
    """Return the position of a vote from each of each tail's `k` best rules."""
    confidences = votes.weights[0]
    places = np.flatnonzero((votes.tails == tails[votes.questions]) & (confidences > 0))
    uses = np.column_stack([votes.questions[places], rules[places]])
    places = places[np.unique(uses, axis=0, return_index=True)[1]]
    places = places[np.lexsort([-confidences[places], votes.questions[places]])]
    questions = votes.questions[places]
    ranks = np.arange(len(places)) - np.searchsorted(questions, questions)
    return places[ranks < k]
