from collections import Counter
from itertools import cycle, islice, pairwise

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from skgraphembed import Graph, Metapath2Vec, Node2Vec, random_walks
from tests.helpers import accuracy

# Paper 3 has no venue and cites nothing, and author 3 wrote nothing else.
TABLES = {
    "wrote": ("author", "paper", [(0, 0), (0, 1), (1, 1), (1, 3), (2, 2), (3, 3)]),
    "reviewed": ("author", "paper", [(0, 2), (2, 0), (2, 1), (0, 1)]),
    "in": ("paper", "venue", [(0, 0), (1, 0), (2, 1), (1, 1)]),
    "cites": ("paper", "paper", [(0, 1), (1, 2), (2, 2)]),
}
ROWS = [
    ((left, u), (right, v), name, 1 + (u + 2 * v + len(name)) % 3)
    for name, (left, right, pairs) in TABLES.items()
    for u, v in pairs
]
APA = ("author", "paper", "author")
APVPA = ("author", "paper", "venue", "paper", "author")


def library(directed=False):
    parts = {
        name: Graph.from_edges(
            pairs,
            weights=[row[3] for row in ROWS if row[2] == name],
            types=(left, right),
            directed=directed,
        )
        for name, (left, right, pairs) in TABLES.items()
    }
    return Graph.join(parts)


def exact_law(metapath, length):
    """Return the chance of each walk, given its start, by listing them all."""
    arcs = ROWS + [(v, u, name, weight) for u, v, name, weight in ROWS if u != v]
    by_type = metapath[0] in ("author", "paper", "venue")
    steps = list(pairwise(metapath)) if by_type else metapath

    def extended(law, step):
        longer = Counter()
        for walk, chance in law.items():
            choices = [
                (v, weight)
                for u, v, name, weight in arcs
                if u == walk[-1] and ((u[0], v[0]) == step if by_type else name in step)
            ] or [(None, 1)]
            for v, weight in choices:
                longer[(*walk, v)] += chance * weight / sum(w for _, w in choices)
        return longer

    laws = [{(arc[0],): 1 for arc in arcs}]
    for step in islice(cycle(steps), length - 1):
        laws.append(extended(laws[-1], step))
    starts = {walk[0] for walk in laws[len(steps)] if walk[-1]}
    return {walk: p for walk, p in laws[-1].items() if walk[0] in starts}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "metapath, dead_ends",
    [
        (APA, False),
        (APVPA, True),
        (("paper", "paper"), False),
        (("wrote", "reviewed"), True),
        (("wrote", "cites", "wrote"), True),
        ((("wrote", "reviewed"), "in", "in", "wrote"), True),
    ],
)
def test_whole_walks_have_their_exact_probabilities(metapath, dead_ends, directed):
    graph, law, n_walks = library(directed), exact_law(metapath, 6), 20_000
    walks = random_walks(graph, metapaths=[metapath], n_walks=n_walks, walk_length=6)
    ids = [*graph.nodes, None]
    seen = Counter(tuple(ids[row] for row in walk) for walk in walks.tolist())
    assert seen.keys() <= law.keys()
    assert (walks < 0).any() == dead_ends
    expected = n_walks * np.array(list(law.values()))
    assert stats.chisquare([seen[walk] for walk in law], expected).pvalue > 1e-6


def test_the_walks_of_several_metapaths_come_in_turn():
    graph, metapaths = library(), [APA, ("venue", "paper", "venue")]
    walks = random_walks(graph, metapaths=metapaths, n_walks=2, walk_length=3)
    kinds = list(map(tuple, graph.types[walks]))
    assert kinds == [APA] * 8 + [metapaths[1]] * 4


@pytest.mark.parametrize(
    "metapaths, message",
    [
        ([("author", "venue", "author")], "venue"),
        ([("wrote", "in", "cites", "in", "cites")], "cites"),
        ([("author", "papers", "author")], "only types or only relations.*'paper'"),
        ([("author", "wrote", "paper")], "only types or only relations"),
        ([("author",)], "only types or only relations"),
        ([()], "only types or only relations"),
        ([("author", "paper")], "metapath"),
        ("author", "metapaths must be"),
        ([], "metapaths must be"),
    ],
)
def test_a_metapath_that_cannot_be_followed_is_refused(metapaths, message):
    with pytest.raises(ValueError, match=message):
        Metapath2Vec(metapaths=metapaths).fit(library())
    with pytest.raises(ValueError, match=message):
        random_walks(library(), metapaths=metapaths)


def test_options_that_do_not_go_with_the_metapaths_are_refused():
    with pytest.raises(ValueError, match="either metapaths or p and q"):
        random_walks(library(), metapaths=[APA], q=2)
    with pytest.raises(ValueError, match="n_components is 1"):
        Metapath2Vec(metapaths=[APA, APVPA], n_components=1).fit(library())


N_PAPERS = 400
CLASSES = np.arange(N_PAPERS) % 4


