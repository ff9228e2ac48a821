"""Hide some facts, and train a ranker to find them from the rest."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .._utils.threads import blocks, in_threads, progress
from ..links.ranker import Ranker
from .candidates import QUESTIONS_PER_BLOCK, Candidates
from .facts import Facts, Triples
from .rules import Rules

#: One part in so many is hidden at a time, so the rest is much like the whole graph.
_N_PARTS = 12
#: Longer rules give the ranker more to learn, so it gets this many questions for each
#: step of theirs.
_QUESTIONS_PER_STEP = 3000
#: Hidden facts are added to the user's examples if those give fewer questions.
_ENOUGH_QUESTIONS = 2000
#: With fewer right or wrong examples, the fixed rule does better than a ranker.
_MIN_EXAMPLES = 200
#: Wrong tails far outnumber right ones, so few are drawn and each counts for less.
_WRONG_PER_QUESTION, _WRONG_WEIGHT = 24, 0.1


def train_ranker(
    facts: Facts, rules: Rules, examples: Triples | None, rng: np.random.Generator
) -> Ranker | None:
    """Return a ranker, or None if there are too few facts to learn from.

    `examples` are triples to find, which `facts` lacks.
    """
    if len(facts.tails) < _MIN_EXAMPLES:
        return None
    at_most = _QUESTIONS_PER_STEP * rules.max_length
    enough = at_most if examples is None else _ENOUGH_QUESTIONS
    parts, n_questions = [], 0
    with progress("Questions", unit="question") as bar:
        for visible, its_rules, hidden in _tasks(facts, rules, examples, rng):
            wanted = hidden.both_ways()
            order = rng.permutation(len(wanted.heads))[: at_most - n_questions]
            # Each block has its own generator, so the order of threads cannot matter.
            jobs = [
                (wanted.take(order[block]), rng.spawn(1)[0])
                for block in blocks(len(order), QUESTIONS_PER_BLOCK)
            ]
            parts += in_threads(partial(_examples, visible, its_rules), jobs)
            bar.update(len(order))
            n_questions += len(order)
            if n_questions >= enough:
                break

    features, is_right, weights = map(np.concatenate, zip(*parts, strict=True))
    if min(is_right.sum(), (~is_right).sum()) < _MIN_EXAMPLES:
        return None
    return Ranker.fit(np.ascontiguousarray(features), is_right, weights, rng)


def _tasks(
    facts: Facts, rules: Rules, examples: Triples | None, rng: np.random.Generator
) -> Iterator[tuple[Facts, Rules, Triples]]:
    """Yield facts, their rules, and triples that are missing from them."""
    if examples is not None:
        yield facts, rules, examples
    triples = facts.triples(np.arange(len(facts.tails)))
    triples = triples.take(triples.relations % 2 == 0)
    part_of = rng.permutation(len(triples.heads)) % _N_PARTS
    for part in range(_N_PARTS):
        rest = triples.take(part_of != part)
        visible = Facts.of(rest, facts.n_entities, facts.n_relations)
        # Rules that had counted the hidden facts would seem better than they are.
        its_rules = Rules.learn(visible, rng, rules.max_length)
        yield visible, its_rules, triples.take(part_of == part)


def _examples(
    facts: Facts, rules: Rules, job: tuple[Triples, np.random.Generator]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the features of the wanted tails and of some others, and their weights."""
    wanted, rng = job
    candidates = Candidates(facts, rules, wanted.without_tails())
    pairs, rough = candidates.likeliest()
    is_right = pairs.tails == wanted.tails[pairs.questions]

    # The likelier a wrong tail looks, the more there is to learn from it.
    shares = rough / np.bincount(pairs.questions, rough)[pairs.questions]
    chances = np.where(is_right, 1, np.minimum(_WRONG_PER_QUESTION * shares, 1))
    is_answered = np.isin(pairs.questions, pairs.questions[is_right])
    drawn = is_answered & (rng.random(len(chances)) < chances)

    # Dividing by its chance lets a drawn tail stand for those that were not drawn.
    weights = np.where(is_right, 1, _WRONG_WEIGHT)[drawn] / chances[drawn]
    features, _ = candidates.describe(pairs.take(drawn))
    return features, is_right[drawn], weights
