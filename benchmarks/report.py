"""Put tables and plots into the manual's benchmark pages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


def _page_of(name):
    for page in [*DOCS.glob("benchmarks*.md"), ROOT / "README.md"]:
        if f"<!-- {name} -->" in page.read_text("utf-8"):
            return page
    raise LookupError(f"No page has a place marked <!-- {name} -->.")


def publish(name, rows):
    """Replace the table between ``<!-- name -->`` and ``<!-- end -->``."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = [columns, ["---"] * len(columns)]
    cells += [[row.get(column, "") for column in columns] for row in rows]
    table = "\n".join(f"| {' | '.join(map(str, line))} |" for line in cells)
    print(table, flush=True)
    page = _page_of(name)
    text = re.sub(
        rf"(<!-- {name} -->\n).*?(<!-- end -->)",
        lambda match: f"{match[1]}\n{table}\n\n{match[2]}",
        page.read_text("utf-8"),
        flags=re.S,
    )
    page.write_text(text, "utf-8")


def published_rows(name):
    """Return the rows of a published table, as `publish` took them."""
    text = _page_of(name).read_text("utf-8")
    table = text.split(f"<!-- {name} -->")[1].split("<!-- end -->")[0]
    lines = (line for line in table.splitlines() if line.startswith("|"))
    header, _, *rows = (line[2:-2].split(" | ") for line in lines)
    return [dict(zip(header, row, strict=True)) for row in rows]


def published(name, column):
    """Return a column of a published table, by the first cell of each row."""
    return {next(iter(row.values())): row[column] for row in published_rows(name)}


def save(figure, name):
    figure.savefig(DOCS / "images" / f"{name}.png", dpi=100)


def seconds(value):
    return f"{value:.{2 if value < 1 else 1 if value < 100 else 0}f}"


def f1_pair(scores):
    return "{:.1f}/{:.1f}".format(*scores)