def links(rng, per_paper, n_others, informative):
    papers = np.repeat(np.arange(N_PAPERS), per_paper)
    others = rng.integers(n_others, size=len(papers))
    if informative:
        agrees = rng.random(len(papers)) < 0.9
        others = np.where(agrees, others // 4 * 4 + papers % 4, others)
    return np.column_stack([papers, others])


def planted(typed):
    """One relation tells the class. Another, ten times as large, is noise."""
    rng = np.random.default_rng(0)
    if typed:
        signal = Graph.from_edges(links(rng, 3, 80, True), types=("paper", "author"))
        noise = Graph.from_edges(links(rng, 30, 600, False), types=("paper", "term"))
        return Graph.join([signal, noise]), [("paper", i) for i in range(N_PAPERS)]
    signal = Graph.from_edges(links(rng, 3, N_PAPERS, True))
    noise = Graph.from_edges(links(rng, 30, N_PAPERS, False))
    return Graph.join({"cites": signal, "resembles": noise}), list(range(N_PAPERS))


@pytest.mark.parametrize(
    "typed, chosen",
    [
        (True, [("paper", "author", "paper"), ("paper", "term", "paper")]),
        (False, [("cites", "cites"), ("resembles", "resembles")]),
    ],
)
def test_a_large_noisy_relation_does_not_drown_a_small_one(typed, chosen):
    graph, papers = planted(typed)
    model, joined = (m(n_components=32).fit(graph) for m in (Metapath2Vec, Node2Vec))
    assert model.metapaths_ == chosen
    apart, together = (accuracy(m.transform(papers), CLASSES) for m in (model, joined))
    assert apart > together + 0.12


def test_a_type_that_is_not_on_the_metapath_gets_its_neighbours_vectors():
    rng = np.random.default_rng(0)
    venues = Graph.from_edges(links(rng, 2, 8, True), types=("paper", "venue"))
    wrote = Graph.from_edges(links(rng, 2, 120, True), types=("paper", "author"))
    model = Metapath2Vec(n_components=8, metapaths=("paper", "venue", "paper"))
    vectors = model.fit(Graph.join([venues, wrote])).transform(
        [("author", i) for i in range(120)]
    )
    assert accuracy(vectors, np.arange(120) % 4) > 0.9


@pytest.mark.parametrize(
    "names, types",
    [
        (("author", "paper"), [("paper", "author"), ("paper", "paper")]),
        (("paper-author", "author-paper"), [("paper", "author"), ("author", "paper")]),
    ],
)
def test_each_relation_gets_its_own_metapath_whatever_its_name(names, types):
    edges = [(0, 1), (1, 2)], [(3, 4), (4, 5)]
    graph = Graph.join(
        {
            name: Graph.from_edges(pairs, types=pair)
            for name, pairs, pair in zip(names, edges, types, strict=True)
        }
    )
    metapaths = Metapath2Vec(n_components=8).fit(graph).metapaths_
    for name, metapath in zip(names, metapaths, strict=True):
        walks = random_walks(graph, metapaths=[metapath], walk_length=3)
        assert set(walks.flat) == set(np.flatnonzero(graph.select(name).linked()))


def test_relations_of_tiny_components_do_not_drown_a_connected_one():
    rng = np.random.default_rng(0)
    parts = [Graph.from_edges(links(rng, 2, 200, True), types=("film", "actor"))]
    for job in ("director", "writer", "editor"):
        pairs = np.c_[np.arange(N_PAPERS), rng.permutation(N_PAPERS)]
        parts.append(Graph.from_edges(pairs, types=("film", job)))
    model = Metapath2Vec(n_components=32).fit(Graph.join(parts))
    vectors = model.transform([("film", i) for i in range(N_PAPERS)])
    assert np.square(vectors[:, :8]).sum() > 0.8 * np.square(vectors).sum()
    assert accuracy(vectors, CLASSES) > 0.75


def test_many_relations_share_a_few_metapaths():
    edges = links(np.random.default_rng(0), 8, N_PAPERS, True)
    graph = Graph.from_edges(edges, relation=np.arange(len(edges)) % 300)
    model = Metapath2Vec(n_components=16).fit(graph)
    assert len(model.metapaths_) == 4
    assert sorted(name for path in model.metapaths_ for name in path[0]) == [
        *range(300)
    ]
    assert accuracy(model.transform(range(N_PAPERS)), CLASSES) > 0.9


def test_a_hub_is_never_expanded_into_pairs():
    papers = np.arange(200_000)  # their pairs would not fit in any memory
    graph = Graph.from_edges(np.c_[papers, 0 * papers], types=("paper", "venue"))
    walks = random_walks(
        graph, metapaths=[("paper", "venue", "paper")], n_walks=1, walk_length=3
    )
    assert len(np.unique(walks[:, 2])) / 200_000 == pytest.approx(
        1 - 1 / np.e, abs=0.01
    )


def test_a_search_finds_the_informative_metapath_and_embeds_each_once(monkeypatch):
    fits, embed = [], Metapath2Vec._embed
    monkeypatch.setattr(Metapath2Vec, "_embed", lambda *a: fits.append(1) or embed(*a))
    graph, papers = planted(typed=True)
    steps = Metapath2Vec(graph=graph, n_components=8), LogisticRegression()
    candidates = [[("paper", kind, "paper")] for kind in ("term", "author")]
    search = GridSearchCV(
        Pipeline(list(zip(("embed", "classify"), steps, strict=True))),
        {"embed__metapaths": candidates},
    ).fit(papers, CLASSES)
    assert search.best_estimator_["embed"].metapaths_ == candidates[1]
    assert len(fits) == 2
