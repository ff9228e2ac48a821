"""Recommenders and attribute models that a release stored answer as they did."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

from tests.migrations.released_models import answers, with_frames

FILE = Path(__file__).parent / "stored" / "rich-models-of-format-2.pickle.gz"
CASES = pickle.loads(gzip.decompress(FILE.read_bytes()))


@pytest.mark.parametrize("stored, calls, expected", CASES, ids=range(len(CASES)))
def test_a_released_model_answers_as_before(stored, calls, expected):
    for copy in (stored, pickle.dumps(pickle.loads(stored))):
        found = answers(pickle.loads(copy), with_frames(calls))
        for answer, wanted in zip(found, expected, strict=True):
            if isinstance(wanted, list):
                assert answer == wanted
            else:
                assert np.allclose(answer, wanted, atol=1e-3)
