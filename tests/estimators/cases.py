"""One small job for each estimator, so that a promise can be tested on all of them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

import skgraphembed as sk
from tests.helpers import ESTIMATORS, NODE_EMBEDDERS, planted_blocks

N_NODES = 240
NEWCOMER = 10**6
#: A fit on a cluster needs one, and has its own tests.
LOCAL_ESTIMATORS = [each for each in ESTIMATORS if each is not sk.DaskEmbedding]


class Case(NamedTuple):
    model: Any
    #: The arguments of `fit`.
    data: tuple
    #: Returns a list of arrays, which show what the fitted model knows.
    ask: Callable
    #: The argument of `extend`, if the model has one.
    later: Any = None


def network(seed=0, first_row=0):
    """Return four communities with the ids 0, 1, ..., after `first_row` lone nodes."""
    matrix, blocks = planted_blocks(N_NODES, seed=seed)
    padded = sparse.block_diag([sparse.csr_array((first_row, first_row)), matrix])
    graph = sk.Graph(padded, np.arange(-first_row, N_NODES))
    return graph, blocks


def described(graph, blocks):
    """Return the graph with attributes that follow the communities."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": rng.normal(blocks, 0.3),
            "town": np.array(["Oslo", "Rome", "Lima", "Pune"])[blocks],
            "since": pd.date_range("2024", periods=len(blocks), tz="Europe/Oslo"),
        }
    )
    return graph.with_attributes(table, ids=np.arange(len(blocks)))


def event_log(seed=0, first_row=0):
    """Return dated rows, after earlier ones that bring `first_row` other nodes."""
    rng = np.random.default_rng(seed)
    edges = network(seed)[0].edges[["source", "target"]].to_numpy()
    others = np.arange(-first_row, 0).reshape(-1, 2)
    ends = np.vstack([others, rng.permutation(edges)])
    hours = pd.to_timedelta(np.arange(-len(others), len(edges)), "h")
    log = pd.DataFrame(ends, columns=["source", "target"])
    return log.assign(date=pd.Timestamp("2024-01-01", tz="Europe/Oslo") + hours)


def small_graphs(seed, count=12):
    """Return graphs whose nodes have labels."""
    rng = np.random.default_rng(seed)
    matrices = [
        planted_blocks(12, 2, inside=3, seed=rng.integers(10**6))[0]
        for _ in range(count)
    ]
    return [sk.Graph(each, labels=rng.integers(3, size=12)) for each in matrices]


def ask_embedder(model):
    ids = [node for node in (0, 1, 2, NEWCOMER) if node in model.nodes_]
    return [
        model.transform(ids),
        model.decode([(0, 1), (2, 3)]),
        np.concatenate(model.top_k(ids, 3, candidates=range(N_NODES))),
        model.graph_.adjacency.sum(),
    ]


def ask_recommender(model):
    ids = [node for node in (0, 1, 2, NEWCOMER) if node in model.graph_.nodes]
    return [
        model.decision_function([(0, 1), (2, 3)]),
        np.concatenate(model.top_k(ids, 3)),
        model.graph_.adjacency.sum(),
    ]


def calling(method, X):
    def ask(model):
        answer = getattr(model, method)(X)
        return [answer.toarray() if sparse.issparse(answer) else answer]

    return ask


def case(estimator, seed=0, first_row=0):
    """Return the job of an estimator's class. Another seed gives other data."""
    graph, blocks = network(seed, first_row)
    ids, rng = np.arange(N_NODES), np.random.default_rng(seed)
    later = [(NEWCOMER, 0), (NEWCOMER, 1), (2, 3)]
    pairs, log = [(0, 1), (2, 3), (7, 200)], event_log(seed, first_row)
    embedder = sk.ProNE(n_components=8)

    if estimator is sk.AttributeEmbedding:
        graph = described(graph, blocks)
    if estimator in NODE_EMBEDDERS:
        return Case(estimator(n_components=8), (graph,), ask_embedder, later)

    match estimator.__name__:
        case "PrecomputedEmbedding":
            table = np.vstack([np.ones((first_row, 4)), rng.random((N_NODES, 4))])
            model = estimator(vectors=(graph.nodes, table))
            return Case(model, (ids,), calling("transform", ids))
        case "NodeClassifier":
            model, data = estimator(graph=graph), (ids[20:], blocks[20:])
            return Case(model, data, calling("predict_proba", ids[:30]), later)
        case "NodeRegressor":
            model, data = estimator(graph=graph), (ids[20:], blocks[20:])
            return Case(model, data, calling("predict", ids[:30]), later)
        case "NeighborLabels":
            model, data = estimator(graph=graph), (ids[20:], blocks[20:])
            return Case(model, data, calling("transform", ids[:20]), later)
        case "LinkRecommender":
            return Case(estimator(embedder), (graph,), ask_recommender, later)
        case "LinkFeatures":
            model = estimator(embedder.set_params(graph=graph, handle_unknown="zeros"))
            pairs.append((NEWCOMER, 0))
            return Case(model, ([(0, 0)],), calling("transform", pairs), later)
        case "NeighborhoodOverlap":
            model = estimator(graph=graph)
            return Case(model, ([(0, 0)],), calling("transform", pairs))
        case "EdgeHistory":
            model = estimator(time="date", half_lives=["2D"])
            return Case(model, (log,), calling("transform", event_log(9)[-20:]))
        case "NodeHistory":
            dated = sk.Graph.from_dataframe(log, time="date", types=False)
            model = estimator(graph=dated, half_lives=["2D"])
            rows = event_log(9)[["source", "date"]][-20:]
            return Case(model, (rows,), calling("transform", rows))
        case "TriplePredictor":
            edges = graph.edges[["source", "target"]].to_numpy()[:90]
            kinds = edges[:, 0] % 2
            facts = sk.Graph.from_edges(edges, nodes=graph.nodes, relation=kinds)
            asked = calling("decision_function", [(0, 0, node) for node in ids])
            return Case(estimator(), (facts,), asked, [(0, 1, 2), (2, 0, 3)])
        case "EdgeFeatures":
            model = estimator(embedder, time="date")
            later = log[-2:].assign(source=NEWCOMER)
            return Case(model, (log,), calling("transform", later), later)
        case "WeisfeilerLehman":
            model = estimator()
        case "PooledEmbedding" | "VirtualNodeEmbedding":
            model = estimator(n_components=8)
        case "AnonymousWalkDistribution":
            model = estimator(walk_length=4)
        case "AnonymousWalkEmbedding":
            model = estimator(walk_length=4, n_components=2)
    # A large graph before the others moves them down the rows of their batch.
    before = sk.Graph(graph.adjacency, labels=np.zeros(len(graph), int))
    asked = calling("transform", [before, *small_graphs(9, 3)])
    return Case(model, (small_graphs(seed),), lambda m: [asked(m)[0][-3:]])


def same(answers, others, tolerance=1e-5):
    """Whether two results of `Case.ask` agree."""
    return all(
        np.shape(one) == np.shape(other) and np.allclose(one, other, atol=tolerance)
        for one, other in zip(answers, others, strict=True)
    )
