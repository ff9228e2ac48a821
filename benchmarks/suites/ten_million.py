"""Ten million nodes and sixty million edges. It needs a machine with 20 GB."""

from ..graphs import power_law
from .scale import growth

SIZES = [1_000_000, 10_000_000]


def run(data):
    graphs, rows = [power_law(size) for size in SIZES], []
    for method in ("ProNE", "Node2Vec"):
        rows.append(growth(method, graphs, n_components=64)[0])
        yield "ten_million", rows
