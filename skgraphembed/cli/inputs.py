"""From the options to a graph and an estimator."""

from pathlib import Path
from typing import Any

from ..graph import Graph
from ..io import read_graph
from ..io.graphs import options_of
from ..io.node_files import with_attribute_file
from ..io.writing import check_writable
from .options import Options, UsageError, flag, methods, parameters

#: The options of the input that apply to tables of attributes too.
_LAYOUT = "dayfirst", "decimal", "encoding", "sheet", "text_ids"
_OF_ATTRIBUTES = "id_column", "categories", "drop_columns"


def take_embedder(options: Options, default: str | None) -> Any:
    """Take the method and its parameters out of `options`, and build it."""
    attributed = "attributes" in options
    name = options.pop("method", "attributeembedding" if attributed else default)
    if attributed != (name == "attributeembedding"):
        raise UsageError("--attributes and --method attributeembedding go together.")
    if name is None:
        return None
    return methods()[name](**take_parameters(options, methods()[name]))


def take_parameters(options: Options, estimator: type) -> Options:
    """Take the parameters of an estimator out of `options`."""
    names = [name for name in parameters(estimator) if name in options]
    return {name: options.pop(name) for name in names}


def read_input(options: Options, output: str, method: str) -> Graph:
    """Read the graph and its attributes with the options that `method` has left."""
    path = options.pop("input")
    layout = {name: options[name] for name in _LAYOUT if name in options}
    tables = list(map(typed_path, options.pop("attributes", [])))
    for name in options.keys() & _OF_ATTRIBUTES:
        if not tables:
            raise UsageError(f"{flag(name)} applies only to --attributes.")
        layout[name] = options.pop(name)
    format, names = options_of(path, options.pop("format", None))
    unknown = [name for name in options if name not in names]
    if tables or method == "classify":  # The layout may be meant for those files alone.
        unknown = [name for name in unknown if name not in layout]
    if unknown:
        option = flag(unknown[0])
        raise UsageError(f"{option} applies neither to {method} nor to {format} files.")
    options = {name: value for name, value in options.items() if name in names}
    check_output(output, path, *(file for _, file in tables))
    graph = read_graph(path, format=format, **options)
    for node_type, file in tables:
        graph = with_attribute_file(graph, file, node_type, **layout)
    if len(graph.attributes) < len(tables):
        raise UsageError("--attributes takes one file for each type, or one for all.")
    return graph


def check_output(output: str, *inputs: str) -> None:
    """Raise unless the output can be written without replacing an input."""
    target = check_writable(output)
    if target.exists() and any(is_same_file(target, each) for each in inputs):
        raise ValueError(f"{output} is the input. Give the output another name.")


def is_same_file(one: Any, other: Any) -> bool:
    """Whether two paths lead to one file."""
    return Path(one).expanduser().samefile(Path(other).expanduser())


def typed_path(text: str) -> tuple[str | None, str]:
    """Split ``TYPE=FILE``, in which the type may be left out."""
    node_type, mark, path = text.partition("=")
    return (node_type, path) if mark and not Path(text).exists() else (None, text)
