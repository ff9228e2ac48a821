"""The reference lists every public name, and the examples in it run."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import skgraphembed
from tests.helpers import PUBLIC

# --doctest-modules finds the public classes in skgraphembed/__init__.py, which they
# name as their module, but passes over their methods, which name another.
METHOD_EXAMPLES = [
    test
    for public in filter(inspect.isclass, PUBLIC)
    for test in doctest.DocTestFinder().find(public, module=False)
    if test.examples and test.name != public.__name__
]


def test_the_reference_lists_each_public_name_once():
    page = (Path(__file__).parents[1] / "docs" / "reference.md").read_text("utf-8")
    assert sorted(re.findall(r"^   (\w+)$", page, re.M)) == sorted(skgraphembed.__all__)


@pytest.mark.parametrize("test", METHOD_EXAMPLES, ids=lambda test: test.name)
def test_the_examples_of_methods_run(test):
    assert not doctest.DocTestRunner(verbose=False).run(test).failed
