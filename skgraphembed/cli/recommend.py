"""The command ``recommend``."""

import numpy as np

from .._utils.errors import OptionError
from ..graph import Graph
from ..links.recommender import LinkRecommender
from .inputs import read_input, take_embedder, take_parameters
from .options import SHARED, Options, UsageError
from .outputs import Progress, separator_of, write_table


def recommend(options: Options, output: str, progress: Progress) -> None:
    """Write a row for each suggestion: the two nodes, the rank and the score."""
    k, whose = options.pop("k", 10), options.pop("for", None)
    if k < 1:
        raise UsageError(f"-k must be at least 1, got {k}.")
    separator_of(output)
    method = options.get("method", "recommend without --method")
    # Copied, since the threads and the seed are the embedder's too.
    own = {name: options[name] for name in (*SHARED, "repeats") if name in options}
    embedder = take_embedder(options, None)
    options = {name: value for name, value in options.items() if name not in own}
    given = take_parameters(own, LinkRecommender)
    model = LinkRecommender(embedder, **given, verbose=progress.bars)
    graph = read_input(options, output, method)
    rows, names = _sources(graph, whose)
    progress(f"Learning from {graph}")
    table = model.fit(graph).top_k(graph.index.take(rows), k, as_frame=True)
    if names["source"] != "node":  # The names of the columns then say the types.
        table = table.drop(columns=["source_type", "target_type"], errors="ignore")
    write_table(table.rename(columns=names), output)
    progress(f"Wrote {len(table)} suggestions for {len(rows)} nodes to {output}")


def _sources(graph: Graph, whose: str | None) -> tuple[np.ndarray, dict[str, str]]:
    """Return the rows that get suggestions, and the names of the two ends' columns."""
    types = list(map(str, graph.type_names))
    if whose is not None and whose not in types:
        problem = f"The graph has no type {whose!r}, only {types}."
        raise OptionError(problem, "Name the types with {}.", "types")
    rows, ends = np.arange(graph.n_nodes), ["node", "suggestion"]
    typed_by_column = graph.index.paired or (types and graph.index.roles)
    if whose is not None or typed_by_column:
        code = 0 if whose is None else types.index(whose)
        rows = rows[graph.type_codes == code]
        if typed_by_column and len(types) == 2:
            ends = [types[code], types[1 - code]]
    return rows, dict(zip(["source", "target"], ends, strict=True))
