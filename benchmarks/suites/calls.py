"""The time of every public call on a small and a large input, beside bare libraries.

Inputs are generated, and calls have their default settings. A quick call is repeated
for a tenth of a second, and its best time counts. Downloads and clusters are left out.
"""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from scipy import io, sparse
from scipy.sparse.linalg import svds
from sklearn.metrics import f1_score

import skgraphembed as sk

from ..graphs import power_law

#: Nodes, with six edges each. A collection of graphs has as many in graphs of 25.
SIZES = 1_000, 30_000
EMBEDDERS = [
    "Node2Vec",
    "DeepWalk",
    "LINE",
    "ProNE",
    "NetMF",
    "GraRep",
    "HOPE",
    "GraphFactorization",
    "LaplacianEigenmaps",
    "RoleEmbedding",
    "AttributeEmbedding",
]
WHOLE_GRAPHS = [
    "WeisfeilerLehman",
    "PooledEmbedding",
    "VirtualNodeEmbedding",
    "AnonymousWalkDistribution",
    "AnonymousWalkEmbedding",
]
TYPES = "user", "item"


class Call(NamedTuple):
    name: str
    run: Callable
    #: What does the same work, or its unavoidable part, without this package.
    baseline_name: str = ""
    baseline: Callable | None = None


class Inputs:
    """One graph with communities, in the forms that the calls take."""

    def __init__(self, n_nodes, folder):
        rng, self.folder = np.random.default_rng(0), Path(folder)
        self.matrix, self.classes = power_law(n_nodes)
        self.graph, self.ids = sk.Graph(self.matrix), np.arange(n_nodes)
        self.pairs = rng.permutation(np.column_stack(sparse.triu(self.matrix).coords))
        self.edges = pd.DataFrame(self.pairs, columns=["source", "target"])
        self.log = self.edges.set_axis(TYPES, axis=1).assign(
            time=np.arange(len(self.pairs)),
            action=rng.choice([*"abc"], len(self.pairs)),
        )
        self.numbers = rng.normal(self.classes[:, None] % 3, 1, (n_nodes, 16))
        self.edges.to_csv(self.folder / "edges.csv", index=False)

    @cached_property
    def network(self):
        return nx.Graph(self.pairs.tolist())

    @cached_property
    def prone(self):
        return sk.ProNE(graph=self.graph).fit()

    @cached_property
    def shop(self):
        return sk.Graph.from_dataframe(self.log, *TYPES, types=TYPES)


def refit(model, *arguments):
    sk.clear_cache()
    return model.fit(*arguments)


def matrix_by_hand(edges):
    codes, ids = pd.factorize(edges.to_numpy().ravel())
    ends = codes.reshape(-1, 2).T
    matrix = sparse.csr_array((np.ones(len(edges)), ends), (len(ids),) * 2)
    return matrix + matrix.T


