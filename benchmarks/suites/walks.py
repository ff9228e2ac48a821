"""Ten walks of 80 from each node of BlogCatalog."""

from ..graphs import load
from ..report import seconds
from ..runner import Failed, measure


def run(data):
    adjacency, _ = load("blogcatalog", data)
    rows = []
    for p, q in [(1, 1), (0.25, 0.25), (4, 1), (1, 4)]:
        ours = measure("our_walks", adjacency, 3, p=p, q=q).seconds
        row = {"p, q": f"{p}, {q}", "`random_walks`": seconds(ours)}
        for peer in ("PecanPy", "ensmallen"):
            try:
                theirs = measure(f"{peer.lower()}_walks", adjacency, p=p, q=q).seconds
                row[peer] = f"{seconds(theirs)} ({theirs / ours:.1f}×)"
            except Failed:
                row[peer] = "crashed"
        rows.append(row)
    yield "walks", rows
