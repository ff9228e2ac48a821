"""What the commands do. Each checks all that it can before it fits."""

import sys
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from .._utils.errors import OptionError
from ..graph import Graph
from ..io import read_graph, write_vectors
from ..io.graphs import options_of
from ..io.node_tables import with_attribute_file
from ..io.text import format_suffix
from ..io.vectors import writable_ids
from ..io.writing import SEPARATORS, check_writable, spreadsheet_cells, write_lines
from ..links.recommender import LinkRecommender
from .options import UsageError, flag, methods, parameters

Options = dict[str, Any]
#: The options of the input that apply to files of attributes too.
_LAYOUT = "decimal", "encoding", "sheet", "text_ids"


def embed(options: Options) -> None:
    """Write a vector for each node."""
    output, quiet = options.pop("output"), options.pop("quiet")
    embedder = _embedder(options, "node2vec").set_params(verbose=_bars(quiet))
    name = type(embedder).__name__.lower()
    graph = _read(options, output, name)
    writable_ids(graph.nodes, output)
    _report(quiet, f"Embedding {graph} with {name}")
    write_vectors(embedder.fit(graph), output)
    _report(quiet, f"Wrote {graph.n_nodes} vectors to {output}")


def recommend(options: Options) -> None:
    """Write a row for each suggestion: the node, the suggested one and its rank."""
    output, quiet = options.pop("output"), options.pop("quiet")
    k, whose = options.pop("k", 10), options.pop("for", None)
    if k < 1:
        raise UsageError(f"-k must be at least 1, got {k}.")
    sep = SEPARATORS.get(format_suffix(output))
    if sep is None or output.lower().endswith(".zip"):
        raise ValueError(f"Suggestions are written as .csv or .tsv, not as {output}.")
    shared: Options = {
        n: options[n] for n in ("n_jobs", "random_state") if n in options
    }
    method = options.get("method", "recommend without --method")
    model = LinkRecommender(_embedder(options, None), verbose=_bars(quiet))
    model.set_params(**_checked(LinkRecommender, shared))
    rest = {name: value for name, value in options.items() if name not in shared}
    graph = _read(rest, output, method)
    rows, names = _askers(graph, whose)
    _report(quiet, f"Learning from {graph}")
    lists = model.fit(graph).top_k(graph.index.take(rows), k)
    cells = np.array(spreadsheet_cells(graph.index.keys.tolist()), object)
    askers = cells[rows.repeat(list(map(len, lists)))]
    suggested = cells[graph.index.find(list(chain(*lists)))]
    ranks = (str(rank + 1) for each in lists for rank in range(len(each)))
    table = chain(
        [spreadsheet_cells(names)], zip(askers, suggested, ranks, strict=True)
    )
    write_lines((sep.join(row) + "\n" for row in table), output)
    _report(quiet, f"Wrote {len(askers)} suggestions for {len(rows)} nodes to {output}")


COMMANDS = {"embed": embed, "recommend": recommend}


def _askers(graph: Graph, whose: str | None) -> tuple[np.ndarray, list[str]]:
    """Return the rows that get suggestions, and the names of the output's columns."""
    types = list(map(str, graph.type_names))
    if whose is not None and whose not in types:
        problem = f"The graph has no type {whose!r}, only {types}."
        raise OptionError(problem, "Name the types with {}.", "types")
    rows, names = np.arange(graph.n_nodes), ["node", "suggestion"]
    if whose is not None or graph.index.paired:
        code = 0 if whose is None else types.index(whose)
        rows = rows[graph.type_codes == code]
        if graph.index.paired and len(types) == 2:
            names = [types[code], types[1 - code]]
    return rows, [*names, "rank"]


def _embedder(options: Options, default: str | None) -> Any:
    """Take the method and its parameters out of `options`, and build it."""
    attributed = "attributes" in options
    name = options.pop("method", "attributeembedding" if attributed else default)
    if attributed != (name == "attributeembedding"):
        raise UsageError("--attributes and --method attributeembedding go together.")
    if name is None:
        return None
    method = methods()[name]
    given = {n: options.pop(n) for n in parameters(method) if n in options}
    return method(**_checked(method, given))


def _checked(method: Any, given: Options) -> Options:
    for name, value in given.items():
        rule = parameters(method)[name][1]
        if rule and not rule.accepts(value):
            raise ValueError(f"{flag(name)} must be {rule.description}, got {value!r}.")
    return given


def _read(options: Options, output: str, method: str) -> Graph:
    """Read the graph and its attributes with the options that are left."""
    path = options.pop("input")
    tables = list(map(_typed_path, options.pop("attributes", [])))
    layout: Options = {n: options[n] for n in _LAYOUT if n in options}
    if tables and "id_column" in options:
        layout["id_column"] = options.pop("id_column")
    kind, names = options_of(path, options.pop("format", None))
    for name in options.keys() - names:
        raise UsageError(
            f"{flag(name)} applies neither to {method} nor to the {kind} format. See "
            "--help, which lists the options of the --method given."
        )
    target = check_writable(output)
    for source in [path, *(file for _, file in tables)]:
        if target.exists() and target.samefile(Path(source).expanduser()):
            raise ValueError(f"{output} is the input. Give the output another name.")
    graph = read_graph(path, format=kind, **options)
    for node_type, file in tables:
        graph = with_attribute_file(graph, file, node_type, **layout)
    if len(graph.attributes) < len(tables):
        raise UsageError("--attributes takes one file for each type, or one for all.")
    return graph


def _typed_path(text: str) -> tuple[str | None, str]:
    node_type, mark, path = text.partition("=")
    return (node_type, path) if mark and not Path(text).exists() else (None, text)


def _bars(quiet: bool) -> bool:
    """Whether to draw progress bars, which would litter a log."""
    return not quiet and sys.stderr.isatty()


def _report(quiet: bool, message: str) -> None:
    if not quiet:
        print(message, file=sys.stderr)
