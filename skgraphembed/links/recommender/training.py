"""Hide some of a graph's edges, and train a ranker to find them from the rest."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..._utils.threads import in_threads, progress
from ...graph import Graph, Pairing
from ...linalg.csr import entry_rows, select_entries
from ...linalg.dense import reciprocal
from ..hiding import Split, hide_edges
from ..ranker import Ranker
from .candidates import BY_PATHS, Targets, draw_candidates
from .evidence import Evidence
from .features import describe_pairs
from .tables import PairFinder

#: So few are hidden that the ranker learns on a graph like the one that it serves.
_HIDDEN_SHARE = 0.1
#: A small graph is split several times, to hide enough pairs.
_ENOUGH_PAIRS, _MAX_SPLITS = 15_000, 5
#: With fewer right or wrong examples, the fixed rule does better than a ranker.
_MIN_EXAMPLES = 500
_MAX_SOURCES, _WRONG_PER_SOURCE = 12_000, 12
#: Wrong targets far outnumber hidden ones, so each counts for less.
_WRONG_WEIGHT = 0.25


class Examples(NamedTuple):
    """The features of pairs, whether each is a hidden edge, and what each weighs."""

    features: np.ndarray
    is_hidden: np.ndarray
    weights: np.ndarray


def has_several_times(graph: Graph) -> bool:
    """Whether some edges are later than others."""
    if not graph.has_times or not graph.n_edges:
        return False
    return bool(np.ptp(graph.events.numeric_times()) > 0)


def train_ranker(
    graph: Graph, embed: Callable[[Graph], np.ndarray], repeats: bool, seed: int
) -> Ranker | None:
    """Return a ranker for this graph, or None if it has too few edges to learn from."""
    rng, dated = np.random.default_rng(seed), has_several_times(graph)
    repeats = repeats and dated  # An edge that is hidden at random is never a repeat.
    splits = _splits(graph, dated, repeats, rng)
    if sum(split.hidden.nnz for split in splits) < _MIN_EXAMPLES:
        return None

    parts = []
    with progress("Hiding edges", len(splits), "split") as bar:
        for split in splits:
            vectors = embed(split.visible)
            evidence = Evidence.of(split.visible, vectors, dated, seed, whole=graph)
            parts += _examples_of_split(split, evidence, graph.pairing, repeats, rng)
            bar.update()

    n_right = sum(part.is_hidden.sum() for part in parts)
    n_wrong = sum(len(part.is_hidden) for part in parts) - n_right
    if min(n_right, n_wrong) < _MIN_EXAMPLES:
        return None
    features, is_hidden, weights = map(np.concatenate, zip(*parts, strict=True))
    return Ranker.fit(features, is_hidden, weights, rng)


def _splits(
    graph: Graph, dated: bool, repeats: bool, rng: np.random.Generator
) -> list[Split]:
    """Hide the latest edges, or without times random ones, until there are enough."""
    # Half of the hidden arcs take their reverse along, so the ranker sees both cases.
    every_split = hide_edges(
        graph, _HIDDEN_SHARE, rng, by_time=dated, repeats=repeats, reverse_share=0.5
    )
    splits = []
    for split in islice(every_split, _MAX_SPLITS):
        splits.append(split)
        if sum(each.hidden.nnz for each in splits) >= _ENOUGH_PAIRS:
            break
    return splits


def _examples_of_split(
    split: Split,
    evidence: Evidence,
    pairing: Pairing,
    repeats: bool,
    rng: np.random.Generator,
) -> list[Examples]:
    """Return examples for a sample of the nodes that have a hidden edge, in blocks."""
    # That a node is in the graph before its first edge would give the future away.
    present = split.visible.linked()
    has_hidden = np.diff(split.hidden.indptr) > 0
    sample = rng.permutation(np.flatnonzero(present & has_hidden))[:_MAX_SOURCES]
    # About so many candidates and excluded targets of each node take up memory.
    n_pairs = BY_PATHS + np.diff(split.visible.adjacency.indptr)

    jobs = []
    for side in np.unique(pairing.sides[sample]):
        sources = np.sort(sample[pairing.sides[sample] == side])
        targets = Targets(evidence, pairing.targets(side) & present)
        for block in evidence.blocks(sources, n_pairs[sources]):
            # Each block has its own generator, so the order of threads cannot matter.
            jobs.append((targets, sources[block], rng.spawn(1)[0]))
    return in_threads(lambda job: _examples(split, repeats, *job), jobs)


def _examples(
    split: Split,
    repeats: bool,
    targets: Targets,
    sources: np.ndarray,
    rng: np.random.Generator,
) -> Examples:
    """Describe the candidates that are hidden edges, and a sample of the others."""
    evidence, hidden = targets.evidence, split.hidden[sources]
    paths = evidence.paths(sources)
    excluded = evidence.hop("stay", sources)  # No node is its own target.
    if not repeats:
        excluded = excluded + split.visible.adjacency[sources]
    # A larger k would only add to the usual candidates. The entries are rough scores.
    pairs = draw_candidates(targets, sources, paths, excluded, k=1)
    rows = entry_rows(pairs)
    is_hidden = PairFinder(hidden).find(pairs.indptr, pairs.indices) >= 0

    # Recall is a mean over nodes, so one with many hidden edges must not dominate: each
    # source counts by only the root of their number.
    root_n_hidden = np.sqrt(np.diff(hidden.indptr))[rows]
    # The likelier a wrong target looks, the more there is to learn from it.
    shares = pairs.data * reciprocal(pairs.sum(axis=1))[rows]
    chances = np.minimum(_WRONG_PER_SOURCE * root_n_hidden * shares, 1)
    chances[is_hidden] = 1
    drawn = rng.random(pairs.nnz) < chances

    # Dividing by its chance lets a drawn pair stand for those that were not drawn.
    weights = np.where(is_hidden, 1, _WRONG_WEIGHT) / (chances * root_n_hidden)
    features, _ = describe_pairs(evidence, sources, paths, select_entries(pairs, drawn))
    return Examples(features, is_hidden[drawn], weights[drawn])
