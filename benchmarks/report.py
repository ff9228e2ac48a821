"""Put tables and plots into the manual's benchmark page."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def publish(name, rows):
    """Replace the table between ``<!-- name -->`` and ``<!-- end -->``."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = [columns, ["---"] * len(columns)]
    cells += [[row.get(column, "") for column in columns] for row in rows]
    table = "\n".join(f"| {' | '.join(map(str, line))} |" for line in cells)
    print(table, flush=True)
    page = DOCS / "benchmarks.md"
    text, found = re.subn(
        rf"(<!-- {name} -->\n).*?(<!-- end -->)",
        lambda match: f"{match[1]}\n{table}\n\n{match[2]}",
        page.read_text("utf-8"),
        flags=re.S,
    )
    if not found:
        raise LookupError(f"{page} has no place marked <!-- {name} -->.")
    page.write_text(text, "utf-8")


def save(figure, name):
    figure.savefig(DOCS / "images" / f"{name}.png", dpi=100)


def seconds(value):
    return f"{value:.{2 if value < 1 else 1 if value < 100 else 0}f}"


def f1_pair(scores):
    return "{:.1f}/{:.1f}".format(*scores)
