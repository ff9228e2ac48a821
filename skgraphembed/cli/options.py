"""The options of the commands, and how the shell spells Python's parameters."""

import argparse
import ast
import inspect
import re
import shlex
from collections.abc import Sequence
from typing import Any, NoReturn

import skgraphembed

from .._utils.errors import Option
from ..base import NodeEmbedder
from ..io.graphs import FORMATS
from ..labels import NodeClassifier
from ..links.recommender import LinkRecommender

Options = dict[str, Any]
#: The parameters that the recommender shares with its embedder.
SHARED = "n_jobs", "random_state"
#: What each command does, and what its output is.
_COMMANDS = {
    "embed": ("write a vector for each node", ".csv, .tsv, .parquet or word2vec text"),
    "recommend": ("write the best new links for each node", ".csv or .tsv"),
    "classify": ("predict a label for each node from those known", ".csv or .tsv"),
}
_ONLY_IN_PYTHON = {"graph", "handle_unknown", "verbose"}


class UsageError(Exception):
    """The command was mistyped."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See {self.prog} --help.")


def methods() -> dict[str, Any]:
    """Return the node methods by their names in lower case."""
    public = {name: getattr(skgraphembed, name) for name in skgraphembed.__all__}
    return {
        name.lower(): value
        for name, value in sorted(public.items())
        if inspect.isclass(value) and NodeEmbedder in value.__mro__[1:]
    }


def parameters(estimator: Any) -> list[str]:
    """Return the parameters of an estimator that are options."""
    names = inspect.signature(estimator).parameters
    return [name for name in names if name not in _ONLY_IN_PYTHON]


def flag(name: str) -> str:
    """Return the option for a parameter."""
    return "--" + name.replace("_", "-")


def in_shell(option: Option) -> str:
    """Spell an option as it is typed."""
    if isinstance(option, str):
        return flag(option)
    name, value = option
    if isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    values = value if isinstance(value, tuple) else [value]
    return shlex.join([flag(name), *(str(v).replace("\t", r"\t") for v in values)])


def parse(arguments: Sequence[str]) -> Options:
    """Return the options that were given, and the command."""
    # The method is read first, because the help shows only its options.
    first = _Parser(prog="skgraphembed embed", add_help=False, allow_abbrev=False)
    first.add_argument("--method", type=str.lower, choices=methods())
    method = first.parse_known_args(arguments)[0].method

    parser = _Parser(prog="skgraphembed", description=skgraphembed.__doc__)
    parser.add_argument("--version", action="version", version=skgraphembed.__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (summary, output) in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
            usage="%(prog)s INPUT -o OUTPUT [options]",
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        add = command.add_argument
        add("input", metavar="INPUT", help="the graph's file, which may be compressed")
        add("-o", "--output", required=True, help=f"{output}; .gz compresses text")
        add("--quiet", action="store_true", default=False, help="show no progress")
        _OWN_OPTIONS[name](command, method)
        _add_reading_options(command.add_argument_group("reading the input"))
        _add_attribute_options(command.add_argument_group("reading attributes"))
    options = vars(parser.parse_args(arguments))
    if options.get("types"):
        options["types"] = tuple(options["types"])
    return options


def _add_embed_options(command: Any, method: str | None) -> None:
    text = "fit on this Dask cluster, or on a new 'local' one, from Parquet to Parquet"
    command.add_argument("--scheduler", metavar="ADDRESS", help=text)
    text = "by default node2vec, or attributeembedding with --attributes"
    _add_method_options(command, method or "node2vec", text)


def _add_recommend_options(command: Any, method: str | None) -> None:
    add = command.add_argument
    add("-k", "--k", type=int, help="suggestions for each node (default: 10)")
    add("--for", metavar="TYPE", help="whom to suggest to (default: first type)")
    add("--repeats", action="store_true", help="also suggest links that exist")
    _add_method_options(command, method, "another embedding to draw on")


def _add_classify_options(command: Any, _: str | None) -> None:
    add, text = command.add_argument, "a table with an id and a label in each row"
    add("--labels", required=True, metavar="[TYPE=]FILE", help=text)
    add("--label-column", metavar="NAME", help="its labels, if it has more columns")
    add("--label-id-column", type=_column, metavar="COLUMN", help="its ids")
    for name in parameters(NodeClassifier):
        _add_parameter(command, name, _described(NodeClassifier, name))


_OWN_OPTIONS = {
    "embed": _add_embed_options,
    "recommend": _add_recommend_options,
    "classify": _add_classify_options,
}


def _add_reading_options(group: Any) -> None:
    add, either = group.add_argument, argparse.BooleanOptionalAction
    add("--format", choices=FORMATS, help="default: by the content and the suffix")
    add("--directed", action=either, help="whether edges run one way only")
    add("--types", nargs=2, metavar="TYPE", help="what the two ends are: user item")
    add("--no-types", dest="types", action="store_false", help="both are of one kind")
    for name in ("source", "target", "weight", "time", "relation"):
        text = f"the {name}'s column, by name or position from 0"
        add(f"--{name}", type=_column, metavar="COLUMN", help=text)
    add("--no-weight", dest="weight", action="store_false", help="ignore any weights")
    add("--no-relation", dest="relation", action="store_false", help="ignore them")
    add("--dayfirst", action=either, help="whether 01/02/2024 is in February")
    add("--header", action=either, help="whether a row names the columns")
    add("--comments", action=either, help="whether to skip lines that start # or %%")
    add("--sep", type=_separator, help=r"what stands between cells; \t is a tab")
    add("--decimal", metavar="MARK", help="the decimal mark, . or ,")
    add("--skip-lines", type=int, metavar="N", help="lines to ignore at the top")
    add("--text-ids", action="store_true", help="take every id as text, even NA")
    add("--encoding", help="of the text (default: utf-8)")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--adjacency", metavar="NAME", help="the graph's variable in a .mat file")
    add("--node-id", metavar="NAME", help="the ids' attribute in GML and the like")
    add("--node-type", metavar="NAME", help="the types' attribute in those formats")


def _add_attribute_options(group: Any) -> None:
    add = group.add_argument
    text = "a table with a row for each node, or for each of one type; may be repeated"
    add("--attributes", action="append", metavar="[TYPE=]FILE", help=text)
    add("--id-column", type=_column, metavar="COLUMN", help="the ids of the attributes")
    several = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    add("--categories", **several, help="columns whose numbers are codes, not amounts")
    add("--drop-columns", **several, help="columns to leave out, such as names")


def _add_method_options(command: Any, chosen: str | None, purpose: str) -> None:
    """Add --method and every method's parameters, and describe the chosen one's."""
    command.add_argument("--method", type=str.lower, choices=methods(), help=purpose)
    group = command.add_argument_group(f"options of {chosen or 'the recommender'}")
    described = methods()[chosen] if chosen else LinkRecommender
    own = parameters(described) if chosen else SHARED
    others = (name for method in methods().values() for name in parameters(method))
    for name in dict.fromkeys([*own, *others]):
        text = _described(described, name) if name in own else argparse.SUPPRESS
        _add_parameter(group, name, text)


def _add_parameter(group: Any, name: str, text: str) -> None:
    kinds: dict[str, Options] = {
        "memory": {"type": str},
        "metapaths": {"type": _metapath, "nargs": "+", "action": "extend"},
    }
    kind = kinds.get(name, {"type": _value})
    group.add_argument(flag(name), **kind, metavar="X", help=text)


def _described(estimator: type, name: str) -> str:
    """Return what the estimator's docstring says of a parameter."""
    entry = re.search(rf"(?m)^{name} : (.*)((\n .*)+)", str(inspect.getdoc(estimator)))
    text = f"{entry[2]} ({entry[1]})" if entry else ""
    return text.replace("`", "").replace("%", "%%")


def _metapath(text: str) -> tuple[str, ...]:
    return tuple(text.split(","))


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
