"""The estimator: it reads the user's triples, and turns ids into rows and back."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._utils.estimator import ConventionsMixin, with_parameters
from .._utils.lazy import lazy
from .._utils.parameters import BOOLEAN, as_seed, check_parameters
from .._utils.storage import stored_as
from .._utils.threads import lock_for, running
from ..embedding import ranking
from ..embedding.growing import GrowingGraph
from ..graph import Graph
from ..graph.ids import type_codes
from ..graph.union import union
from ..graph.values import as_ids, is_collection
from ..inputs import EdgeSchema
from ..inputs.conform import conform
from ..inputs.triples import later_triples, read_triples
from .facts import Facts, Triples
from .model import Model, Proof
from .rules import Rules
from .training import train_ranker

_IF_UNKNOWN = "Add its triples with extend()."


class Reason(NamedTuple):
    """A rule that gives a triple, how often it is right, and the ids on its way."""

    rule: str
    confidence: float
    path: list


@stored_as("triple_result")
@dataclass(frozen=True, eq=False)
class _Result:
    graph: Graph
    model: Model

    def is_possible(self, triples: Triples) -> np.ndarray:
        """Mark the triples whose tail has a type that the relation's tails have."""
        types = self.graph.type_codes
        if types is None:
            return np.ones(len(triples.tails), bool)
        return self._tail_types[triples.relations, types[triples.tails]]

    @lazy
    def _tail_types(self) -> np.ndarray:
        """Whether each relation has any tail of each type."""
        graph, facts = self.graph, self.model.facts
        assert graph.type_codes is not None
        entities, inverses = facts.bundles.tocoo().coords
        found = np.zeros((facts.n_relations, len(graph.type_names)), bool)
        found[inverses ^ 1, graph.type_codes[entities]] = True
        return found


