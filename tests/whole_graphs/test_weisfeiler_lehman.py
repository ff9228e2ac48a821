"""Subtree counts, against the definition."""

import pickle
from collections import Counter
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skgraphembed import Graph, WeisfeilerLehman


def random_graph(seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(9, 0.2, seed=seed, directed=seed % 3 == 0)
    graph.add_edge(0, seed % 2)  # every other graph has a self-loop
    for node in graph:
        graph.nodes[node]["atom"] = "CO"[rng.integers(2)]
    for edge in graph.edges:
        graph.edges[edge].update(bond=[1, 1.5][rng.integers(2)], weight=rng.random())
    return graph


GRAPHS = list(map(random_graph, range(24)))


def subtrees(graph, node_label, edge_label, depth):
    """Count the patterns as nested tuples, without any hashing."""
    graph = graph.to_directed()
    pattern = {v: data.get(node_label) for v, data in graph.nodes(data=True)}
    counts = Counter((0, each) for each in pattern.values())
    for level in range(1, depth + 1):

        def around(edges, pattern=pattern):
            seen = Counter((pattern[u], e.get(edge_label)) for u, e in edges.items())
            return tuple(sorted(seen.items(), key=repr))

        pattern = {
            v: (pattern[v], around(graph.succ[v]), around(graph.pred[v])) for v in graph
        }
        counts.update((level, each) for each in pattern.values())
    return {repr(key): count for key, count in counts.items()}


def columns(counts):
    return sorted(counts.toarray().T.tolist())


@pytest.mark.parametrize(
    "node_label, edge_label, depth",
    [(False, None, 3), ("atom", None, 0), (None, "bond", 1), ("atom", "bond", 2)],
)
def test_counts_follow_the_definition(node_label, edge_label, depth):
    truth = [subtrees(graph, node_label, edge_label, depth) for graph in GRAPHS]
    model = WeisfeilerLehman(node_label=node_label, edge_label=edge_label, depth=depth)
    counts = model.fit(GRAPHS[:16]).transform(GRAPHS)
    assert columns(counts) == columns(DictVectorizer().fit(truth[:16]).transform(truth))
    assert len(set(model.get_feature_names_out())) == counts.shape[1]


def test_a_row_is_the_same_in_any_batch_and_node_order():
    model = WeisfeilerLehman(node_label="atom", edge_label="bond").fit(GRAPHS[:16])
    stored, batch = pickle.dumps(model), model.transform(GRAPHS).toarray()
    for graph, row in zip(GRAPHS, batch, strict=True):
        own = Graph.from_networkx(graph, node_label="atom", edge_label="bond")
        alone = pickle.loads(stored).transform([own.take(np.arange(9)[::-1])])
        assert alone.toarray().tolist() == [row.tolist()]
    assert pickle.dumps(model) == stored
    assert model.transform([nx.Graph()]).nnz == 0
    assert model.transform([]).shape == (0, batch.shape[1])


def chain(atoms, bonds="--"):
    return Graph.from_edges([(0, 1), (1, 2)], labels=atoms, edge_labels=list(bonds))


@pytest.mark.parametrize(
    "parameter, other",
    [("node_label", chain("COC")), ("edge_label", chain("CCO", "-="))],
)
def test_a_graphs_own_labels_count_unless_switched_off(parameter, other):
    for choice, same in [(None, False), ("any name", False), (False, True)]:
        rows = WeisfeilerLehman(**{parameter: choice}).fit_transform(
            [chain("CCO"), other]
        )
        assert np.array_equal(*rows.toarray()) == same


def test_a_new_label_spoils_only_the_patterns_that_hold_it():
    model = WeisfeilerLehman(depth=2).fit([chain("CCO")])
    [row] = model.transform([chain("CCS")]).toarray()
    found = zip(model.get_feature_names_out(), row, strict=True)
    assert {name[:8]: n for name, n in found if n} == {"depth0_C": 2, "depth1_C": 1}


def test_a_forest_takes_the_sparse_counts_in_a_search():
    X, y = [chain("CCO"), chain("COC")] * 4, [0, 1] * 4
    model = make_pipeline(WeisfeilerLehman(), RandomForestClassifier(9, random_state=0))
    search = GridSearchCV(model, {"weisfeilerlehman__depth": [0, 1]}, cv=2).fit(X, y)
    assert search.cv_results_["mean_test_score"].tolist() == [0.5, 1]


@pytest.mark.parametrize(
    "options, X, message",
    [
        ({}, [chain("CCO"), nx.path_graph(3)], "position 1.*node_label=False"),
        ({"edge_label": "bond"}, [np.ones((2, 2))], "position 0.*edge_label"),
        ({"edge_label": "bnod"}, GRAPHS, "position 0.*'bnod'"),
        ({}, [chain("CCO", ["-", None])], "position 0.*edge_label"),
        ({"edge_label": "weight"}, GRAPHS, "edge_label"),
        ({}, [nx.Graph()], "nothing to count"),
        ({"depth": -1}, GRAPHS, "depth"),
    ],
)
def test_bad_input_is_named(options, X, message):
    with pytest.raises(ValueError, match=message):
        WeisfeilerLehman(**options).fit(X)


def test_labels_that_became_text_are_not_taken_for_new_ones():
    with pytest.raises(ValueError, match="'6' was 6 at fit"):
        WeisfeilerLehman().fit([chain([6, 6, 8])]).transform([chain("668")])


def in_networkx(atoms):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, dict(enumerate(atoms)), "atom")
    return graph


