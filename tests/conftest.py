import numpy as np
import pytest

from skgraphembed import AttributeEmbedding, clear_cache
from tests.helpers import NODE_EMBEDDERS


@pytest.fixture(autouse=True)
def nothing_reused_from_other_tests():
    clear_cache()


@pytest.fixture(params=NODE_EMBEDDERS, ids=lambda method: method.__name__)
def method(request, monkeypatch):
    """Each node embedder class in turn. Graphs get random attributes if need be."""
    if request.param is AttributeEmbedding:
        embed = AttributeEmbedding._embed

        def with_attributes(self, graph, seed):
            noise = np.random.default_rng(0).normal(size=(graph.n_nodes, 64))
            return embed(self, graph.with_attributes(noise), seed)

        monkeypatch.setattr(AttributeEmbedding, "_embed", with_attributes)
    return request.param
