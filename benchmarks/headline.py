"""The README's table: one result for each job, read from the published tables."""

from .report import publish, published, published_rows

#: The job, the graph and its measure, the table and its column, and our method.
JOBS = [
    ("Embed nodes", "Facebook pages, Micro-F1", "f1", "facebook_pages", "Node2Vec"),
    (
        "With attributes",
        "Citeseer, accuracy",
        "attributes",
        "Citeseer",
        "AttributeEmbedding",
    ),
    ("Tell roles apart", "US airports, accuracy", "roles", "USA", "RoleEmbedding"),
    (
        "Suggest friends",
        "Facebook, Recall@20",
        "recommend",
        "ego_facebook",
        "LinkRecommender",
    ),
    ("Suggest items", "Gowalla, Recall@20", "recommend", "gowalla", "LinkRecommender"),
    ("Classify graphs", "NCI1, accuracy", "whole_graphs", "NCI1", "WeisfeilerLehman"),
]
#: The same, with the table's row in place of its column, and then the baseline.
JOBS_BY_GRAPH = [
    (
        "Classify nodes",
        "Facebook pages, accuracy",
        "labels",
        "facebook_pages",
        "NodeClassifier",
        "Label spreading",
    ),
    (
        "Suggest what comes next",
        "A shop's invoices, Recall@20",
        "future",
        "online_retail",
        "LinkRecommender",
        "Best rule",
    ),
]
TIMES = {"f1": "seconds", "recommend": "recommend-cost"}


def _row(job, measure, table, column, method):
    cells = {
        name: cell.split("/")[0] for name, cell in published(table, column).items()
    }
    times = published(TIMES[table], column) if table in TIMES else {}
    # Our own methods are the rows that are nothing but names of classes.
    others = [n for n, cell in cells.items() if n[-1] != "`" and cell[:1].isdigit()]
    best = max(others, key=lambda name: float(cells[name]))

    def result(name):
        return cells[name] + (f" in {times[name]} s" if times else "")

    return {
        "Job": job,
        "Take": f"`{method}`",
        "Graph and measure": measure,
        "Ours": result(f"`{method}`"),
        "Best baseline": f"{result(best)}: {best.partition(':')[0]}",
    }


def _row_by_graph(job, measure, table, graph, method, baseline):
    """As `_row`, from a table that has a row for each graph."""
    row = next(row for row in published_rows(table) if row["Graph"] == graph)
    ours, theirs = (row[name].split(" / ")[0] for name in (f"`{method}`", baseline))
    return {
        "Job": job,
        "Take": f"`{method}`",
        "Graph and measure": measure,
        "Ours": ours,
        "Best baseline": f"{theirs}: {row.get('That rule', baseline)}",
    }


def update_readme():
    rows = [_row_by_graph(*job) for job in JOBS_BY_GRAPH] + [_row(*job) for job in JOBS]
    publish("headline", rows)
