"""The command ``classify``."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from .._utils.errors import Option, OptionError
from ..graph import Graph, as_ids
from ..graph.values import split_types
from ..io.cells import lookalikes
from ..io.node_tables import read_labels
from ..labels import NodeClassifier
from .inputs import (
    check_output,
    is_same_file,
    layout_of,
    read_input,
    take_parameters,
    typed_path,
)
from .options import Options
from .outputs import Progress, separator_of, write_table


def classify(options: Options, output: str, progress: Progress) -> None:
    """Write each node's likeliest label, and print a cross-validated score."""
    separator_of(output)
    given = take_parameters(options, NodeClassifier)
    graph, known = _graph_and_labels(options, output)
    several = known.index.has_duplicates
    y: Any = known
    if several:
        y = pd.get_dummies(known, dtype=int).groupby(level=0, sort=False).max()
    progress(f"Learning from {len(y)} labelled nodes of {graph}")
    model = NodeClassifier(graph=graph, **given, verbose=progress.bars)
    model.fit(as_ids(y.index), y)
    table = _predictions(model, graph, known)
    write_table(table, output)
    progress(f"Wrote {len(table)} predictions to {output}")
    if several:
        print(f"Cross-validated Micro-F1: {model.cv_score_:.3f}")
    else:
        commonest = known.value_counts(normalize=True).max()
        score = f"{model.cv_score_:.3f} (the commonest label alone: {commonest:.3f})"
        print(f"Cross-validated accuracy: {score}")


def _graph_and_labels(options: Options, output: str) -> tuple[Graph, pd.Series]:
    """Return the graph, and an entry for each label of each of its nodes."""
    node_type, path = typed_path(options.pop("labels"))
    name, layout = options.pop("label_column", None), layout_of(options)
    if "label_id_column" in options:
        layout["id_column"] = options.pop("label_id_column")
    elif "id_column" in options and _holds_attributes(path, options):
        layout["id_column"] = options["id_column"]
    if name is not None and _holds_attributes(path, options):
        options["drop_columns"] = [*options.get("drop_columns", []), name]
    check_output(output, path)
    graph = read_input(options, output, "classify")
    known = _label_column(_read_labels(graph, path, node_type, layout), name, path)
    for block in graph.attributes:
        if known.name in getattr(block.values, "columns", ()):
            problem = f"The attributes hold the labels, {known.name!r}, too."
            raise OptionError(problem, "Pass {}.", ("drop_columns", known.name))
    return graph, _of_nodes(known.dropna(), graph, path)


def _of_nodes(known: pd.Series, graph: Graph, path: str) -> pd.Series:
    """Keep each label of a node of the graph once, and refuse likely misspellings."""
    known = known[~known.rename_axis("id").reset_index(name=0).duplicated().to_numpy()]
    absent = graph.index.find(as_ids(known.index)) < 0
    if absent.any():
        strangers = known.index[absent].unique().tolist()
        keys = [each[-1] if type(each) is tuple else each for each in strangers]
        nodes = graph.index.keys.tolist()
        _refuse_lookalikes([*nodes, *keys], f"ids of {path} and of the graph")
        warnings.warn(
            f"Ids such as {strangers[:3]} have neither edges nor attributes, so "
            f"{absent.sum():,} of the {len(known):,} labels in {path} are left out.",
            stacklevel=1,
        )
    labels = known[~absent].unique().tolist()
    if len(labels) < 2:
        raise ValueError(f"{path} must give the graph's nodes two or more labels.")
    _refuse_lookalikes(labels, f"labels of {path}")
    return known[~absent]


def _refuse_lookalikes(values: list, what: str) -> None:
    if alike := lookalikes(list(dict.fromkeys(map(str, values)))):
        raise ValueError(
            f"Among the {what}, {alike[0]!a} and {alike[1]!a} look alike. Spell them "
            "the same if they are, and more differently if not."
        )


def _holds_attributes(path: str, options: Options) -> bool:
    files = (typed_path(each)[1] for each in options.get("attributes", []))
    return any(is_same_file(path, file) for file in files)


def _read_labels(graph: Graph, path: str, node_type: Any, layout: Options) -> Any:
    try:
        return read_labels(graph, path, node_type, **layout)
    except OptionError as error:  # its remedy must name the options of this file
        error.args = (*error.args[:2], *map(_of_labels, error.args[2:]))
        raise


def _of_labels(option: Option) -> Option:
    if isinstance(option, str):
        return {"id_column": "label_id_column", "attributes": "labels"}.get(
            option, option
        )
    return str(_of_labels(option[0])), option[1]


def _label_column(table: pd.DataFrame, name: str | None, path: str) -> pd.Series:
    names = list(map(str, table.columns))
    if name is None and len(names) == 1:
        return table.iloc[:, 0]
    if name not in names:
        problem = f"Which column of {path} holds the labels? It has {names[:20]}."
        raise OptionError(problem, "Name it with {}.", "label_column")
    return table.iloc[:, names.index(name)]


def _predictions(model: NodeClassifier, graph: Graph, known: pd.Series) -> pd.DataFrame:
    """Return a row for each label predicted for a node of the labelled types."""
    labelled, rows = graph.index.find(as_ids(known.index)), np.arange(len(graph))
    if graph.type_codes is not None:
        rows = rows[np.isin(graph.type_codes, graph.type_codes[labelled])]
    chances = model.predict_proba(ids := graph.index.take(rows))
    given = pd.Series(known.to_numpy(object), labelled)
    if known.index.has_duplicates:
        places, labels = model.predict(ids).nonzero()
        given = given.groupby(level=0).agg(lambda each: ";".join(map(str, each)))
    else:
        places, labels = np.arange(len(rows)), chances.argmax(axis=1)
    rows = rows[places]
    columns = {
        "node": pd.Series(graph.index.keys[rows], dtype=object),
        "label": pd.Series(model.classes_[labels], dtype=object),
        "probability": chances[places, labels],
        "known": given.reindex(rows).reset_index(drop=True),
    }
    types = split_types(ids[places])[0] if graph.index.paired else []
    if len(set(types)) > 1:
        columns = {"type": types} | columns
    return pd.DataFrame(columns)
