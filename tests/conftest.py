import pytest

from skgraphembed import clear_cache
from tests.helpers import NODE_EMBEDDERS


@pytest.fixture(autouse=True)
def nothing_reused_from_other_tests():
    clear_cache()


@pytest.fixture(params=NODE_EMBEDDERS, ids=lambda method: method.__name__)
def method(request):
    """Each node embedder class in turn."""
    return request.param
