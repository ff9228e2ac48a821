"""Add up the votes for each tail, choose the likeliest, and describe them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.pairs import pair_keys
from ..linalg.top_k import sparse_top_k
from .facts import Facts, Triples, entries_of
from .rules import Rules
from .votes import (
    Votes,
    frequent_tails,
    paths_by_rules,
    votes_of_known_tails,
    votes_of_peers,
)

#: The ranker sees so many tails of a question. More did not rank better.
N_CANDIDATES = 128
QUESTIONS_PER_BLOCK = 32
#: A tail's type is judged by at most so many of its relations.
_MAX_RELATIONS = 64
#: This is added to a confidence before its logarithm is taken.
_FLOOR = 1e-3


class Pairs(NamedTuple):
    """Questions by their position, each with a tail."""

    questions: np.ndarray
    tails: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Pairs":
        """Return some of the pairs."""
        return Pairs(self.questions[which], self.tails[which])


class Candidates:
    """The tails that got any vote in a block of questions, and their totals."""

    def __init__(self, facts: Facts, rules: Rules, questions: Triples) -> None:
        self.facts, self.questions = facts, questions
        kinds = [
            frequent_tails(facts, questions),
            votes_of_peers(facts, questions).votes,
            votes_of_known_tails(facts, questions),
            *(votes for _, votes in paths_by_rules(facts, rules, questions)),
        ]
        keys = [self._keys(votes) for votes in kinds]
        numbers, distinct = pd.factorize(np.concatenate(keys))
        parts = np.split(numbers, np.cumsum([len(each) for each in keys])[:-1])
        frequent, peers, known_tails, *by_length = (
            _tally(votes, places, len(distinct))
            for votes, places in zip(kinds, parts, strict=True)
        )

        # The first columns are the best confidences of the three kinds of rule.
        best_rule = np.max([tally[0] for tally in by_length], axis=0)
        columns = [best_rule, peers[0], known_tails[0], *peers[2:], *known_tails[1:]]
        columns += list(np.sum(by_length, axis=0)[1:4])
        columns += [tally[row] for tally in by_length for row in (0, 4)]
        # Nearness breaks the ties among tails that no rule speaks for.
        nearness = _FLOOR * sum(tally[4] for tally in by_length)
        rough = sum(columns[:3]) + peers[5] + frequent[0] + nearness

        pairs = Pairs(*np.divmod(distinct, facts.n_entities))
        new = np.flatnonzero(self.are_new(pairs) & (rough > 0))
        new = new[np.argsort(pairs.questions[new].astype(np.int16), kind="stable")]
        pairs, n_questions = pairs.take(new), len(questions.heads)
        indptr = np.searchsorted(pairs.questions, np.arange(n_questions + 1))
        shape = n_questions, facts.n_entities
        self._rough = sparse.csr_array((rough[new], pairs.tails, indptr), shape)
        self._index = pd.Index(distinct[new])
        # A last column of zeros serves the tails that got no vote.
        self._totals = np.pad(np.array(columns)[:, new], [(0, 0), (0, 1)])
        self._highest = np.maximum.reduceat(self._totals, indptr[:-1], axis=1)
        self._highest[:, np.diff(indptr) == 0] = 0

    def _keys(self, pairs: Pairs | Votes) -> np.ndarray:
        return pair_keys(pairs.questions, pairs.tails, self.facts.n_entities)

    def triples(self, pairs: Pairs) -> Triples:
        """Return the triple that each pair would be."""
        return self.questions.take(pairs.questions)._replace(tails=pairs.tails)

    def are_new(self, pairs: Pairs) -> np.ndarray:
        """Mark the pairs that are no facts, or are hidden ones."""
        heads, relations, hidden = self.questions
        bundles = self.facts.find_bundles(heads, relations)[pairs.questions]
        is_known = self.facts.have_tails(bundles, pairs.tails)
        return ~is_known | (pairs.tails == hidden[pairs.questions])

    def likeliest(self, count: int = N_CANDIDATES) -> tuple[Pairs, np.ndarray]:
        """Return up to `count` new tails for each question, and their rough scores."""
        best = sparse_top_k(self._rough, count).tocoo()
        return Pairs(best.row, best.col), best.data

    def describe(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """Return a row of features for any pairs, and their scores by a fixed rule."""
        facts, (heads, relations, hidden) = self.facts, self.questions
        totals = self._totals[:, self._index.get_indexer(self._keys(pairs))]
        highest = self._highest[:, pairs.questions] + _FLOOR

        # What a hidden fact adds to a count is taken out again.
        n_tails = facts.count_tails(heads, relations) - (hidden >= 0)
        n_arcs = facts.n_arcs[relations].clip(1)
        of_question = [
            np.log1p(n_tails),
            n_tails > 0,
            np.log1p(facts.degrees[heads] - (hidden >= 0)),
            np.log(n_arcs / facts.n_heads[relations].clip(1)),
            np.log(n_arcs / facts.n_heads[relations ^ 1].clip(1)),
            np.log1p(facts.n_heads[relations ^ 1]),
        ]
        is_hidden = pairs.tails == hidden[pairs.questions]
        n_heads = facts.count_tails(pairs.tails, relations[pairs.questions] ^ 1)
        frequency = (n_heads - is_hidden) / n_arcs[pairs.questions]
        of_tail = [
            np.log1p(n_heads - is_hidden),
            n_heads > is_hidden,
            np.log1p(facts.degrees[pairs.tails] - is_hidden),
            np.log(frequency + _FLOOR**2),
            pairs.tails == heads[pairs.questions],
            *self._fit_of_types(pairs, is_tail=n_heads > 0),
        ]
        features = [
            totals[:3],
            np.log(totals + _FLOOR),
            totals / highest,
            np.log(highest),
            np.array(of_question)[:, pairs.questions],
            of_tail,
        ]
        rule = np.log(totals[:3].sum(axis=0) + frequency + _FLOOR)
        return np.vstack(features, dtype=np.float32).T, rule

    def _fit_of_types(self, pairs: Pairs, is_tail: np.ndarray) -> list[np.ndarray]:
        """Judge tails by their other relations, which stand in for their types.

        A relation fits by the share of its heads that are tails of the asked one. This
        returns the logarithm of the least, the mean and the best fit.
        """
        facts, inverses = self.facts, self.questions.relations ^ 1
        owners, bundles = entries_of(facts.bundles, pairs.tails, _MAX_RELATIONS)
        relations, asked = facts.bundles.indices[bundles], pairs.questions[owners]
        is_other = relations != inverses[asked]
        owners, relations, asked = (x[is_other] for x in (owners, relations, asked))
        n_both = facts.shared_heads[inverses].toarray()[asked, relations]
        n_both -= is_tail[owners]  # The tail does not vouch for itself.
        fits = np.log((n_both + 0.1) / (facts.n_heads[relations] + 1))

        least, best = np.zeros(len(is_tail)), np.full(len(is_tail), np.log(_FLOOR))
        np.minimum.at(least, owners, fits)
        np.maximum.at(best, owners, fits)
        n_relations = np.bincount(owners, minlength=len(is_tail))
        mean = np.bincount(owners, fits, len(is_tail)) / n_relations.clip(1)
        return [least, mean, best, n_relations == 0]


def _tally(votes: Votes, places: np.ndarray, n_pairs: int) -> np.ndarray:
    """Return a row of each pair's best confidence, and one of sums for each weight."""
    tally = np.zeros((1 + len(votes.weights), n_pairs), np.float32)
    np.maximum.at(tally[0], places, votes.weights[0].astype(np.float32))
    for row, weights in enumerate(votes.weights, 1):
        tally[row] = np.bincount(places, weights, n_pairs)
    return tally
