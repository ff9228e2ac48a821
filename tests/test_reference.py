"""The reference lists every public name, and links to its source."""

import inspect
import re
from pathlib import Path

import pytest

import skgraphembed
from tests.helpers import PUBLIC


def test_the_reference_lists_each_public_name_once():
    page = (Path(__file__).parents[1] / "docs" / "reference.md").read_text("utf-8")
    assert sorted(re.findall(r"^   (\w+)$", page, re.M)) == sorted(skgraphembed.__all__)


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_the_source_of_a_public_name_can_be_shown(public):
    keyword = "class" if inspect.isclass(public) else "def"
    assert f"{keyword} " in inspect.getsource(public)
