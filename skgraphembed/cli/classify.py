"""The command ``classify``."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from .._utils.errors import Option, OptionError
from ..graph import Graph, as_ids, near_match
from ..graph.values import split_types
from ..io.node_files import read_labels
from ..labels import NodeClassifier
from .inputs import (
    check_output,
    is_same_file,
    read_input,
    take_parameters,
    typed_path,
)
from .options import Options
from .outputs import Progress, separator_of, write_table

#: The options of the input that apply to a table of labels too.
_LAYOUT = "encoding", "sheet", "text_ids"
_FOR_LABELS = {"id_column": "label_id_column", "attributes": "labels"}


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
    column = options.pop("label_column", None)
    layout = {name: options[name] for name in _LAYOUT if name in options}
    is_shared = _holds_attributes(path, options)
    if "label_id_column" in options:
        layout["id_column"] = options.pop("label_id_column")
    elif "id_column" in options and is_shared:
        layout["id_column"] = options["id_column"]
    if column is not None and is_shared:
        options["drop_columns"] = [*options.get("drop_columns", []), column]
    check_output(output, path)
    graph = read_input(options, output, "classify")
    try:
        known = read_labels(graph, path, node_type, column, **layout)
    except OptionError as error:
        problem, remedy, *named = error.args
        raise OptionError(problem, remedy, *map(_for_labels, named)) from None
    for block in graph.attributes:
        if known.name in getattr(block.values, "columns", ()):
            problem = f"The attributes hold the labels, {known.name!r}, too."
            raise OptionError(problem, "Pass {}.", ("drop_columns", known.name))
    return graph, _of_nodes(known, graph, path)


def _holds_attributes(path: str, options: Options) -> bool:
    files = (typed_path(each)[1] for each in options.get("attributes", []))
    return any(is_same_file(path, file) for file in files)


def _for_labels(option: Option) -> Option:
    """Return the option that does for the labels what this one does for attributes."""
    if isinstance(option, str):
        return _FOR_LABELS.get(option, option)
    name, value = option
    return _FOR_LABELS.get(name, name), value


def _of_nodes(known: pd.Series, graph: Graph, path: str) -> pd.Series:
    """Keep each label of a node of the graph once, and refuse likely misspellings."""
    pairs = known.rename_axis("id").reset_index(name="label")
    known = known[~pairs.duplicated().to_numpy()]
    absent = graph.index.find(as_ids(known.index)) < 0
    if absent.any():
        strangers = known.index[absent].unique().tolist()
        alike = near_match(strangers, graph.nodes, by_look=True)
        _refuse_lookalikes(alike, f"ids of {path} and of the graph")
        warnings.warn(
            f"Ids such as {strangers[:3]} have neither edges nor attributes, so "
            f"{absent.sum():,} of the {len(known):,} labels in {path} are left out.",
            stacklevel=1,
        )
    labels = known[~absent].unique().tolist()
    if len(labels) < 2:
        raise ValueError(f"{path} must give the graph's nodes two or more labels.")
    _refuse_lookalikes(near_match(labels, labels, by_look=True), f"labels of {path}")
    return known[~absent]


def _refuse_lookalikes(alike: tuple | None, what: str) -> None:
    if alike:
        raise ValueError(
            f"Among the {what}, {alike[0]!a} and {alike[1]!a} look alike. Spell them "
            "the same if they are, and more differently if not."
        )


def _predictions(model: NodeClassifier, graph: Graph, known: pd.Series) -> pd.DataFrame:
    """Return a row for each label predicted for a node of the labelled types."""
    labelled, rows = graph.index.find(as_ids(known.index)), np.arange(len(graph))
    if graph.type_codes is not None:
        rows = rows[np.isin(graph.type_codes, graph.type_codes[labelled])]
    ids = graph.index.take(rows)
    chances = model.predict_proba(ids)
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
