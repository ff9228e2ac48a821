"""Formats that say what they are in their first lines."""

import re

_NOTES = r"\s*+(?:(?:[#%]|Creator\b|Version\b)[^\n]*+\s*+)*+"
_SIGNATURES = {
    "Matrix Market": r"\s*%%?MatrixMarket\b",
    "KONECT": r"% *(a?sym|bip)\b *(\r?\n|\w*(weighted|positive|signed|dynamic)\b)",
    "N-Triples": _NOTES + r"(<[^\s>]*>|_:\S+) *\t?<[^\s>]*>[^\n]+\.[ \t]*(\n|#|$)",
    "GraphML": r"\s*(<.*)?<graphml\b",
    "GEXF": r"\s*(<.*)?<gexf\b",
    "GML": _NOTES + r"graph\s*\[\s*\w+\s",
    "Pajek": _NOTES + r"(\*network\b[^\n]*\s*)?\*vertices\s+\d",
    "DOT": r"\s*(strict +)?(di)?graph\b[^\n]{0,99}\s*\{\s",
    "multiline adjacency": _NOTES + r"([^\s{]+ \d+\s*\n)+[^\s{]+ \{",
    "JSON": r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:',
}
_NOT_READ = "DOT", "JSON", "multiline adjacency"


def format_of(content: bytes) -> str | None:
    """Return the name of the format that a file starts like, if any."""
    start = content[:4096].decode("utf-8-sig", "replace")
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.IGNORECASE | re.DOTALL):
            return name
    return None


def check_format(path: object, content: bytes, *readable: str) -> str | None:
    """Return the format that a file declares, or raise if it is not `readable`."""
    name = format_of(content)
    if name is None or name in readable:
        return name
    remedy = "Load it with NetworkX" if name in _NOT_READ else "Use read_graph"
    raise ValueError(f"{path} is a {name} file. {remedy}.")