@with_parameters
class TriplePredictor(ConventionsMixin, BaseEstimator):
    """Complete a knowledge graph: where was she born, and what will he buy?

    It learns rules by counting paths, such as "born_in, then located_in, gives
    citizen_of", and lets entities that share facts vote for each other's. A small
    network, trained on hidden facts, weighs that evidence. Nothing is learned about
    single entities, so new ones need no refit.

    Parameters
    ----------
    source, relation, target : column name or position, optional
        The columns of the head, the relation and the tail. By default they are named
        so, or are three unnamed columns in that order.
    types : pair of str, or False, optional
        What heads and tails are, such as ``("user", "item")``, as for
        `Graph.from_dataframe`.
    n_jobs : int, optional
        Threads; -1 for all cores. The result does not depend on it.
    random_state : int, NumPy generator or None, default=0
        Draws the hidden facts, and the heads from which rules are learned.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    graph_ : Graph
        The triples, with all that `extend` has added.
    relations_ : tuple
        The names of the relations.

    Examples
    --------
    >>> from skgraphembed import TriplePredictor
    >>> facts = [("Oslo", "located_in", "Norway"), ("Rome", "located_in", "Italy")]
    >>> for name in ["Ann", "Bo", "Cy"]:
    ...     facts += [(name, "born_in", "Oslo"), (name, "citizen_of", "Norway")]
    >>> model = TriplePredictor().fit([*facts, ("Di", "born_in", "Rome")])
    >>> model.top_k(["Di"], relation="citizen_of", k=2)
    [['Norway', 'Italy']]
    >>> [[reason]] = model.explain([("Di", "citizen_of", "Italy")])
    >>> reason.rule
    'born_in(X, A), located_in(A, Y) → citizen_of(X, Y)'
    """

    source: Any = "source"
    relation: Any = None
    target: Any = "target"
    types: Any = None
    n_jobs: int | None = None
    random_state: Any = 0
    verbose: bool | int = False

    def fit(self, X: Any, y: Any = None, *, X_val: Any = None) -> Self:
        """Learn rules from the triples, and how far to trust them.

        Parameters
        ----------
        X : array-like of shape (n_triples, 3), DataFrame, or Graph with relations
            Each row runs from head to tail. Repeats and weights do not count.
        y : None
            Every row is a fact, so labels of 0 or less are refused.
        X_val : the same, optional
            Examples of the facts to find, which X lacks. The ranker then learns from
            these, and not from hidden facts. They do not become facts.

        Returns
        -------
        self
            The fitted predictor.
        """
        self._check_parameters()
        _check_all_are_true(y)
        graph, schema = read_triples(X, **self._columns())
        facts, examples = _facts_of(graph), None
        if X_val is not None:
            examples, _ = _test_triples(self._read(X_val, schema), graph, facts)
        rng = np.random.default_rng(as_seed(self.random_state))
        with running(self.n_jobs, self.verbose):
            rules = Rules.learn(facts, rng)
            ranker = train_ranker(facts, rules, examples, rng)
        self.schema_, self._result = schema, _Result(graph, Model(facts, rules, ranker))
        return self

    def extend(self, triples: Any) -> Self:
        """Add facts and entities, which count at once. Rules and ranker are kept.

        All facts are sorted anew, so add many in one call.

        Parameters
        ----------
        triples : as X for `fit`
            Triples of the fitted relations. They may all be about new entities.

        Returns
        -------
        self
            This predictor.
        """
        check_is_fitted(self)
        table = self._read(triples, self.schema_)
        with lock_for(id(self)):
            old = self._result
            _relation_numbers(table["relation"], old.graph, required=True)
            new = Graph.from_dataframe(table, directed=True, relation="relation")
            old.graph.index.find(new.nodes)  # This refuses "5" for a known 5.
            graph = union([old.graph, conform(new, old.graph, True)], add=True)
            self._result = _Result(graph, replace(old.model, facts=_facts_of(graph)))
        return self

    def top_k(
        self,
        ids: Any,
        relation: Any,
        k: int = 10,
        *,
        reverse: bool = False,
        candidates: Any = None,
        as_frame: bool = False,
    ) -> Any:
        """Suggest the likeliest new tails of heads, or the new heads of tails.

        Parameters
        ----------
        ids : array-like of shape (n_samples,)
            The heads, or with `reverse` the tails.
        relation : name, or array-like of shape (n_samples,)
            The relation for all ids, or for each.
        k : int, default=10
            The most to suggest for each.
        reverse : bool, default=False
            Ask for heads.
        candidates : array-like of ids, optional
            The entities to choose among, all of which are then scored. By default
            those of a fitting type for which there is any evidence.
        as_frame : bool, default=False
            Return a table, with the scores that decide the order.

        Returns
        -------
        list of list, or DataFrame
            For each id, up to `k` others, the likeliest first. The table has a row for
            each triple, with `source`, `relation`, `target`, `rank` and `score`.
        """
        ranking.check_options(k, as_frame)
        check_parameters({"reverse": reverse}, {"reverse": BOOLEAN})
        result = self._fitted()
        graph = result.graph
        ids = self._ids(ids, are_tails=reverse)
        names = list(relation) if is_collection(relation) else [relation] * len(ids)
        if len(names) != len(ids):
            raise ValueError(f"Got {len(names)} relations for {len(ids)} ids.")
        relations = _relation_numbers(names, graph, required=True) + reverse
        heads = graph.index.require(ids, _IF_UNKNOWN)
        if candidates is not None:
            candidates = self._ids(candidates, are_tails=not reverse)
            candidates = np.unique(graph.index.require(candidates, _IF_UNKNOWN))
        questions = Triples(heads, relations, heads).without_tails()
        with running(self.n_jobs):
            best = result.model.top_k(questions, k, candidates, result.is_possible)

        if not as_frame:
            return ranking.as_lists(GrowingGraph.of(graph), best.rows)
        frame = ranking.as_frame(GrowingGraph.of(graph), ids, *best)
        frame.insert(1, "relation", as_ids(names)[np.nonzero(best.rows >= 0)[0]])
        if reverse:  # Every row is a triple, so the answers are the sources.
            swaps = {"source": "target", "source_type": "target_type"}
            swaps |= {new: old for old, new in swaps.items()}
            frame = frame.rename(columns=swaps)[frame.columns]
        return frame

    def decision_function(self, triples: Any, *, reverse: bool = False) -> np.ndarray:
        """Score triples as `top_k` does. A known fact does not support itself.

        Parameters
        ----------
        triples : as X for `fit`
            Triples of known entities and relations.
        reverse : bool, default=False
            Score each head as an answer for its tail, and not the other way round.

        Returns
        -------
        ndarray of shape (n_triples,)
            Higher for a likelier triple. A known one that scores low may be wrong.
        """
        result = self._fitted()
        rows = _rows(self._read(triples, self.schema_), result.graph, required=True)
        with running(self.n_jobs):
            return result.model.scores(rows.inverses() if reverse else rows)

    def score(self, X: Any, y: Any = None, *, also_true: Any = None) -> float:
        """Return the filtered mean reciprocal rank of triples that `fit` did not see.

        Each tail and each head is ranked among all entities, but for those that make a
        known triple or another one of X. A triple with an unknown entity or relation,
        as a fold may have, counts as 0, but it is an error if all have one.

        Parameters
        ----------
        X : as for `fit`
            The true triples to find.
        y : None
            Every row is a fact, so labels of 0 or less are refused.
        also_true : as X, optional
            Further true triples to leave out of the ranks, such as a validation set.

        Returns
        -------
        float
            From 0 to 1.
        """
        _check_all_are_true(y)
        result = self._fitted()
        graph, facts = result.graph, result.model.facts
        triples, n_rows = _test_triples(self._read(X, self.schema_), graph, facts)
        listed = [triples]
        if also_true is not None:
            others = self._read(also_true, self.schema_)
            listed.append(_test_triples(others, graph, facts)[0])
        every = Triples(*np.hstack(listed))
        true = Facts.of(every, facts.n_entities, facts.n_relations)
        with running(self.n_jobs):
            ranks = result.model.ranks(triples.both_ways(), true)
        return float(np.sum(1 / ranks) / (2 * n_rows))

    def explain(self, triples: Any, k: int = 3, *, as_frame: bool = False) -> Any:
        """Name the strongest rules that give each triple, and the paths that they took.

        Parameters
        ----------
        triples : as X for `fit`
            Triples of known entities and relations, such as the table from `top_k`.
        k : int, default=3
            The most rules to name for each.
        as_frame : bool, default=False
            Return a table.

        Returns
        -------
        list of list, or DataFrame
            For each triple, up to `k` named tuples, the strongest first: the `rule` as
            text, its `confidence`, and the `path` of ids from head to tail. The table
            has those columns after `source`, `relation`, `target` and `rank`.
        """
        ranking.check_options(k, as_frame)
        result = self._fitted()
        graph, table = result.graph, self._read(triples, self.schema_)
        with running(self.n_jobs):
            proofs = result.model.proofs(_rows(table, graph, required=True), k)
        reasons = [
            [_reason(proof, relation, graph) for proof in own]
            for relation, own in zip(table["relation"], proofs, strict=True)
        ]
        if not as_frame:
            return reasons
        lines = [
            (*triple, rank, *reason)
            for triple, own in zip(table.itertuples(index=False), reasons, strict=True)
            for rank, reason in enumerate(own, 1)
        ]
        return pd.DataFrame(lines, columns=[*table.columns, "rank", *Reason._fields])

    @property
    def graph_(self) -> Graph:
        """The triples, with all that `extend` has added."""
        return self._fitted().graph

    @property
    def relations_(self) -> tuple:
        """The names of the relations."""
        return self.graph_.relations

    def _fitted(self) -> _Result:
        """Return the result. A call reads it once, as `extend` may replace it."""
        check_is_fitted(self)
        return self._result

    def _ids(self, X: Any, are_tails: bool) -> np.ndarray:
        """Return ids. With `types`, plain ones get that of the heads or the tails."""
        roles = self.schema_.roles
        head_type, tail_type = roles.types if roles and roles.types else (None, None)
        return self.schema_.ids(X, tail_type if are_tails else head_type)

    def _columns(self) -> dict[str, Any]:
        names = "source", "relation", "target", "types"
        return {name: getattr(self, name) for name in names}

    def _read(self, X: Any, schema: EdgeSchema) -> pd.DataFrame:
        return later_triples(X, schema, **self._columns())


