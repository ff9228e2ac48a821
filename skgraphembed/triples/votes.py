"""Find the tails that get votes: from rules, from peers, and from known tails.

Questions are given as triples. Their tail is -1, or else a known one to hide, which
then takes no part in any vote. Every vote has a budget, so a hub costs no more.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._utils.pairs import pair_keys
from .facts import Facts, Triples, entries_of, scattered
from .paths import Paths, empty_paths, step, with_relation
from .rules import Rules

#: For each question: facts of the head, peers that share them, and known tails.
_MAX_FACTS, _MAX_PEERS, _MAX_KNOWN_TAILS = 128, 2048, 64
#: For each question: facts of the known tails, and votes of either kind.
_MAX_FACTS_OF_TAILS, _MAX_VOTES = 2048, 4096
#: A fact is taken to have this many more holders, which speak for nothing.
_DOUBT = 3


class Votes(NamedTuple):
    """Votes for tails: each one's question, by its position, and its weights."""

    questions: np.ndarray
    tails: np.ndarray
    #: Several ways to weigh the votes. The first is a confidence, from 0 to 1.
    weights: list[np.ndarray]


class Peers(NamedTuple):
    """Entities that share a fact with a question's head, and their own tails.

    There is an entry for each shared fact, peer and tail.
    """

    votes: Votes
    #: The shared fact, with the peer as its head.
    shared: Triples


def paths_by_rules(
    facts: Facts, rules: Rules, questions: Triples
) -> Iterator[tuple[Paths, Votes]]:
    """Yield the paths of each length from the heads, and their votes."""
    codes = with_relation(0, questions.relations, facts.n_relations)
    asked_fact = with_relation(codes, questions.relations, facts.n_relations)
    paths = empty_paths(questions.heads, codes)
    for _ in range(rules.max_length):
        paths = step(facts, paths, rules.worth)
        # No path returns to the head, so only a first step can be the hidden fact.
        is_hidden = paths.ends == questions.tails[paths.starts]
        paths = paths.take(~is_hidden | (paths.codes != asked_fact[paths.starts]))

        # A rule that leads to the hidden tail has counted that fact among its proofs.
        numbers, distinct = pd.factorize(paths.codes)
        uses = pair_keys(paths.starts, numbers, len(distinct))
        is_hidden = paths.ends == questions.tails[paths.starts]
        confidences = rules.confidence(paths.codes, np.isin(uses, uses[is_hidden]))

        uses = pd.factorize(uses)[0]
        is_first = ~pd.Index(pair_keys(uses, paths.ends, facts.n_entities)).duplicated()
        weights = [
            confidences,
            confidences * is_first,  # A rule counts once for a tail.
            confidences * paths.strengths,
            paths.strengths,
        ]
        yield paths, Votes(paths.starts, paths.ends, weights)


def votes_of_peers(facts: Facts, questions: Triples) -> Peers:
    """Let the entities that share a fact with the head vote for their own tails.

    The confidence is the share of the fact's holders that have the tail, as in "who
    lives in Oslo speaks Norwegian".
    """
    # These are the facts of the heads, from each of their relations.
    asked, bundles = entries_of(facts.bundles, questions.heads, _MAX_FACTS)
    counts = _budgets(_MAX_FACTS, asked)
    owners, values = facts.sample_tails(bundles, counts, scattered(bundles))
    asked, relations = asked[owners], facts.bundles.indices[bundles[owners]]
    hidden = questions.take(asked)
    visible = (relations != hidden.relations) | (values != hidden.tails)
    asked, relations, values = asked[visible], relations[visible], values[visible]

    # These are their other holders that have a tail in the asked relation. Every fact
    # takes its first holders, so that a peer is seen in all the facts that it shares.
    holders = facts.find_bundles(values, relations ^ 1)
    shared, peers = facts.sample_tails(holders, _budgets(_MAX_PEERS, asked), 0)
    answers = facts.find_bundles(peers, questions.relations[asked[shared]])
    useful = (answers >= 0) & (peers != questions.heads[asked[shared]])
    shared, peers, answers = shared[useful], peers[useful], answers[useful]
    asked = asked[shared]

    # A peer is the more alike, the rarer the shared facts and the fewer its others.
    rarities = np.log1p(facts.n_entities / facts.bundles.data[holders])
    parts = rarities[shared] / np.sqrt(facts.degrees[peers])
    numbers = pd.factorize(pair_keys(asked, peers, facts.n_entities))[0]
    likeness = np.bincount(numbers, parts)[numbers]
    of_all, of_nearest = _shares(parts, asked), _shares(parts * likeness**2, asked)

    counts = _budgets(_MAX_VOTES, asked)
    voters, tails = facts.sample_tails(answers, counts, scattered(answers))
    fact = shared[voters]
    rule = pd.factorize(pair_keys(fact, tails, facts.n_entities))[0]
    once = 1 / np.bincount(rule)[rule]  # Over a rule's votes, this adds up to 1.
    confidences = 1 / once / (np.bincount(shared)[fact] + _DOUBT)
    weights = [confidences, once * confidences, once * confidences**3]
    weights += [of_all[voters], of_nearest[voters]]
    shared_facts = Triples(peers[voters], relations[fact], values[fact])
    return Peers(Votes(asked[voters], tails, weights), shared_facts)


