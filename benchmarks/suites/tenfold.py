"""How the other methods grow, from a graph like dblp to one ten times its size."""

from ..graphs import power_law
from .nodes import OURS
from .scale import growth

DBLP_NODES, DBLP_EDGES_PER_NODE = 51_260, 2.5
# These are in the suite "scale". DeepWalk is Node2Vec at p = q = 1.
ELSEWHERE = {"ProNE", "Node2Vec", "DeepWalk"}


def run(data):
    graphs = [
        power_law(factor * DBLP_NODES, edges_per_node=DBLP_EDGES_PER_NODE)
        for factor in (1, 10)
    ]
    rows = []
    for method in OURS:
        if method not in ELSEWHERE:
            rows.append(growth(method, graphs)[0])
            yield "tenfold", rows
