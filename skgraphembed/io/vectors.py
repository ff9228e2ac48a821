"""Files of vectors: word2vec's text format, CSV and TSV."""

import re
from itertools import repeat
from typing import Any

import numpy as np

from ..nodes.precomputed import PrecomputedEmbedding
from .cells import is_number, typed_ids
from .export import column_names, fitted_table, id_texts
from .table import Table
from .text import PathLike, format_suffix, read_text, replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_OTHER_FORMATS = {".bin", ".json", ".kv", ".npy", ".npz", ".parquet", ".pkl", ".xlsx"}
# A spreadsheet would run these as formulas, unless an apostrophe comes first.
_FORMULA = r"(?='*(?:[=+@]|-(?!\d+$)))"


def write_vectors(embedder: Any, path: PathLike) -> None:
    """Write each node's id and vector to a text file.

    The file appears whole or not at all, and ids that it cannot hold are refused first.

    Parameters
    ----------
    embedder : fitted node embedder
        Its ids must be all strings or all integers.
    path : path
        A name that ends in .csv or .tsv gives a table with a header. Any other gives
        word2vec's text format, in which ids cannot hold spaces. Add .gz, .bz2 or .xz
        to compress it.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from skgraphembed import Graph, Node2Vec, read_vectors, write_vectors
    >>> model = Node2Vec().fit(Graph.from_edges([("New York", "Oslo")]))
    >>> with TemporaryDirectory() as folder:
    ...     write_vectors(model, f"{folder}/vectors.csv")
    ...     read_vectors(f"{folder}/vectors.csv").nodes_.tolist()
    ['New York', 'Oslo']
    """
    nodes, table = fitted_table(embedder)
    ids = writable_ids(nodes, path)
    sep = _SEPARATORS.get(format_suffix(path), " ")
    header = map(str, table.shape) if sep == " " else ["id", *column_names(embedder)]
    line = sep.join(["%s"] + ["%.9g"] * table.shape[1]) + "\n"  # exact for float32
    with replacing(path) as file:
        file.write(sep.join(header) + "\n")
        rows = zip(ids, map(np.ndarray.tolist, table), strict=True)
        file.writelines(line % (name, *vector) for name, vector in rows)


def writable_ids(nodes: np.ndarray, path: PathLike) -> list[str]:
    """Spell the ids for the format of `path`, or raise if it cannot hold one."""
    suffix, ids = format_suffix(path), id_texts(nodes)
    if suffix in _OTHER_FORMATS | {".zip"}:
        raise ValueError(f"Vectors are written as .txt, .csv or .tsv, not as {suffix}.")
    for name in filter(re.compile(r"\A\Z|\A\s|\s\Z|[\r\n\0\ud800-\udfff]").search, ids):
        raise ValueError(
            f"A text file cannot hold the id {name!r}, which is empty, padded or not "
            "one line of text. Rename it, or use to_dataframe."
        )
    if suffix not in _SEPARATORS:
        for name in filter(re.compile(r"\s").search, ids):
            raise ValueError(
                f"word2vec's format cannot hold the space in the id {name!r}. Write to "
                "a file whose name ends in .csv instead."
            )
    elif nodes.dtype == object:
        guarded = map(re.compile("^" + _FORMULA).sub, repeat("'"), ids)
        return ['"' + name.replace('"', '""') + '"' for name in guarded]
    return ids


def read_vectors(
    path: PathLike, *, text_ids: bool = False, encoding: str = "utf-8"
) -> PrecomputedEmbedding:
    """Read a file in which each line is an id and its vector.

    Parameters
    ----------
    path : path
        A .csv or .tsv table, or else word2vec's text format, with or without its
        first line of sizes. It may be compressed.
    text_ids : bool, default=False
        Keep ids as strings. By default they are integers if all are written as such.
    encoding : str, default="utf-8"
        The encoding of the text.

    Returns
    -------
    PrecomputedEmbedding
        Fitted, and ready for a Pipeline or for `align_to`.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from skgraphembed import read_vectors
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "vectors.txt").write_text("2 2\\n7 1 0\\n9 0 0.5\\n")
    ...     stored = read_vectors(f"{folder}/vectors.txt")
    >>> stored.transform([9]).tolist()
    [[0.0, 0.5]]
    """
    tabular = format_suffix(path) in _SEPARATORS
    text = read_text(path, encoding, growth=4)
    table = Table(path, text, sep=None if tabular else " ", comments=False)
    del text
    table.quoted = tabular
    if not table.head:
        raise ValueError(f"{path} holds no vectors.")
    start, n_rows, width = _table_shape(table) if tabular else _word2vec_shape(table)
    dtype = [("id", object), ("vector", np.float32, (width,))]
    records = table.records(start, dtype, f"an id and {width} numbers such as -1.5")
    if not len(records) or n_rows not in (None, len(records)):
        raise ValueError(f"{path} holds {len(records)} of {n_rows or 'its'} vectors.")
    ids = list(map(str.strip, records["id"].tolist()))
    if "" in ids:
        line = table.line_of(start, ids.index(""), empty=False)
        raise table.error(line, "the id is missing.")
    fractions = list(filter(re.compile(r"-?\d\.\d+(e-\d+)?").fullmatch, ids))
    if 2 * len(fractions) > len(ids) and not text_ids:
        raise ValueError(
            f"The lines of {path} start with numbers such as {fractions[0]}. Put a "
            "column of ids first, or pass text_ids=True if those are the ids."
        )
    if tabular:
        ids = list(map(re.compile("^'" + _FORMULA).sub, repeat(""), ids))
    vectors = records["vector"].copy()
    vectors.flags.writeable = False
    return PrecomputedEmbedding(vectors=(typed_ids(ids, text_ids), vectors)).fit()


def _word2vec_shape(table: Table) -> tuple[int, int | None, int]:
    """Return the first line of vectors, their number if stated, and their width."""
    line, cells = table.head[0]
    if len(cells) == 2 and all(map(str.isdecimal, cells)):
        n_rows, width = map(int, cells)
        if 0 < width <= len(table.text):
            return line + 1, n_rows, width
    return line, None, max(1, len(cells) - 1)


def _table_shape(table: Table) -> tuple[int, None, int]:
    """The same for a table, whose header may come after a title."""
    width = max(1, max(len(row.cells) for row in table.head) - 1)
    line, (name, *values) = next(
        (row for row in table.head if len(row.cells) > width), table.head[0]
    )
    counted = values == list(map(str, range(width)))  # as pandas names columns
    named = counted and name.lower() in ("", "id", "node")
    if named or not any(map(is_number, values)):
        if ids := {"id", "node"} & set(map(str.lower, values)):
            raise table.error(line, f"the column {ids.pop()!r} must come first.")
        return line + 1, None, width
    return 1, None, width