def graphs(given):
    yield Call(
        "`Graph(matrix)`",
        partial(sk.Graph, given.matrix),
        "`A != A.T`",
        lambda: given.matrix != given.matrix.T,
    )
    by_hand = "`factorize`, `csr_array`", partial(matrix_by_hand, given.edges)
    yield Call(
        "`Graph.from_edges`", partial(sk.Graph.from_edges, given.pairs), *by_hand
    )
    build = partial(sk.Graph.from_dataframe, given.log, *TYPES, types=TYPES)
    yield Call("`Graph.from_dataframe`", build, *by_hand)
    build = partial(build, time="time", relation="action")
    yield Call("the same with times and relations", build, *by_hand)
    yield Call(
        "`Graph.from_networkx`",
        partial(sk.Graph.from_networkx, given.network),
        "`to_scipy_sparse_array`",
        partial(nx.to_scipy_sparse_array, given.network),
    )
    yield Call(
        "`Graph.from_biadjacency`", partial(sk.Graph.from_biadjacency, given.matrix)
    )
    dated, half = build(), given.ids[::2]
    yield Call("`Graph.edges`", lambda: dated.edges)
    yield Call("`Graph.until`", partial(dated.until, len(given.log) // 2))
    yield Call("`Graph.select`", partial(dated.select, "a"))
    yield Call(
        "`Graph.take`",
        partial(given.graph.take, half),
        "`A[rows][:, rows]`",
        lambda: given.matrix[half][:, half],
    )
    yield Call(
        "`Graph.join`", partial(sk.Graph.join, [given.graph, given.graph.take(half)])
    )
    yield Call(
        "`Graph.with_attributes`", partial(given.graph.with_attributes, given.numbers)
    )


def files(given):
    path = given.folder.joinpath
    yield Call(
        "`read_edgelist`",
        partial(sk.read_edgelist, path("edges.csv")),
        "`read_csv`, `factorize`, `csr_array`",
        lambda: matrix_by_hand(pd.read_csv(path("edges.csv"))),
    )
    nx.write_adjlist(given.network, path("g.adjlist"))
    yield Call(
        "`read_adjlist`",
        partial(sk.read_adjlist, path("g.adjlist")),
        "NetworkX",
        partial(nx.read_adjlist, path("g.adjlist"), nodetype=int),
    )
    for name, format in [("GraphML", "graphml"), ("Pajek", "pajek")]:
        file = str(path(f"g.{format}"))
        getattr(nx, f"write_{format}")(given.network, file)
        yield Call(
            f"`read_graph`, {name}",
            partial(sk.read_graph, file),
            "NetworkX",
            partial(getattr(nx, f"read_{format}"), file),
        )
    io.savemat(path("g.mat"), {"network": given.matrix})
    yield Call(
        "`read_mat`",
        partial(sk.read_mat, path("g.mat")),
        "`loadmat`",
        partial(io.loadmat, path("g.mat"), spmatrix=False),
    )

    model, frame = given.prone, sk.to_dataframe(given.prone)
    yield Call(
        "`to_dataframe`",
        partial(sk.to_dataframe, model),
        "`DataFrame.copy`",
        frame.copy,
    )
    yield Call("`to_keyed_vectors`", partial(sk.to_keyed_vectors, model))
    keyed, text, table = sk.to_keyed_vectors(model), str(path("v.txt")), path("v.csv")
    yield Call(
        "`write_vectors`, text",
        partial(sk.write_vectors, model, text),
        "gensim",
        partial(keyed.save_word2vec_format, text),
    )
    yield Call(
        "`read_vectors`, text",
        partial(sk.read_vectors, text),
        "gensim",
        partial(KeyedVectors.load_word2vec_format, text),
    )
    sk.write_vectors(model, table)
    yield Call(
        "`read_vectors`, CSV",
        partial(sk.read_vectors, table),
        "`read_csv`",
        partial(pd.read_csv, table),
    )
    yield Call(
        "`write_vectors`, Parquet",
        partial(sk.write_vectors, model, path("v.parquet")),
        "`to_parquet`",
        partial(frame.to_parquet, path("frame.parquet")),
    )
    yield Call(
        "`read_vectors`, Parquet",
        partial(sk.read_vectors, path("v.parquet")),
        "`read_parquet`",
        partial(pd.read_parquet, path("frame.parquet")),
    )


def fits(given):
    described = given.graph.with_attributes(given.numbers)
    for name in EMBEDDERS:
        model = getattr(sk, name)(graph=described)
        svd = "`svds(A, 128)`", partial(svds, given.matrix.astype(np.float32), 128)
        yield Call(
            f"`{name}.fit`", partial(refit, model), *(svd if name == "HOPE" else ())
        )
    yield Call("`Metapath2Vec.fit`", partial(refit, sk.Metapath2Vec(graph=given.shop)))
    yield Call("`random_walks`", lambda: list(sk.random_walks(given.graph)))


def queries(given):
    model, table = given.prone, given.prone.embedding_
    some, pairs = given.ids[:1000], given.pairs[:1000]

    def nearest(rows):
        return np.argpartition(table[rows] @ table.T, -10)[:, -10:]

    model.fit()
    yield Call("`fit` again, from the cache", model.fit)
    for label, ids in [("one id", some[:1]), ("1,000 ids", some)]:
        yield Call(
            f"`transform`, {label}",
            partial(model.transform, ids),
            "`table[ids]`",
            partial(table.take, ids, axis=0),
        )
        for name in ("most_similar", "top_k"):
            yield Call(
                f"`{name}`, {label}",
                partial(getattr(model, name), ids, 10),
                "a product, `argpartition`",
                partial(nearest, ids),
            )
    yield Call(
        "`decode`, 1,000 pairs",
        partial(model.decode, pairs),
        "`einsum`",
        lambda: np.einsum("ij,ij->i", *table[pairs.T]),
    )
    yield Call(
        "`pickle.dumps`",
        partial(pickle.dumps, model),
        "of the vectors alone",
        partial(pickle.dumps, table),
    )
    yield Call("`pickle.loads`", partial(pickle.loads, stored := pickle.dumps(model)))
    other, new_ids = pickle.loads(stored), count(len(table))
    yield Call("`align_to`", partial(other.align_to, model))
    yield Call("`extend`, one node", lambda: other.extend([(next(new_ids), 0)]))
    yield Call(
        "`PrecomputedEmbedding.fit`",
        sk.PrecomputedEmbedding(vectors=(given.ids, table)).fit,
        "`table.copy`",
        table.copy,
    )


def links(given):
    yield Call("`make_link_dataset`", partial(sk.make_link_dataset, given.graph))
    train, X, y = sk.make_link_dataset(given.graph, test_size=0.1)
    overlap, rows = sk.NeighborhoodOverlap(graph=train), train.adjacency
    yield Call(
        "`NeighborhoodOverlap`, a fifth as many pairs as edges",
        partial(overlap.fit_transform, X),
        "common neighbours alone",
        lambda: (rows[X[:, 0]] * rows[X[:, 1]]).sum(axis=1),
    )
    features = sk.LinkFeatures(sk.ProNE(graph=train)).fit(X, y)
    table = sk.ProNE(graph=train).fit().embedding_
    yield Call(
        "`LinkFeatures.transform`, those pairs",
        partial(features.transform, X),
        "`table[u] * table[v]`",
        lambda: table[X[:, 0]] * table[X[:, 1]],
    )
    yield Call(
        "`EdgeFeatures.fit`", partial(refit, sk.EdgeFeatures(sk.ProNE()), given.edges)
    )

    history = sk.EdgeHistory(source="user", target="item", time="time", types=TYPES)
    yield Call(
        "`EdgeHistory.fit_transform`",
        partial(history.fit_transform, given.log),
        "one `cumcount`",
        lambda: given.log.groupby([*TYPES]).cumcount(),
    )

    dated = sk.Graph.from_dataframe(given.log, types=TYPES, time="time")
    past = sk.NodeHistory(graph=dated)
    users = given.log[["user", "time"]].drop_duplicates("user", keep="last")
    yield Call("`NodeHistory.fit_transform`", partial(past.fit_transform, users))

    model = sk.LinkRecommender()
    yield Call("`LinkRecommender.fit`", partial(refit, model, train))
    for label, ids in [("one id", given.ids[:1]), ("1,000 ids", given.ids[:1000])]:
        yield Call(
            f"`LinkRecommender.top_k`, {label}",
            partial(model.top_k, ids, 10),
            "`A[ids] @ A @ A`",
            lambda ids=ids: rows[ids] @ rows @ rows,
        )
    yield Call(
        "`LinkRecommender.decision_function`, 1,000 pairs",
        partial(model.decision_function, X[:1000]),
    )
    yield Call(
        "`recall_at_k`, 1,000 pairs", partial(sk.recall_at_k, model, X[:1000], y[:1000])
    )
    yield Call(
        "`LinkRecommender.most_similar`, one id",
        partial(model.most_similar, given.ids[:1], 10),
    )
    yield Call("`LinkRecommender.explain`, one pair", partial(model.explain, X[:1]))
    new_ids = count(len(given.ids))
    yield Call(
        "`LinkRecommender.extend`, one node", lambda: model.extend([(next(new_ids), 0)])
    )


def triples(given):
    facts = given.edges.assign(relation=given.log["action"])
    model, some = sk.TriplePredictor(), facts[:1000]
    yield Call("`TriplePredictor.fit`", partial(model.fit, facts))
    for label, ids in [("one id", some["source"][:1]), ("1,000 ids", some["source"])]:
        yield Call(f"`TriplePredictor.top_k`, {label}", partial(model.top_k, ids, "a"))
    for name in ("decision_function", "explain"):
        yield Call(
            f"`TriplePredictor.{name}`, 1,000 triples",
            partial(getattr(model, name), some),
        )
    new_ids = count(len(given.ids))
    yield Call(
        "`TriplePredictor.extend`, one triple",
        lambda: model.extend([(next(new_ids), "a", 0)]),
    )


def known_labels(given):
    known, others = given.ids[::2], given.ids[1::2]
    y, truth = given.classes[known], np.eye(20)[given.classes]
    columns = sk.NeighborLabels(graph=given.graph)
    yield Call(
        "`NeighborLabels.fit`",
        partial(refit, columns, known, y),
        "20 steps of spreading",
        lambda: [given.matrix @ truth for _ in range(20)],
    )
    model = sk.NodeClassifier(graph=given.graph)
    yield Call("`NodeClassifier.fit`", partial(refit, model, known, y))
    for label, ids in [("one id", others[:1]), ("half the nodes", others)]:
        yield Call(f"`NodeClassifier.predict`, {label}", partial(model.predict, ids))
    model = sk.NodeRegressor(graph=given.graph)
    amounts = given.numbers[known, 0]
    yield Call("`NodeRegressor.fit`", partial(refit, model, known, amounts))


def whole_graphs(given):
    rng = np.random.default_rng(0)
    n_graphs = len(given.ids) // 25
    edges = rng.integers(1, 26, size=(n_graphs, 40, 2))
    edges += 25 * np.arange(n_graphs)[:, None, None]
    parts = {
        "A": edges.reshape(-1, 2),
        "graph_indicator": 1 + given.ids // 25,
        "graph_labels": rng.integers(2, size=n_graphs),
        "node_labels": rng.integers(5, size=len(given.ids)),
    }
    (folder := given.folder / "collection").mkdir()
    for part, values in parts.items():
        np.savetxt(folder / f"T_{part}.txt", values, "%d", ", ")
    yield Call("`read_tu`", partial(sk.read_tu, folder))
    collection, _ = sk.read_tu(folder)
    for name in WHOLE_GRAPHS:

        def fit_transform(name=name):
            sk.clear_cache()
            return getattr(sk, name)().fit_transform(collection)

        yield Call(f"`{name}.fit_transform`", fit_transform)


def scores_and_plots(given):
    truth = np.eye(given.classes.max() + 1, dtype=int)[given.classes]
    scores = np.random.default_rng(0).random(truth.shape)
    yield Call(
        "`top_k_f1_score`",
        partial(sk.top_k_f1_score, truth, scores),
        "`f1_score`",
        lambda: f1_score(truth, scores > 0.9, average="micro"),
    )
    yield Call(
        "`reconstruction_loss`, 100,000 pairs",
        partial(sk.reconstruction_loss, given.prone, given.matrix, n_pairs=10**5),
    )
    plt.switch_backend("agg")
    yield Call(
        "`plot_embedding`",
        lambda: plt.close(sk.plot_embedding(given.prone, given.classes).figure),
    )


def command_line(given):
    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return partial(subprocess.run, command, check=True, capture_output=True)

    program = partial(python, "-m", "skgraphembed")
    paths = given.folder / "edges.csv", "-o", given.folder / "out.csv"
    yield Call(
        "`skgraphembed --help`",
        program("--help"),
        "importing scikit-learn",
        python("-c", "import sklearn.base"),
    )
    yield Call(
        "`skgraphembed embed --method prone`",
        program("embed", *paths, "--method", "prone"),
    )
    yield Call("`skgraphembed recommend`", program("recommend", *paths))
    labels = given.folder / "labels.csv"
    pd.DataFrame({"id": given.ids, "label": given.classes})[::20].to_csv(
        labels, index=False
    )
    yield Call(
        "`skgraphembed classify`", program("classify", *paths, "--labels", labels)
    )


GROUPS = (
    graphs,
    files,
    fits,
    queries,
    links,
    triples,
    known_labels,
    whole_graphs,
    scores_and_plots,
    command_line,
)


def best_time(call, clock):
    times = []
    while sum(times) < 0.1 and len(times) < 50:
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def spelled(seconds):
    unit, value = ("s", seconds) if seconds >= 1 else ("ms", 1000 * seconds)
    return f"{value:.{0 if value >= 10 else 1 if value >= 1 else 3}f} {unit}"


def run(data, groups=GROUPS, clock=time.perf_counter):
    rows = {}
    for n_nodes in SIZES:
        with TemporaryDirectory() as folder:
            given = Inputs(n_nodes, folder)
            for call in (call for group in groups for call in group(given)):
                row = rows.setdefault(call.name, {"Call": call.name})
                row[f"{n_nodes:,} nodes"] = spelled(ours := best_time(call.run, clock))
                if call.baseline and n_nodes == SIZES[-1]:
                    ratio = ours / best_time(call.baseline, clock)
                    row |= {"Baseline": call.baseline_name, "Ratio": f"{ratio:.1f}"}
    yield "calls", list(rows.values())