def votes_of_known_tails(facts: Facts, questions: Triples) -> Votes:
    """Let the facts of a question's known tails vote for their other holders.

    The confidence is the share of the fact's holders that are known tails, as in "who
    plays for this club lives in Oslo", when Oslo's inhabitants are asked for.
    """
    bundles = facts.find_bundles(questions.heads, questions.relations)
    asked = np.flatnonzero(bundles >= 0)
    bundles = bundles[asked]
    owners, known = facts.sample_tails(bundles, _MAX_KNOWN_TAILS, scattered(bundles))
    visible = known != questions.tails[asked[owners]]
    asked, known = asked[owners[visible]], known[visible]
    n_known = facts.count_tails(questions.heads, questions.relations)
    n_known -= questions.tails >= 0
    n_known_per_sampled = n_known / np.bincount(asked, minlength=len(n_known)).clip(1)

    # These are the facts of those tails, other than being such a tail.
    owners, held = facts.sample_facts(known, _budgets(_MAX_FACTS_OF_TAILS, asked))
    asked, own = asked[owners], questions.take(asked[owners])
    is_other = (held.tails != own.heads) | (held.relations != own.relations ^ 1)
    holders = facts.find_bundles(held.tails[is_other], held.relations[is_other] ^ 1)
    numbers, keys = pd.factorize(pair_keys(asked[is_other], holders, facts.bundles.nnz))
    asked, holders = np.divmod(keys, facts.bundles.nnz)

    # A fact is listed because one sampled tail has it, so only further ones scale up.
    n_sampled, sizes = np.bincount(numbers), facts.bundles.data[holders]
    n_right = np.minimum(1 + (n_sampled - 1) * n_known_per_sampled[asked], sizes)
    confidences = n_right / (sizes + _DOUBT)
    quotas = _MAX_VOTES * _shares(confidences**2 * (sizes - n_sampled), asked)
    luck = scattered(holders)
    voters, tails = facts.sample_tails(holders, (quotas + luck).astype(int), luck)
    confidences = confidences[voters]
    return Votes(asked[voters], tails, [confidences, confidences**2])


def frequent_tails(facts: Facts, questions: Triples) -> Votes:
    """Vote for each relation's most frequent tails, by their share of its facts."""
    asked, entries = entries_of(facts.frequent, questions.relations, facts.n_entities)
    tails = facts.frequent.indices[entries]
    counts = facts.frequent.data[entries] - (tails == questions.tails[asked])
    return Votes(asked, tails, [counts / facts.n_arcs[questions.relations[asked]]])


def _budgets(total: int, questions: np.ndarray) -> np.ndarray:
    """Share a question's budget evenly among its entries."""
    return 1 + total // np.bincount(questions)[questions]


def _shares(weights: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """Scale the weights of each question's entries to a sum of 1."""
    return weights / np.bincount(questions, weights)[questions].clip(1e-30)
