"""The words of --help."""

from typing import NamedTuple


class Command(NamedTuple):
    """What a command does, and how it is typed."""

    summary: str
    usage: str
    output: str
    examples: str


COMMANDS = {
    "embed": Command(
        "write a vector for each node of a graph",
        "-o OUTPUT [--method NAME]",
        "a .csv, .tsv or .parquet table, or else word2vec text; .gz compresses text",
        """examples:
  skgraphembed embed edges.csv -o vectors.txt --method node2vec --p 1 --q 0.5
  skgraphembed embed pay.csv -o vectors.csv --source Payer --target Payee --directed
  skgraphembed embed citations.csv -o vectors.csv --attributes papers.csv
  skgraphembed embed --method hope --help
""",
    ),
    "recommend": Command(
        "write the best new links for each node of a graph",
        "-o OUTPUT",
        "a .csv or .tsv table; add .gz to compress it",
        """examples:
  skgraphembed recommend friends.csv -o suggestions.csv
  skgraphembed recommend purchases.csv -o suggestions.csv --types user item -k 20
  skgraphembed recommend orders.csv -o next.csv --types user item --time date --repeats
""",
    ),
    "classify": Command(
        "predict a label for each node from those that are known",
        "--labels FILE -o OUTPUT",
        "a .csv or .tsv table; add .gz to compress it",
        """examples:
  skgraphembed classify citations.csv --labels topics.csv -o predictions.csv
  skgraphembed classify friends.csv -o predictions.csv --attributes people.csv \\
      --labels people.csv --label-column subscribes
""",
    ),
}

#: What the methods' parameters mean. Their ranges and defaults come from the classes.
PARAMETERS = {
    "alpha": "the L2 penalty, in the unit of the weights",
    "beta": "how fast longer paths count for less",
    "init": "start from a quick factorization, or at random as the paper does",
    "laplacian": "which Laplacian's eigenvectors to take",
    "learning_rate": "the rate at which training begins",
    "memory": "a folder in which equal fits are kept and reused",
    "metapaths": "types or relations to follow, each as author,paper,author",
    "n_components": "the width of a vector",
    "n_jobs": "threads, or -1 for all cores",
    "n_samples": "edges drawn for each node",
    "n_steps": "the longest walk",
    "n_walks": "walks from each node",
    "negative": "noise nodes drawn for each pair",
    "normalize": "scale vectors for a classifier, or keep the paper's own",
    "ns_exponent": "noise nodes are drawn by their frequency to this power",
    "order": "learn who is linked (1), who shares neighbours (2), or both",
    "p": "a step back weighs 1/p",
    "pairs": "fit all pairs of nodes, or the edges alone",
    "propagate": "smooth the factors over the graph",
    "proximity": "the similarity to factorize",
    "q": "a step outward weighs 1/q",
    "random_state": "the seed",
    "rank": "how many eigenpairs stand in for the walks",
    "reach": "from how many steps away other nodes count",
    "solver": "the eigensolver",
    "tol": "the solver's relative residual",
    "walk_length": "nodes in each walk",
    "window": "how far apart on a walk two nodes may be to count as a pair",
}
