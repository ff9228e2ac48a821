"""Time and memory against size, on power-law graphs with planted communities."""

from ..graphs import power_law
from ..protocols import community_accuracy
from ..report import seconds
from ..runner import measure

#: Methods, the nodes of the smaller graph, its edges for each node, and the columns.
GROUPS = [
    (["ProNE", "Node2Vec"], 100_000, 6, 128),
    (
        ["LINE", "NetMF", "LaplacianEigenmaps", "HOPE", "GraRep", "GraphFactorization"],
        51_260,
        2.5,
        128,
    ),
]
N_ATTRIBUTES = 100


def _cost(run):
    return f"{seconds(run.seconds)} s, {run.gigabytes:.2f} GB"


def growth(methods, n_nodes, edges_per_node, width):
    """Yield each method's row for a graph and for one of ten times its size."""
    graphs = {
        "That graph": power_law(n_nodes, edges_per_node=edges_per_node),
        "Ten times the nodes": power_law(10 * n_nodes, edges_per_node=edges_per_node),
    }
    for method in methods:
        row = {"Method": f"`{method}`", "Nodes": f"{n_nodes:,}"}
        for column, (adjacency, communities) in graphs.items():
            run = measure("ours", adjacency, method=method, n_components=width)
            accuracy = community_accuracy(run.vectors, adjacency, communities)
            row[column] = f"{_cost(run)}, {accuracy:.0%}"
        yield row


def with_attributes(method, n_nodes=100_000):
    row = {"Method": f"`{method}`", "Nodes": f"{n_nodes:,}"}
    for column, size in [
        ("That graph", n_nodes),
        ("Ten times the nodes", 10 * n_nodes),
    ]:
        adjacency = power_law(size)[0]
        run = measure(
            "ours_with_attributes", adjacency, method=method, width=N_ATTRIBUTES
        )
        row[column] = _cost(run)
    return row


def run(data):
    rows = [row for group in GROUPS for row in growth(*group)]
    yield (
        "scale",
        [*rows, *map(with_attributes, ["AttributeEmbedding", "RoleEmbedding"])],
    )
