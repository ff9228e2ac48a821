"""Subclasses: their hooks are honoured, and they never get another fit's result."""

import pickle

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone

from skgraphembed import HOPE, Graph, LaplacianEigenmaps, Node2Vec, NodeEmbedder, ProNE

PATH = nx.to_scipy_sparse_array(nx.path_graph(4))


class Labels(NodeEmbedder):
    reusable, n_components, calls = True, 1, []

    def _embed(self, graph, seed):
        self.calls.append(1)
        self.total_ = [sum(graph.labels)]
        return np.array(graph.labels, float)[:, None]


def test_a_reusable_method_sees_its_labels_and_keeps_its_attributes():
    Labels.calls.clear()
    for labels in ([1, 2, 3, 4], [5, 6, 7, 8], [1, 2, 3, 4]):
        model = Labels().fit(Graph(PATH, labels=labels))
        assert model.embedding_[:, 0].tolist() == labels
        assert model.total_ == [sum(labels)]
        model.total_.clear()
    assert len(Labels.calls) == 2


@pytest.mark.parametrize("asks", [False, True])
def test_a_redefined_class_is_fitted_afresh(asks, tmp_path):
    for value in (1, 2):

        class Constant(Node2Vec):
            reusable, fill = asks, value

            def _embed(self, graph, seed):
                return np.full((len(graph), 1), self.fill)

        assert Constant(memory=tmp_path).fit_transform(PATH)[0, 0] == value


def test_a_method_that_did_not_ask_for_reuse_may_read_anything():
    outside = [1]

    class Impure(Labels):
        def _embed(self, graph, seed):
            return np.full((len(graph), 1), outside.pop())

    assert Impure().fit_transform(PATH).max() == 1
    outside.append(2)
    assert Impure().fit_transform(PATH).max() == 2


def test_what_cannot_be_cached_is_still_returned(tmp_path):
    class Unpicklable(ProNE):
        reusable = True

        def _embed(self, graph, seed):
            self.hook_ = lambda: 7
            return super()._embed(graph, seed)

    assert Unpicklable(memory=tmp_path).fit(PATH).hook_() == 7


class Degree(NodeEmbedder):
    n_components = 1

    def _embed(self, graph, seed):
        return 1 + graph.adjacency.sum(axis=1)[:, None]

    _embed_all = _embed

    def _place(self, arrivals):
        return 1 + arrivals.edges.sum(axis=1)[:, None]


def test_lone_nodes_and_new_ones_can_be_handled_another_way():
    model = clone(Degree()).fit(Graph.from_edges([("a", "b")], nodes=["a", "b", "c"]))
    model = pickle.loads(pickle.dumps(model.extend([("d", "a"), ("d", "b")])))
    assert model.transform(["a", "c", "d"]).tolist() == [[2], [1], [3]]
    assert model.decode([("a", "d")]) == 6


@pytest.mark.parametrize("shape, cause", [((3, 1), "a row for each"), ((4, 2), "more")])
def test_a_table_of_the_wrong_shape_is_refused(shape, cause):
    class Wrong(Labels):
        def _embed(self, graph, seed):
            return np.ones(shape)

    with pytest.raises(ValueError, match=cause):
        Wrong().fit(PATH)


@pytest.mark.parametrize("method", [ProNE, type("Child", (ProNE,), {})])
def test_fit_transform_needs_no_ids(method):
    model = method(graph=PATH, n_components=2)
    assert np.array_equal(model.fit_transform(), model.transform([0, 1, 2, 3]))


class Narrow(NodeEmbedder):
    def _embed(self, graph, seed):
        return graph.adjacency[:, :3]


@pytest.mark.parametrize("base", [Narrow, Node2Vec, ProNE, HOPE, LaplacianEigenmaps])
def test_any_method_may_place_by_returning_rows(base):
    class Copying(base):
        def _place(self, arrivals):
            return arrivals.features[arrivals.edges.argmax(axis=1)]

    model = Copying().fit(nx.cycle_graph(6, nx.DiGraph)).extend([("new", 1)])
    assert np.array_equal(*model.transform(["new", 1]))
    pairs = [(node, target) for node in ("new", 1) for target in range(6)]
    assert np.allclose(*model.decode(pairs).reshape(2, 6), atol=1e-6)
    assert model.top_k([3], candidates=["new"]) == [["new"]]


def test_rows_of_the_wrong_shape_are_refused_after_the_fit(monkeypatch):
    model = Degree().fit(PATH)
    monkeypatch.setattr(Degree, "_place", lambda *_: np.ones((1, 1)))
    with pytest.raises(ValueError, match="_place must return"):
        model.extend([("a", 0), ("b", 0)])
    with pytest.raises(ValueError, match="a row for each"):
        model.embedding_ = np.ones((3, 1))
