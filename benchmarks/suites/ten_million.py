"""Ten million nodes and sixty million edges. It needs a machine with 20 GB."""

from .scale import growth


def run(data):
    yield "ten_million", list(growth(["ProNE", "Node2Vec"], 1_000_000, 6, 64))
