"""Complete knowledge graphs: the filtered mean reciprocal rank, and the time."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from skgraphembed import LinkRecommender, TriplePredictor

from ..report import seconds
from ..runner import python_of, timed

GRAPHS = ["fb15k237", "wn18rr", "codex_s", "umls", "fb237_v1", "WN18RR_v1"]
COLUMNS = ["source", "relation", "target"]
#: We list so many tails. An answer that is not among them counts as 0.
LISTED = 128


def splits(folder):
    """Return the training, validation and test triples."""
    paths = (folder / f"{part}.txt.gz" for part in ("train", "valid", "test"))
    return [pd.read_csv(path, sep="\t", names=COLUMNS, dtype=str) for path in paths]


def reciprocal_rank(suggest, test, true):
    """Return the mean over both ends. `suggest` returns a table as `top_k` does."""
    total = 0
    for given, wanted in [("source", "target"), ("target", "source")]:
        question = [given, "relation"]
        asked = test[question].drop_duplicates()
        listed = suggest(asked[given], asked["relation"], given == "target")
        listed = listed.merge(true.assign(is_true=True), "left", COLUMNS)
        # An answer competes with the false ones alone. Ties share their mean rank.
        answers = test.merge(listed, on=COLUMNS).reset_index(names="answer")
        false = listed[listed["is_true"].isna()].drop(columns=wanted)
        rivals = answers.merge(false, on=question, suffixes=("", "_rival"))
        ahead = (1 + np.sign(rivals["score_rival"] - rivals["score"])) / 2
        total += np.sum(1 / (1 + np.bincount(rivals["answer"], ahead, len(answers))))
    return total / (2 * len(test))


def by_model(model, candidates=None):
    def suggest(ids, relations, reverse):
        options = {"reverse": reverse, "candidates": candidates, "as_frame": True}
        return model.top_k(ids, relations, LISTED, **options)

    return suggest


def by_frequency(known):
    def suggest(ids, relations, reverse):
        wanted = "source" if reverse else "target"
        counts = known.value_counts(["relation", wanted]).reset_index(name="score")
        frequent = counts.groupby("relation").head(2 * LISTED)
        return pd.concat([ids, relations], axis=1).merge(frequent, on="relation")

    return suggest


def ours(folder, with_examples=False, seed=0):
    """Return the reciprocal rank, the seconds of the fit, and that of frequencies."""
    train, valid, test = splits(folder)
    model = TriplePredictor(n_jobs=2, random_state=seed)
    _, elapsed = timed(model.fit, train, X_val=valid if with_examples else None)
    candidates = None
    if folder.name.endswith("_v1"):  # The test is on a graph of other entities.
        train, valid, test = splits(folder.with_name(f"{folder.name}_ind"))
        model.extend(train)
        candidates = pd.unique(train[["source", "target"]].to_numpy().ravel())
    true = pd.concat([train, valid, test]).drop_duplicates()
    # A triple with an entity that training lacks cannot be asked, and counts as 0.
    askable = test[test[["source", "target"]].isin(set(model.graph_.nodes)).all(axis=1)]
    scores = [
        reciprocal_rank(suggest, askable, true) * len(askable) / len(test)
        for suggest in (by_model(model, candidates), by_frequency(train))
    ]
    return scores[0], elapsed, scores[1]


def pykeen(folder, limit):
    script = Path(__file__).parents[1] / "pykeen_complex.py"
    command = [python_of("pykeen"), script, folder, str(limit)]
    return json.loads(subprocess.check_output(command).splitlines()[-1])


def run(data):
    names = [
        "`TriplePredictor`",
        "with `X_val`",
        "The most frequent tails",
        "PyKEEN's ComplEx, ten times our seconds",
        "Seconds of our fit",
        "Seconds of `LinkRecommender`'s",
    ]
    rows = [{"Method": name} for name in names]
    for graph in GRAPHS:
        score, elapsed, frequent = ours(data / graph)
        links = splits(data / graph)[0][["source", "target"]]
        recommender = LinkRecommender(directed=True, n_jobs=2)
        # ComplEx has a vector for each entity, so it cannot answer for new ones.
        is_inductive = graph.endswith("_v1")
        cells = [
            f"{score:.3f}",
            f"{ours(data / graph, True)[0]:.3f}" if graph == "fb15k237" else "",
            f"{frequent:.3f}",
            "" if is_inductive else f"{pykeen(data / graph, 10 * elapsed):.3f}",
            seconds(elapsed),
            seconds(timed(recommender.fit, links)[1]),
        ]
        for row, cell in zip(rows, cells, strict=True):
            row[graph] = cell
        yield "triples", rows