def _check_all_are_true(y: Any) -> None:
    if y is not None and not np.all(np.asarray(y) > 0):
        raise ValueError(
            "Every row is taken for a fact. Pass only X[y > 0], without y."
        )


def _facts_of(graph: Graph) -> Facts:
    events = graph.events
    relations = 2 * np.asarray(events.relations, int)
    triples = Triples(events.sources, relations, events.targets)
    return Facts.of(triples, len(graph), 2 * len(graph.relations))


def _relation_numbers(names: Any, graph: Graph, required: bool) -> np.ndarray:
    """Return the number that `Triples` has for each relation; negative if unknown."""
    names = list(names)
    places = type_codes(names, graph.relations).astype(int)
    if required and (places < 0).any():
        raise ValueError(
            f"Unknown relation {names[places.argmin()]!r}. Fit on triples that have "
            f"it, or choose among {list(graph.relations[:20])}."
        )
    return 2 * places


def _rows(table: pd.DataFrame, graph: Graph, required: bool) -> Triples:
    """Turn ids and names into numbers. Unless `required`, unknown ones are negative."""
    relations = _relation_numbers(table["relation"], graph, required)
    heads, tails = (
        graph.index.require(ids, _IF_UNKNOWN) if required else graph.index.find(ids)
        for ids in (as_ids(table["source"]), as_ids(table["target"]))
    )
    return Triples(heads, relations, tails)


def _test_triples(
    table: pd.DataFrame, graph: Graph, facts: Facts
) -> tuple[Triples, int]:
    """Return the triples whose ends and relation are known, and the count of all."""
    rows = _rows(table, graph, required=False)
    usable = np.flatnonzero(np.min(rows, axis=0, initial=0) >= 0)
    if not len(usable):
        _rows(table, graph, required=True)  # This names what is unknown.
        raise ValueError("There are no triples to test on.")
    fitted = usable[facts.contains(rows.take(usable))]
    if len(fitted):
        raise ValueError(
            f"{len(fitted):,} of these triples are known facts, such as "
            f"{tuple(table.iloc[fitted[0]])}, so finding them shows nothing. Drop "
            "repeated triples before you split them."
        )
    return rows.take(usable), len(table)


def _reason(proof: Proof, relation: Any, graph: Graph) -> Reason:
    """Spell a rule as logic does, with letters for the entities that may be any."""
    path = graph.index.take(np.array(proof.entities)).tolist()
    if proof.has_constants:
        body, terms, last = proof.relations[:1], ["X", repr(path[1])], repr(path[-1])
    else:
        body, terms, last = proof.relations, ["X", *"ABCD"[: len(path) - 2], "Y"], "Y"
    steps = []
    for number, *ends in zip(body, terms[:-1], terms[1:], strict=True):
        head, tail = reversed(ends) if number % 2 else ends
        steps.append(f"{graph.relations[number // 2]}({head}, {tail})")
    rule = f"{', '.join(steps)} → {relation}(X, {last})"
    return Reason(rule, float(proof.confidence), path)
