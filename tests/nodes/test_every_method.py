"""Faults that users of other libraries reported, tried on every node method."""

import os
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from skgraphembed import Graph, clear_cache
from tests.helpers import (
    NODE_EMBEDDERS,
    accuracy,
    every_method,
    planted_blocks,
    tables_only,
    with_noise,
)


def weighted_blocks(n_nodes, directed=False):
    matrix = planted_blocks(n_nodes)[0]
    matrix.data = np.random.default_rng(0).uniform(0.5, 3, matrix.nnz)
    return matrix if directed else matrix + matrix.T


AWKWARD = {
    "one edge": nx.path_graph(2),
    "triangle": nx.cycle_graph(3),
    "star": nx.star_graph(5),
    "star pointing out": nx.DiGraph((0, leaf) for leaf in range(1, 6)),
    "star pointing in": nx.DiGraph((leaf, 0) for leaf in range(1, 6)),
    "one arc": nx.DiGraph([(0, 1)]),
    "loops": nx.Graph([(0, 0), (0, 1), (1, 1), (1, 2)]),
    "many pairs": nx.Graph((2 * i, 2 * i + 1) for i in range(400)),
    "wide weights": Graph.from_edges(
        nx.cycle_graph(13).edges, weights=np.logspace(-6, 6, 13)
    ),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("width, normalize", [(1, True), (2, False), (128, True)])
@every_method
def test_awkward_graphs_get_finite_rows(method, name, width, normalize):
    model = method(n_components=width)
    if "normalize" in model.get_params():
        model.set_params(normalize=normalize)
    model.fit(with_noise(AWKWARD[name]))
    assert model.embedding_.shape == (len(AWKWARD[name]), width)
    assert model.embedding_.dtype == np.float32
    assert np.isfinite(model.embedding_).all()
    assert np.isfinite(model.decode([(0, 1), (1, 0), (0, 0)])).all()


@tables_only
def test_lone_nodes_get_zeros_and_move_no_other_row(method):
    graph = nx.Graph([("loop", "loop")])
    graph.add_node("lone")
    graph.update(nx.barbell_graph(4, 0))
    model, alone = (
        method(n_components=4).fit(g) for g in (graph, nx.barbell_graph(4, 0))
    )
    assert not model.embedding_[:2].any()
    assert alone.embedding_.any(axis=1).all()
    assert np.array_equal(model.embedding_[2:], alone.embedding_)
    assert np.array_equal(
        model.decode([(0, 1), (7, 2)]), alone.decode([(0, 1), (7, 2)])
    )


@pytest.mark.parametrize("n_nodes", [1, 3])
@tables_only
def test_a_graph_without_edges_is_all_zeros(method, n_nodes):
    model = method(n_components=4).fit(nx.empty_graph(n_nodes))
    assert model.embedding_.tolist() == [[0] * 4] * n_nodes
    assert model.top_k([0]) == [[]]


@tables_only
def test_a_tiny_component_is_not_noise(method):
    graph = nx.disjoint_union_all(
        [nx.barabasi_albert_graph(800, 3, 0), *[nx.path_graph(2)] * 30]
    )
    pairs = method(n_components=16).fit_transform(graph)[800:]
    gaps = np.linalg.norm(pairs[::2] - pairs[1::2], axis=1)
    unrelated = 2**0.5 * np.linalg.norm(pairs, axis=1).min()
    assert np.median(gaps) < unrelated / 2


@every_method
def test_a_large_star(method):
    vectors = method(n_components=4).fit_transform(with_noise(nx.star_graph(20_000)))
    assert np.isfinite(vectors).all()
    assert vectors.any()


def test_every_form_of_a_graph_gives_the_same_vectors_and_is_unchanged(method):
    matrix = weighted_blocks(24)
    order = np.lexsort((-matrix.indices, matrix.tocoo().row))
    indices, pointers = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    unsorted = sparse.csr_array((matrix.data[order], indices[order], pointers))
    for array in (unsorted.data, unsorted.indices, unsorted.indptr):
        array.flags.writeable = False
    assert not unsorted.has_sorted_indices
    frozen = nx.freeze(nx.from_scipy_sparse_array(matrix))
    expected = method(n_components=4).fit_transform(matrix)
    for form in [unsorted, frozen, sparse.coo_matrix(matrix), matrix.toarray()]:
        clear_cache()
        before = pickle.dumps(form)
        assert np.array_equal(method(n_components=4).fit_transform(form), expected)
        assert pickle.dumps(form) == before


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
@every_method
def test_the_unit_of_the_weights_does_not_matter(method, unit, directed):
    matrix = weighted_blocks(40, directed)
    one, other = (
        method(n_components=6).fit_transform(with_noise(m))
        for m in (matrix, matrix * unit)
    )
    assert np.allclose(one, other, atol=1e-2)


@tables_only
def test_weights_are_honoured(method):
    _, blocks = planted_blocks(40, 2)
    noise = np.random.default_rng(0).uniform(0.5, 1, (40, 40))
    matrix = (
        np.where(blocks[:, None] == blocks, 20, 1)
        * (noise + noise.T)
        * (1 - np.eye(40))
    )
    assert accuracy(method(n_components=4).fit_transform(matrix), blocks) == 1


@pytest.mark.parametrize("width", [2, 128])
@tables_only
def test_two_cliques_lie_apart(method, width):
    vectors = method(n_components=width).fit_transform(nx.barbell_graph(5, 0))
    distances, side = squareform(pdist(vectors)), np.arange(10) < 5
    same = side[:, None] == side
    assert (
        distances[same & ~np.eye(10, dtype=bool)].mean() < 0.8 * distances[~same].mean()
    )


@pytest.mark.parametrize("n_nodes, n_jobs", [(200, None), (1200, -1)])
@tables_only
def test_planted_blocks_are_recovered(method, n_nodes, n_jobs):
    matrix, blocks = planted_blocks(n_nodes)
    vectors = method(n_components=16, n_jobs=n_jobs).fit_transform(matrix)
    assert accuracy(vectors, blocks) > 0.93


@tables_only
def test_directed_blocks_are_recovered(method):
    matrix, blocks = planted_blocks(200, inside=16, across=2)
    matrix.data = np.random.default_rng(0).integers(2, size=matrix.nnz).astype(float)
    assert accuracy(method(n_components=16).fit_transform(matrix), blocks) > 0.9


@every_method
def test_numpy_scalars_as_parameters_change_nothing(method):
    model = method(n_components=4)
    if "init" in model.get_params():
        model.set_params(init="random")
    graph = with_noise(nx.barbell_graph(4, 0))
    expected = model.fit_transform(graph)
    clear_cache()
    plain = model.get_params().items()
    model.set_params(**{k: np.array(v)[()] for k, v in plain if v is not None})
    assert np.allclose(model.fit_transform(graph), expected, atol=1e-5)


@every_method
def test_a_pickle_is_whole_and_holds_no_gensim(method):
    model = method(n_components=4).fit(with_noise(nx.karate_club_graph()))
    stored = pickle.dumps(model)
    assert b"gensim" not in stored
    loaded = pickle.loads(stored)
    assert np.array_equal(loaded.transform([3, 1]), model.transform([3, 1]))
    assert loaded.top_k([3]) == model.top_k([3])


def test_the_same_seed_gives_the_same_bytes_in_any_process():
    code = (
        "import hashlib, networkx as nx\n"
        "from scipy import sparse\n"
        "from skgraphembed import Graph\n"
        "from tests.helpers import every_method, with_noise, NODE_EMBEDDERS\n"
        "graph = nx.relabel_nodes(nx.gnm_random_graph(700, 2000, seed=0), str)\n"
        "words = sparse.random_array((700, 900), density=0.02, rng=0)\n"
        "graph = Graph.from_networkx(graph).with_attributes(words, ids=list(graph))\n"
        "for method in NODE_EMBEDDERS:\n"
        "    vectors = method(n_components=8).fit_transform(graph)\n"
        "    print(method.__name__, hashlib.sha1(vectors).hexdigest())"
    )
    one, other = (
        subprocess.check_output(
            [sys.executable, "-c", code],
            env=os.environ | {"PYTHONHASHSEED": n, "OPENBLAS_NUM_THREADS": n},
        ).splitlines()
        for n in "12"
    )
    assert one == other
    assert len(one) == len(NODE_EMBEDDERS)


@every_method
def test_verbose_shows_a_bar_and_quiet_shows_nothing(method, capsys):
    matrix = with_noise(planted_blocks(40)[0])
    method(n_components=4).fit(matrix)
    assert capsys.readouterr() == ("", "")
    clear_cache()
    method(n_components=4, verbose=True).fit(matrix)
    assert "\r" in capsys.readouterr().err
