import pytest

from skgraphembed import AttributeEmbedding, clear_cache
from tests.helpers import NODE_EMBEDDERS


@pytest.fixture(autouse=True)
def nothing_reused_from_other_tests():
    clear_cache()


@pytest.fixture(params=[c for c in NODE_EMBEDDERS if c is not AttributeEmbedding])
def method(request):
    """Each node embedder class that needs nothing but edges."""
    return request.param
