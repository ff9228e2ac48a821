"""The command line: from a file of edges to a file of vectors."""

import argparse
import ast
import inspect
import re
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import skgraphembed

from ._utils.parameters import check_parameters
from .graph import Graph
from .io import read_adjlist, read_edgelist, read_mat, write_vectors
from .io.text import check_writable, format_suffix
from .io.vectors import writable_ids
from .nodes.base import NodeEmbedder

_READERS: dict[str, Any] = {
    "edgelist": read_edgelist,
    "adjlist": read_adjlist,
    "mat": read_mat,
}
_ONLY_IN_PYTHON = {"graph", "handle_unknown", "verbose"}
_REFUSALS = ArithmeticError, LookupError, OSError, RuntimeError, TypeError, ValueError
_EXAMPLES = """examples:
  skgraphembed embed edges.csv -o vectors.txt --method node2vec --p 1 --q 0.5
  skgraphembed embed pay.csv -o vectors.csv --source Payer --target Payee --directed
  skgraphembed embed --method hope --help
"""


class _UsageError(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _UsageError(f"{message}. See {self.prog} --help.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            _embed(_parse(arguments))
    except KeyboardInterrupt:
        _say("error", "interrupted.")
        return 130
    except MemoryError:
        _say("error", "out of memory. Lower n_components= or choose another method=.")
        return 1
    except _UsageError as error:
        _say("error", error)
        return 2
    except _REFUSALS as error:
        _say("error", error)
        return 1
    return 0


def _embed(options: dict[str, Any]) -> None:
    path, output, quiet = (
        options.pop("input"),
        options.pop("output"),
        options.pop("quiet"),
    )
    name = options.pop("method")
    suffix = format_suffix(path).removeprefix(".")
    kind = options.pop("format") or (suffix if suffix in _READERS else "edgelist")
    reading = _take(options, _READERS[kind])
    embedder = _methods()[name](**_take(options, _methods()[name]), verbose=not quiet)
    for option in options:
        raise _UsageError(
            f"{_flag(option)} applies neither to {name} nor to the {kind} format. See "
            f"skgraphembed embed --method {name} --help."
        )
    check_parameters(embedder.get_params(), embedder._rules)
    target = check_writable(output)
    if target.exists() and target.samefile(Path(path).expanduser()):
        raise ValueError(f"{output} is the input. Give the output another name.")
    loaded = _READERS[kind](path, **reading)
    graph = loaded if isinstance(loaded, Graph) else loaded[0]
    writable_ids(graph.nodes, output)
    if not quiet:
        print(f"Embedding {graph} with {name}", file=sys.stderr)
    write_vectors(embedder.fit(graph), output)
    if not quiet:
        print(f"Wrote {graph.n_nodes} vectors to {output}", file=sys.stderr)


def _take(options: dict[str, Any], function: Any) -> dict[str, Any]:
    """Move out of `options` those that are parameters of `function`."""
    names = inspect.signature(function).parameters
    return {name: options.pop(name) for name in names if name in options}


def _methods() -> dict[str, Any]:
    public = {name: getattr(skgraphembed, name) for name in skgraphembed.__all__}
    return {
        name.lower(): value
        for name, value in sorted(public.items())
        if inspect.isclass(value) and issubclass(value, NodeEmbedder)
    }


def _parse(arguments: Sequence[str] | None) -> dict[str, Any]:
    # The method is read first, because the help shows only its options.
    first = _Parser(prog="skgraphembed embed", add_help=False, allow_abbrev=False)
    first.add_argument("--method", type=_method_name, default="node2vec")
    method = first.parse_known_args(arguments)[0].method

    parser = _Parser(prog="skgraphembed", description=skgraphembed.__doc__)
    parser.add_argument("--version", action="version", version=skgraphembed.__version__)
    summary = "write a vector for each node of a graph"
    embed = parser.add_subparsers(required=True).add_parser(
        "embed",
        help=summary,
        description=f"{summary.capitalize()}.",
        usage="skgraphembed embed INPUT -o OUTPUT [--method NAME] [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    add = embed.add_argument
    add("input", metavar="INPUT", help="the graph's file, which may be compressed")
    formats = "a .csv or .tsv table, or else word2vec text; add .gz to compress it"
    add("-o", "--output", required=True, help=formats)
    names = f"{', '.join(_methods())} (default: node2vec)"
    add("--method", type=_method_name, default=method, metavar="NAME", help=names)
    add("--quiet", action="store_true", default=False, help="show no progress")
    _add_reading_options(embed.add_argument_group("reading the input").add_argument)
    _add_method_options(embed.add_argument_group(f"options of {method}"), method)
    return vars(parser.parse_args(arguments))


def _add_reading_options(add: Any) -> None:
    either: Any = argparse.BooleanOptionalAction
    add(
        "--format",
        choices=_READERS,
        default=None,
        help="default: by the suffix, else edgelist",
    )
    add("--directed", action="store_true", help="edges run from source to target only")
    for name in ("source", "target", "weight"):
        text = f"the {name}'s column, by name or position from 0"
        add(f"--{name}", type=_column, metavar="COLUMN", help=text)
    add("--no-weight", dest="weight", action="store_false", help="ignore any weights")
    add("--header", action=either, help="whether a row names the columns")
    add("--comments", action=either, help="whether to skip lines that start # or %%")
    add("--sep", type=_separator, help=r"the character between cells; \t is a tab")
    add("--decimal", metavar="MARK", help="the weights' decimal mark, . or ,")
    add("--skip-lines", type=int, metavar="N", help="lines to ignore at the top")
    add("--text-ids", action="store_true", help="take every id as text, even NA")
    add("--encoding", help="of the text (default: utf-8)")
    add("--adjacency", metavar="NAME", help="the graph's variable in a .mat file")


def _add_method_options(group: Any, chosen: str) -> None:
    """Add every method's parameters, and describe the chosen one's as it does."""
    method = _methods()[chosen]
    own, doc = method().get_params(), inspect.getdoc(method) or ""
    others = (name for other in _methods().values() for name in other().get_params())
    listed = [*inspect.signature(method).parameters, *others]
    for name in [n for n in dict.fromkeys(listed) if n not in _ONLY_IN_PYTHON]:
        entry = re.search(rf"^{name} : (?:\{{(.*)\}})?.*((?:\n +.+)*)", doc, re.M)
        text = argparse.SUPPRESS
        if name in own and entry:
            text = entry[2] + (f" One of {entry[1]}." if entry[1] else "")
            text += "" if own[name] is None else f" (default: {own[name]})"
            text = text.replace("`", "").replace("%", "%%")
        kind = str if name == "memory" else _value
        group.add_argument(_flag(name), type=kind, metavar="X", help=text)


def _method_name(text: str) -> str:
    if (name := re.sub("[-_]", "", text.lower())) not in _methods():
        raise argparse.ArgumentTypeError(f"choose from {', '.join(_methods())}")
    return name


def _column(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _separator(text: str) -> str:
    return "\t" if text == r"\t" else text


def _value(text: str) -> Any:
    """Read a number, true, false or none; anything else is a word."""
    try:
        return ast.literal_eval(text.capitalize())
    except (SyntaxError, ValueError):
        return text


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _say(kind: str, message: object) -> None:
    """Print one line, in which Python's ``name=value`` is spelled as an option."""
    takers = [*_READERS.values(), *_methods().values()]
    names = {n for taker in takers for n in inspect.signature(taker).parameters}

    def as_option(match: re.Match) -> str:
        name, value = match.groups()
        if name not in names - _ONLY_IN_PYTHON | {"method"}:
            return match[0]
        if value and name in inspect.signature(read_edgelist).parameters:
            return _flag(name if value == "True" else f"no_{name}")
        spaced = value or re.match(r"[\w'\"]", match.string[match.end() :])
        return _flag(name) + (f" {value or ''}" if spaced else "")

    text = re.sub(r"(?<= )(\w+)=(True|False)?", as_option, str(message))
    # On a terminal, start below any unfinished progress bar or "^C".
    start = "\n" if sys.stderr.isatty() and text == "interrupted." else ""
    print(
        f"{start}skgraphembed: {kind}: {' '.join(text.splitlines())}", file=sys.stderr
    )
