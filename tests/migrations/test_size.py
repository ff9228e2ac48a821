"""A stored model holds each table once."""

import joblib
import numpy as np
import pytest

from skgraphembed import Graph, LaplacianEigenmaps, Node2Vec, ProNE
from tests.helpers import planted_blocks


@pytest.mark.parametrize(
    "method, n_tables", [(ProNE, 3), (Node2Vec, 2), (LaplacianEigenmaps, 2)]
)
def test_a_stored_model_is_its_graph_and_a_few_tables(method, n_tables, tmp_path):
    graph = Graph(planted_blocks(400)[0])
    model = method(graph=graph, n_components=64).fit()
    table_size = model.embedding_.nbytes  # which hands out a copy
    for name, value in [("graph", graph), ("model", model)]:
        joblib.dump(value, tmp_path / name)
    size = (tmp_path / "model").stat().st_size - (tmp_path / "graph").stat().st_size
    assert size / table_size < n_tables + 0.1
    assert np.array_equal(joblib.load(tmp_path / "model").embedding_, model.embedding_)
