"""One fit on a cluster gives what one machine gives."""

import pickle

import dask.dataframe as dd
import distributed
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

from skgraphembed import HOPE, LINE, DaskEmbedding, Graph, Node2Vec, ProNE, read_vectors
from skgraphembed.cluster.remote import ROWS, RemoteTable
from tests.helpers import accuracy, planted_blocks


def start_cluster(n_workers=3):
    return distributed.Client(
        n_workers=n_workers,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        set_as_default=False,
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def client():
    with start_cluster() as client:
        yield client


@pytest.fixture(scope="module")
def planted():
    matrix, blocks = planted_blocks(701, inside=10)
    arcs = sparse.triu(matrix, format="coo")
    weights = np.random.default_rng(0).integers(1, 4, arcs.nnz)
    edges = pd.DataFrame({"source": arcs.row, "target": arcs.col, "weight": weights})
    return edges.sample(frac=1, random_state=0, ignore_index=True), blocks


def fitted(client, edges, embedder=None, **options):
    model = DaskEmbedding(embedder or ProNE(n_components=6), client=client, **options)
    return model.fit(dd.from_pandas(edges, npartitions=3))


@pytest.mark.parametrize(
    ("settings", "directed"),
    [({"n_components": 6}, False), ({"n_components": 30, "negative": 2}, True)],
    ids=["long walks", "two steps"],
)
def test_prone_is_that_of_one_machine(client, planted, settings, directed):
    model = fitted(client, planted[0], ProNE(**settings), directed=directed)
    graph = Graph.from_dataframe(planted[0], directed=directed)
    assert_array_equal(model.nodes_, graph.nodes)
    ours, alone = model.transform(graph.nodes), ProNE(**settings).fit_transform(graph)
    assert_allclose(ours @ ours.T, alone @ alone.T, atol=0.01)


def test_each_worker_holds_one_block_of_the_vectors(client, planted):
    blocks = fitted(client, planted[0])._table.blocks(ROWS)
    places = client.who_has(blocks).values()
    assert sorted(worker for [worker] in places) == sorted(client.nthreads())


def test_the_spectral_start_finds_planted_blocks(client, planted):
    edges, blocks = planted
    model = fitted(client, edges, Node2Vec(n_components=10, p=0.5, q=2))
    vectors = model.transform(range(701))
    assert vectors.shape == (701, 10) and accuracy(vectors, blocks) > 0.95


def test_from_parquet_to_parquet_with_types_and_a_lone_node(client, tmp_path):
    edges = pd.DataFrame(
        {"user": list("aabbcd"), "item": list("abbccd"), "weight": [1, 1, 2, 1, 1, 0]}
    )
    dd.from_pandas(edges, npartitions=3).to_parquet(
        tmp_path / "edges", compute_kwargs={"scheduler": "sync"}
    )
    model = DaskEmbedding(ProNE(n_components=8), client=client, types=("user", "item"))
    model.fit(tmp_path / "edges").write_vectors(tmp_path / "vectors")
    written = pd.read_parquet(tmp_path / "vectors").set_index(["type", "id"])
    assert len(written) == model.n_nodes_ == 8
    assert written.columns.tolist() == [f"prone{i}" for i in range(8)]
    assert_array_equal(written, model.transform(written.index.tolist()))
    assert written.any(axis=1).tolist() == [key != "d" for _, key in written.index]
    with pytest.raises(FileExistsError, match="not an empty folder"):
        model.write_vectors(tmp_path / "vectors")


def test_text_ids_beside_integers_are_read_back_as_text(client, tmp_path):
    edges = pd.DataFrame({"user": [1, 2, 2, 3], "item": ["11", "11", "12", "12"]})
    model = fitted(client, edges, types=("user", "item"))
    model.write_vectors(tmp_path / "vectors")
    stored = read_vectors(tmp_path / "vectors")
    assert stored.nodes_.tolist() == model.nodes_.tolist()
    assert ("item", "11") in stored.nodes_.tolist()


def test_every_file_of_a_folder_is_read(client, tmp_path):
    edges = pd.DataFrame({"source": [1, 2, 3, 4], "target": [2, 3, 4, 5]})
    edges[:2].to_parquet(tmp_path / "part.parquet", index=False)
    edges[2:].to_parquet(tmp_path / "000001_0", index=False)
    (tmp_path / "_SUCCESS").touch()
    model = DaskEmbedding(ProNE(n_components=2), client=client)
    assert sorted(model.fit(tmp_path).nodes_) == [1, 2, 3, 4, 5]
    edges.assign(weight=2).to_parquet(tmp_path / "weighted.parquet", index=False)
    with pytest.raises(ValueError, match="weight"):
        model.fit(tmp_path)


def test_a_cluster_that_starts_without_workers_gets_several_blocks(planted):
    with start_cluster(n_workers=0) as own:
        own.cluster.adapt(maximum=2, interval="50ms", wait_count=1000)
        model = fitted(own, planted[0])
        assert len(model._table.blocks(ROWS)) > 1
        assert accuracy(model.transform(range(701)), planted[1]) > 0.9


def test_unknown_ids_and_storing(client, capsys):
    model = fitted(client, pd.DataFrame({"a": [1, 2, 3], "b": [2, 3, 4]}), verbose=True)
    assert "Randomized SVD" in capsys.readouterr().err
    with pytest.raises(ValueError, match="Unknown node id 9"):
        model.transform([1, 9])
    model.set_params(embedder__handle_unknown="zeros")
    assert model.transform([1, 9]).any(axis=1).tolist() == [True, False]
    with pytest.raises(TypeError):
        pickle.dumps(model)
    assert clone(model).client is client


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": [1, 2, 3], "b": [2, 3, 4], "weight": [1, 1, -1]}, "not negative"),
        ({"a": ["x", "y", None], "b": ["y", "z", "x"]}, "missing"),
        ({"user": [1, 2, 3], "item": [7, 1, 2]}, "types="),
        ({"a": [1, 2, 3], "b": [1, 2, 3]}, "nothing to embed"),
    ],
)
def test_a_fault_in_a_later_partition_is_named(client, columns, message):
    with pytest.raises(ValueError, match=message):
        fitted(client, pd.DataFrame(columns))


@pytest.mark.parametrize("embedder", [HOPE(), LINE(), ProNE])
def test_another_embedder_is_refused(embedder):
    with pytest.raises(TypeError, match=r"takes ProNE\(\), Node2Vec"):
        DaskEmbedding(embedder).fit("edges")


def test_a_fit_outlives_a_worker(planted, monkeypatch):
    alone = ProNE(n_components=6).fit(Graph.from_dataframe(planted[0]))
    expected = alone.transform(range(701))
    blocks, calls = RemoteTable.blocks, iter(range(1000))
    with start_cluster() as own:

        def lose_the_first_worker_midway(table, axis):
            if next(calls) == 9:
                first = min(own.cluster.workers.values(), key=lambda w: w.address)
                own.sync(first.close)
            return blocks(table, axis)

        monkeypatch.setattr(RemoteTable, "blocks", lose_the_first_worker_midway)
        vectors = fitted(own, planted[0]).transform(range(701))
        assert len(own.nthreads()) == 2
    assert_allclose(vectors @ vectors.T, expected @ expected.T, atol=0.01)
