"""Time and F1 of every node method and every peer."""

from collections import namedtuple
from functools import partial

from matplotlib.figure import Figure

from ..graphs import BIASES, load
from ..protocols import at_its_best, node_f1
from ..report import f1_pair, save, seconds
from ..runner import Failed, measure

OURS = [
    "Node2Vec",
    "DeepWalk",
    "LINE",
    "ProNE",
    "NetMF",
    "LaplacianEigenmaps",
    "HOPE",
    "GraRep",
    "GraphFactorization",
]
PEERS = {
    "PecanPy node2vec": "pecanpy",
    "fastnode2vec": "fastnode2vec",
    "ensmallen node2vec": "ensmallen",
    "nodevectors ProNE": "nodevectors",
    "scikit-network Spectral": "sknetwork",
    "scikit-learn SpectralEmbedding": "sklearn",
}
# The short runs that the README compares are repeated.
REPEATS = {"Node2Vec": 3, "ProNE": 3, "nodevectors ProNE": 3}
# These would add many minutes each.
ONLY_ON = {
    "fastnode2vec": BIASES.keys() - {"dblp"},
    "scikit-learn SpectralEmbedding": {"cora", "email_eu", "blogcatalog"},
}
Result = namedtuple("Result", "seconds gigabytes f1")


def label(name):
    return name if name in PEERS else f"`{name}`"


def scored(name, adjacency, score, repeats=1, **params):
    """Return the run of one of our methods or of a peer, and its vectors' score."""
    if name in PEERS:
        fit = measure(PEERS[name], adjacency, repeats, **params)
        return fit, at_its_best(score, fit.vectors)
    fit = measure("ours", adjacency, repeats, method=name, **params)
    return fit, score(fit.vectors)


def run(data):
    results = {}
    for graph, bias in BIASES.items():
        adjacency, labels = load(graph, data)
        f1 = partial(node_f1, labels=labels)
        for name in [*OURS, *PEERS]:
            if graph not in ONLY_ON.get(name, BIASES):
                continue
            params = bias if "node2vec" in name.lower() else {}
            repeats = REPEATS.get(name, 1)
            try:
                fit, scores = scored(name, adjacency, f1, repeats, **params)
            except Failed:
                if name not in PEERS:
                    raise
                results[name, graph] = None
                continue
            results[name, graph] = Result(fit.seconds, fit.gigabytes, scores)
    yield "f1", _table(results, lambda result: f1_pair(result.f1))
    times = _table(results, lambda result: seconds(result.seconds))
    for row, name in zip(times, [*OURS, *PEERS], strict=True):
        if result := results.get((name, "dblp")):
            row["GB on dblp"] = f"{result.gigabytes:.2f}"
    yield "seconds", times
    _plot(results)


def _table(results, cell):
    return [
        {"Method": label(name)}
        | {
            graph: cell(result) if result else "crashed"
            for (contender, graph), result in results.items()
            if contender == name
        }
        for name in [*OURS, *PEERS]
    ]


def _plot(results):
    figure = Figure((12, 6), layout="constrained")
    *panels, key = figure.subplots(2, 4).flat
    for panel, graph in zip(panels, BIASES, strict=True):
        for name, marker in zip([*OURS, *PEERS], "o^sDPXv<>o^sDPX", strict=True):
            if result := results.get((name, graph)):
                style = {"c": "C1", "mfc": "none"} if name in PEERS else {"c": "C0"}
                panel.semilogx(
                    result.seconds, result.f1[0], marker, label=name, **style
                )
        panel.set(title=graph, xlabel="seconds", ylabel="Micro-F1 (%)")
    key.axis("off")
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", fontsize=9)
    save(figure, "f1-against-time")
