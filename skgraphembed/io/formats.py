"""Formats that say what they are in their first bytes."""

import re

_RENAME = "but its name does not say so. End the name in"
#: Each signature, read as Latin-1, and what to say to one who took the file for text.
BINARY = {
    r"\x1f\x8b": f"compressed with gzip, {_RENAME} .gz.",
    r"BZh\d1AY": f"compressed with bzip2, {_RENAME} .bz2.",
    r"\xfd7zXZ": f"compressed with xz, {_RENAME} .xz.",
    r"PK\x03\x04": f"a workbook or a zip archive, {_RENAME} .xlsx or .zip.",
    r"PAR1": f"a Parquet file, {_RENAME} .parquet.",
    r"\xd0\xcf\x11\xe0": "an old Excel workbook. Save it as .xlsx or CSV.",
    r"MATLAB \d": "a MATLAB file. Use read_mat.",
    r"\x93NUMPY": "a NumPy array. Load it with numpy.load.",
    r"\x80[\x02-\x05]": "a pickle. Load it with the library that saved it.",
    r".{257}ustar": "a tar archive. Unpack it.",
    r"\d+ \d+\n\S+ (.{0,3}[\x80-\xbf]|.*[\0-\x08])": "in word2vec's binary format. "
    "Load it with gensim's KeyedVectors.load_word2vec_format(path, binary=True), and "
    "pass the result to PrecomputedEmbedding.",
}
_NOTES = r"\s*+(?:(?:[#%]|Creator\b|Version\b)[^\n]*+\s*+)*+"
#: The name of each format of graphs as text.
TEXT = {
    r"\s*%%?MatrixMarket\b": "Matrix Market",
    r"% *(a?sym|bip)\b *(\r?\n|\w*(weighted|positive|signed|dynamic)\b)": "KONECT",
    r"\s*<.*<graphml\b|\s*<graphml\b": "GraphML",
    r"\s*<.*<gexf\b|\s*<gexf\b": "GEXF",
    _NOTES + r"graph\s*\[\s*\w+\s": "GML",
    _NOTES + r"(\*network\b[^\n]*\s*)?\*vertices\s+\d": "Pajek",
    r"\s*(strict +)?(di)?graph\b[^\n]{0,99}\s*\{\s": "DOT",
    _NOTES + r"([^\s{]+ \d+\s*\n)+[^\s{]+ \{": "multiline adjacency",
    r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
}
_NOT_READ = "DOT", "JSON", "multiline adjacency"


def format_of(start: str, signatures: dict[str, str] = TEXT) -> str | None:
    """Return the entry for the signature that a file starts with."""
    found = (key for key in signatures if re.match(key, start[:4096], re.I | re.S))
    return signatures.get(next(found, ""))


def check_format(name: object, text: str, *readable: str) -> str | None:
    """Return the format that a text declares, or raise if it is not `readable`."""
    if (kind := format_of(text)) is None or kind in readable:
        return kind
    way_out = "Load it with NetworkX" if kind in _NOT_READ else "Use read_graph"
    raise ValueError(f"{name} is a {kind} file. {way_out}.")
