"""Models that a release stored answer as they did, also once they are stored again."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import smart_open

from skgraphembed import DaskEmbedding
from tests.helpers import ESTIMATORS
from tests.migrations.released_models import answers, with_frames

FILES = sorted((Path(__file__).parent / "stored").glob("rich-models-*"))
# CI names a file that today's code wrote under other versions of our dependencies.
if "SKGRAPHEMBED_STORED_MODELS" in os.environ:
    FILES = [Path(os.environ["SKGRAPHEMBED_STORED_MODELS"])]


def load(path):
    with smart_open.open(path, "rb") as file:
        return pickle.load(file)


def class_name(stored):
    return next(c.__name__ for c in ESTIMATORS if names(stored, c.__name__))


def names(stored, name):
    """Whether a pickle begins with this string, which is written after its length."""
    return bytes([len(name)]) + name.encode() in stored[:100]


CASES = {
    f"{path.name.split('.')[0]}-{number}-{class_name(case[0])}": case
    for path in FILES
    for number, case in enumerate(load(path))
}


# Format 3 held scikit-learn's own classes, which warn before we can convert them.
@pytest.mark.filterwarnings("ignore:Trying to unpickle")
@pytest.mark.parametrize("name", CASES)
def test_a_released_model_answers_as_before(name):
    stored, calls, expected = CASES[name]
    for copy in (stored, pickle.dumps(pickle.loads(stored))):
        found = answers(pickle.loads(copy), with_frames(calls))
        for answer, wanted in zip(found, expected, strict=True):
            if isinstance(wanted, list):
                assert answer == wanted
            else:
                assert np.allclose(answer, wanted, atol=1e-3)


def test_every_estimator_is_among_them():
    stored = {class_name(case[0]) for case in CASES.values()}
    assert stored == {c.__name__ for c in ESTIMATORS if c is not DaskEmbedding}
