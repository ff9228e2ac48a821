"""Classify nodes that have attributes, also those that the fit never saw."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale

from skgraphembed import AttributeEmbedding, Node2Vec

from ..labelled import WITH_ATTRIBUTES, with_attributes

# Low seeds would repeat the shuffles by which minesweeper was made.
SEEDS = (101, 102, 103)
# On a single split, one fit may differ from the next by two points.
N_FITS = 5


def _classifier(table, y, train, validation):
    """Return the score, in %, of the regression that does best on validation."""

    def score(model, table, y):
        if len(model.classes_) == 2:
            return 100 * roc_auc_score(y, model.decision_function(table))
        return 100 * model.score(table, y)

    with warnings.catch_warnings(action="ignore"):  # wide tables converge slowly
        models = [
            LogisticRegression(C=C, max_iter=300).fit(table[train], y[train])
            for C in (0.1, 1, 10)
        ]
    best = max(models, key=lambda model: score(model, table[validation], y[validation]))
    return lambda table, y: score(best, table, y)


def _alone(graph):
    """Return TF-IDF rows as long as Node2Vec's, or standardised numbers."""
    values = graph.attributes[0].values
    if values.shape[1] < 128:
        return scale(values.astype(float))
    return 2 * sparse.csr_array(TfidfTransformer().fit_transform(values))


def _sgc(graph):
    looped = graph.adjacency + sparse.eye_array(graph.n_nodes)
    half = sparse.diags_array(looped.sum(axis=1) ** -0.5)
    step, table = half @ looped @ half, sparse.csr_array(_alone(graph)).toarray()
    table = step @ (step[:, : len(table)] @ (table - table.mean(axis=0)))
    return (2 * table / np.linalg.norm(table, axis=1).mean()).astype(np.float32)


def _ours(graph, seed):
    return AttributeEmbedding(n_jobs=2, random_state=seed).fit_transform(graph)


def _beside_node2vec(graph, seed):
    table = _alone(graph)
    model = Node2Vec(n_jobs=2, random_state=seed)
    vectors = model.fit_transform(graph)[: table.shape[0]]
    if sparse.issparse(table):
        return sparse.hstack([table, vectors], format="csr")
    return np.hstack([table, vectors])


def _tables(graph):
    """Return each method's tables, one for each seed if it draws random numbers."""
    return {
        "`AttributeEmbedding`": [_ours(graph, seed) for seed in range(N_FITS)],
        "Attributes alone": [_alone(graph)],
        "`Node2Vec` beside the attributes": [
            _beside_node2vec(graph, seed) for seed in range(N_FITS)
        ],
        "SGC: attributes averaged over two steps": [_sgc(graph)],
    }


def _score(tables, y, splits):
    scores = [
        _classifier(table, y, train, validation)(table[test], y[test])
        for table in tables
        for train, validation, test in splits
    ]
    return f"{np.mean(scores):.1f}"


def _unseen(graph, y, seed):
    """Train on a random half of the nodes, and score the other half."""
    old, new = np.array_split(np.random.default_rng(seed).permutation(len(y)), 2)
    split = np.split(np.arange(len(old)), [len(old) * 4 // 5])

    def score(of_old, of_all):
        return _classifier(of_old, y[old], *split)(of_all[new], y[new])

    whole, alone = AttributeEmbedding(n_jobs=2).fit_transform(graph), _alone(graph)
    model = AttributeEmbedding(n_jobs=2).fit(graph.take(old))
    classify, grown = (
        _classifier(model.embedding_, y[old], *split),
        model.transform(graph),
    )
    lone = graph.with_adjacency(sparse.csr_array(graph.adjacency.shape)).take(new)
    return {
        "Fitted on the whole graph": score(whole[old], whole),
        "Fitted on half, `transform` of the whole": score(grown[old], grown),
        "The same, classifier trained on the half graph": classify(grown[new], y[new]),
        "That classifier, new nodes without edges": classify(
            model.extend(lone).transform(new), y[new]
        ),
        "Attributes alone": score(alone[old], alone),
    }


def run(data):
    loaded = {
        title: with_attributes(data / name) for name, title in WITH_ATTRIBUTES.items()
    }
    rows = {}
    for title, (graph, y, splits) in loaded.items():
        for name, tables in _tables(graph).items():
            rows.setdefault(name, {"Method": name})[title] = _score(tables, y, splits)
    yield "attributes", list(rows.values())

    rows = {}
    for title, (graph, y, _) in loaded.items():
        if not graph.type_names:
            trials = [_unseen(graph, y, seed) for seed in SEEDS]
            for name in trials[0]:
                mean = np.mean([trial[name] for trial in trials])
                rows.setdefault(name, {"Vectors": name})[title] = f"{mean:.1f}"
    yield "unseen", list(rows.values())
