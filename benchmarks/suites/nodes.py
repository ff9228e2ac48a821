"""Time and F1 of every node method and every peer."""

from matplotlib.figure import Figure

from ..graphs import BIASES, load
from ..protocols import at_its_best, node_f1
from ..report import f1_pair, save, seconds
from ..runner import measure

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
RIVALS = [
    ("Node2Vec", "PecanPy node2vec"),
    ("ProNE", "nodevectors ProNE"),
    ("LaplacianEigenmaps", "scikit-network Spectral"),
    ("LaplacianEigenmaps", "scikit-learn SpectralEmbedding"),
]
# Short runs that a ratio rests on are repeated.
REPEATS = {"Node2Vec": 3, "ProNE": 3, "nodevectors ProNE": 3}
# These would add many minutes each.
ONLY_ON = {
    "fastnode2vec": BIASES.keys() - {"dblp"},
    "scikit-learn SpectralEmbedding": {"cora", "email_eu", "blogcatalog"},
}


def run(data):
    results, memory = {}, {}
    for graph, bias in BIASES.items():
        adjacency, labels = load(graph, data)
        for name in [*OURS, *PEERS]:
            if graph not in ONLY_ON.get(name, BIASES):
                continue
            params = bias if "node2vec" in name.lower() else {}
            repeats = REPEATS.get(name, 1)
            if name in PEERS:
                fit = measure(PEERS[name], adjacency, repeats, **params)
                scores = at_its_best(node_f1, fit.vectors, labels)
            else:
                fit = measure("ours", adjacency, repeats, method=name, **params)
                scores = node_f1(fit.vectors, labels)
            results[name, graph], memory[name] = (
                (fit.seconds, scores),
                {graph: fit.gigabytes},
            )
    yield "f1", _table(results, lambda result: f1_pair(result[1]))
    times = _table(results, lambda result: seconds(result[0]))
    for row, peaks in zip(times, memory.values(), strict=True):
        row["GB on dblp"] = f"{peaks['dblp']:.2f}" if "dblp" in peaks else ""
    yield "seconds", times
    yield "ratios", [_ratios(results, ours, peer) for ours, peer in RIVALS]
    _plot(results)


def _table(results, cell):
    return [
        {"Method": name if name in PEERS else f"`{name}`"}
        | {g: cell(results[name, g]) for g in BIASES if (name, g) in results}
        for name in [*OURS, *PEERS]
    ]


def _ratios(results, ours, peer):
    return {"Speed of": f"`{ours}`", "Against": peer} | {
        graph: f"{results[peer, graph][0] / results[ours, graph][0]:.1f}×"
        for graph in BIASES
        if (peer, graph) in results
    }


def _plot(results):
    figure = Figure((12, 6), layout="constrained")
    *panels, key = figure.subplots(2, 4).flat
    for panel, graph in zip(panels, BIASES, strict=True):
        for name, marker in zip([*OURS, *PEERS], "o^sDPXv<>o^sDPX", strict=True):
            if (name, graph) in results:
                time, (micro, _) = results[name, graph]
                style = {"c": "C1", "mfc": "none"} if name in PEERS else {"c": "C0"}
                panel.semilogx(time, micro, marker, label=name, **style)
        panel.set(title=graph, xlabel="seconds", ylabel="Micro-F1 (%)")
    key.axis("off")
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", fontsize=9)
    save(figure, "f1-against-time")
