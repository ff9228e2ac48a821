"""Link prediction with half the edges hidden."""

from functools import partial

from skgraphembed import make_link_dataset

from ..graphs import load
from ..protocols import link_auc
from ..report import seconds
from .nodes import OURS, label, scored

CONTENDERS = [*OURS, "PecanPy node2vec", "nodevectors ProNE", "scikit-network Spectral"]


def run(data):
    rows = {name: {"Method": label(name)} for name in CONTENDERS}
    for graph in ("ego_facebook", "astroph"):
        train, pairs, y = make_link_dataset(load(graph, data)[0])
        score = partial(link_auc, pairs=pairs, y=y)
        for name, row in rows.items():
            fit, auc = scored(name, train.adjacency, score)
            row |= {f"{graph} AUC": f"{auc:.3f}", f"{graph} s": seconds(fit.seconds)}
    yield "links", list(rows.values())
