"""Ten million nodes and sixty million edges. It needs a machine with 20 GB."""

from ..graphs import power_law
from .scale import growth

SIZES = [1_000_000, 10_000_000]
# Much of ProNE's time is the system providing memory, which varies widely.
REPEATS = {"ProNE": 3, "Node2Vec": 1}


def run(data):
    graphs, rows = [power_law(size) for size in SIZES], []
    for method, repeats in REPEATS.items():
        rows.append(growth(method, graphs, repeats, n_components=64)[0])
        yield "ten_million", rows
