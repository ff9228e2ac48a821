"""Count paths to learn rules, such as "born_in, then located_in, gives citizen_of"."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._utils.pairs import pair_keys
from .._utils.storage import stored_as
from .._utils.threads import blocks, in_threads, progress
from .facts import Facts, find, ranges, values_at
from .paths import MAX_PATHS, Paths, empty_paths, step

_N_HEADS, _HEADS_PER_BLOCK = 4000, 128
#: Rules get no longer than this, nor once paths use this share of their budget.
_MAX_LENGTH, _FULL = 5, 0.75
#: A rule must be right this often, and is taken to be wrong this many times more.
_MIN_RIGHT, _DOUBT = 2, 5
#: Where no rule is known, nearness still says something.
_WORTH_OF_ANY_PATH = 0.003


@stored_as("triple_rules")
@dataclass(frozen=True, eq=False)
class Rules:
    """Rules, each a relation and the sequence of relations, its *body*, that gives it.

    The first steps of every rule are listed too, even if they are never right.
    """

    #: The ascending code of each rule: its relation, and then its body.
    codes: np.ndarray
    #: Of the pairs that the body joins from heads which have the relation, how many are
    #: facts, and how many there are.
    n_right: np.ndarray
    n_joined: np.ndarray
    #: The best confidence of the rule and of the longer ones that start as it does.
    promise: np.ndarray
    max_length: int

    @classmethod
    def learn(
        cls, facts: Facts, rng: np.random.Generator, length: int | None = None
    ) -> Self:
        """Count the paths from a sample of heads, up to a `length`.

        By default they grow until they fill their budget, so a sparse graph gets longer
        rules than a dense one.
        """
        heads, base = _sample_heads(facts, rng), facts.n_relations + 1
        no_relations = np.zeros(len(heads), np.int64)
        parts = [
            empty_paths(heads[block], no_relations[block])
            for block in blocks(len(heads), _HEADS_PER_BLOCK)
        ]
        # A rule's code must fit in 64 bits.
        limit = length or min(_MAX_LENGTH, int(62 / np.log2(base)) - 1)
        tables: list[pd.DataFrame] = []
        with progress("Rules", unit="step") as bar:
            while len(tables) < limit:
                parts = in_threads(partial(step, facts), parts)
                tables.append(_count_rules(facts, parts, len(tables) + 1))
                bar.update()
                n_paths = sum(len(part.starts) for part in parts)
                if length is None and n_paths > _FULL * MAX_PATHS * len(heads):
                    break

        # Dropping the last digits of a rule's code leaves its first steps.
        rules = pd.concat(tables)
        confidences = rules["n_right"] / (rules["n_joined"] + _DOUBT)
        beginnings = [
            confidences.set_axis(rules.index // base**i) for i in range(len(tables))
        ]
        promise = pd.concat(beginnings).groupby(level=0).max()
        n_right, n_joined = rules.reindex(promise.index, fill_value=0).to_numpy().T
        codes = promise.index.to_numpy()
        return cls(codes, n_right, n_joined, promise.to_numpy(), len(tables))

    def worth(self, codes: np.ndarray) -> np.ndarray:
        """Return how far a path with each code is worth following."""
        return values_at(self.promise, find(self.codes, codes)) + _WORTH_OF_ANY_PATH

    def confidence(self, codes: np.ndarray, n_hidden: np.ndarray) -> np.ndarray:
        """Return each rule's confidence, had fewer of its pairs been facts."""
        places = find(self.codes, codes)
        n_right = values_at(self.n_right, places) - n_hidden
        n_right[n_right < _MIN_RIGHT] = 0
        return n_right / (values_at(self.n_joined, places) + _DOUBT)


def _sample_heads(facts: Facts, rng: np.random.Generator) -> np.ndarray:
    """Take heads from each relation in turn, so that rare ones get rules too."""
    heads, relations = np.divmod(rng.permutation(facts.bundle_keys), facts.n_relations)
    turns = pd.Series(relations).groupby(relations).cumcount()
    return pd.unique(heads[np.argsort(turns.to_numpy(), kind="stable")])[:_N_HEADS]


def _count_rules(facts: Facts, parts: list[Paths], length: int) -> pd.DataFrame:
    """Return `n_right` and `n_joined` by code, for rules with bodies of one length."""
    scale = (facts.n_relations + 1) ** length
    counted = in_threads(partial(_count_block, facts, scale), parts)
    right, heads, bodies, n_tails = map(np.concatenate, zip(*counted, strict=True))
    codes, n_right = np.unique(right, return_counts=True)
    relations, rule_bodies = codes // scale - 1, codes % scale
    # That a relation gives itself is no rule.
    is_rule = (n_right >= _MIN_RIGHT) & (rule_bodies != relations + 1)
    relations, rule_bodies = relations[is_rule], rule_bodies[is_rule]

    distinct, columns_of_rules = np.unique(rule_bodies, return_inverse=True)
    columns = find(distinct, bodies)
    used = columns >= 0
    entries = n_tails[used], (heads[used], columns[used])
    joined = sparse.csr_array(entries, (facts.n_entities, len(distinct)))
    by_relation = sparse.csr_array(facts.bundles.sign().T @ joined)
    n_joined = by_relation[relations, columns_of_rules] if len(relations) else []
    counts = {"n_right": n_right[is_rule], "n_joined": n_joined}
    return pd.DataFrame(counts, codes[is_rule], dtype=float)


def _count_block(facts: Facts, scale: int, paths: Paths) -> tuple[np.ndarray, ...]:
    """Return a rule's code for each time that it is right.

    Also list each head and body, with the number of tails that the body joins it to.
    """
    numbers, bodies = pd.factorize(paths.codes)
    heads, tails = paths.entities[:, 0], paths.ends
    of_start, head_and_body = pd.factorize(pair_keys(heads, numbers, len(bodies)))
    distinct = pd.unique(pair_keys(of_start, tails, facts.n_entities))
    of_start, tails = np.divmod(distinct, facts.n_entities)
    heads, numbers = np.divmod(head_and_body, max(len(bodies), 1))
    bodies = bodies[numbers]

    # Each joined pair is matched with the facts between its two entities.
    own = np.unique(heads)
    _, known = facts.sample_facts(own, facts.degrees[own])
    known_pairs = pair_keys(known.heads, known.tails, facts.n_entities)
    order = np.argsort(known_pairs)
    pairs = pair_keys(heads[of_start], tails, facts.n_entities)
    first, last = (
        np.searchsorted(known_pairs[order], pairs, s) for s in ("left", "right")
    )
    matched, places = ranges(first, last - first)
    right = (known.relations[order[places]] + 1) * scale + bodies[of_start[matched]]
    return right, heads, bodies, np.bincount(of_start, minlength=len(heads))