def in_igraph(atoms):
    igraph = pytest.importorskip("igraph")
    return igraph.Graph([(0, 1), (1, 2)], vertex_attrs={"atom": list(atoms)})


def in_pytorch_geometric(atoms):
    x = np.eye(2)[["CO".index(atom) for atom in atoms]]
    return SimpleNamespace(edge_index=[[0, 1, 1, 2], [1, 0, 2, 1]], num_nodes=3, x=x)


@pytest.mark.parametrize(
    "build, name",
    [(in_networkx, "atom"), (in_igraph, "atom"), (in_pytorch_geometric, "x")],
)
def test_labels_that_nobody_named_are_asked_about(build, name):
    X = [build("CCO"), build("COC")]
    with pytest.raises(ValueError, match=f"'{name}'.*node_label=False"):
        WeisfeilerLehman().fit(X)
    assert not np.array_equal(
        *WeisfeilerLehman(node_label=name).fit_transform(X).toarray()
    )
    assert np.array_equal(
        *WeisfeilerLehman(node_label=False).fit_transform(X).toarray()
    )


def test_files_keep_their_labels(tmp_path):
    nx.write_graphml(in_networkx("CCO"), path := tmp_path / "ethanol.graphml")
    model = WeisfeilerLehman(node_label="atom")
    assert np.array_equal(*model.fit_transform([path, in_networkx("CCO")]).toarray())


def test_attributes_are_asked_about_unless_networkx_added_them():
    with pytest.raises(ValueError, match="'bond'.*edge_label="):
        WeisfeilerLehman().fit([nx.Graph([(0, 1, {"bond": bond})]) for bond in "-="])
    club = nx.karate_club_graph()
    assert WeisfeilerLehman(depth=0).fit_transform([club]).shape == (1, 1)


def test_any_weight_is_ignored():
    X = [nx.Graph([(0, 1), (1, 2, {"weight": w})]) for w in (1, 0, -2, "heavy")]
    X.append(pd.DataFrame({"source": [0, 1], "target": [1, 2], "weight": [1, 0]}))
    rows = WeisfeilerLehman().fit_transform(X).toarray()
    assert (rows == rows[0]).all()


def test_the_order_of_parallel_edges_does_not_matter():
    X = [nx.MultiGraph([(0, 1, {"bond": b}) for b in bs]) for bs in ("-=", "=-", "-")]
    first, swapped, single = (
        WeisfeilerLehman(edge_label="bond").fit_transform(X).toarray()
    )
    assert np.array_equal(first, swapped) and not np.array_equal(first, single)
