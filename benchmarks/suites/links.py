"""Link prediction with half the edges hidden."""

from skgraphembed import make_link_dataset

from ..graphs import load
from ..protocols import at_its_best, link_auc
from ..report import seconds
from ..runner import measure
from .nodes import OURS, PEERS

CONTENDERS = [*OURS, "PecanPy node2vec", "nodevectors ProNE", "scikit-network Spectral"]


def run(data):
    rows = {
        name: {"Method": name if name in PEERS else f"`{name}`"} for name in CONTENDERS
    }
    for graph in ("ego_facebook", "astroph"):
        train, *truth = make_link_dataset(load(graph, data)[0])
        for name, row in rows.items():
            if name in PEERS:
                fit = measure(PEERS[name], train.adjacency)
                auc = at_its_best(link_auc, fit.vectors, *truth)
            else:
                fit = measure("ours", train.adjacency, method=name)
                auc = link_auc(fit.vectors, *truth)
            row |= {f"{graph} AUC": f"{auc:.3f}", f"{graph} s": seconds(fit.seconds)}
    yield "links", list(rows.values())
