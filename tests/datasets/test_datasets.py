"""The loaders, against a loopback server that holds small made-up files."""

import hashlib
import io
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

import skgraphembed
from skgraphembed.datasets import sources

CHAIN = sparse.csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
GROUP = [[1, 0], [1, 1], [0, 1]]
EDGES = b"2 1\n1 0\n"


def made(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def cora(file):
    arrays = {"labels": [5, 6, 7], "node_names": ["30", "4", "9"], "class_names": ["a"]}
    for name, matrix in [("adj", sparse.triu(CHAIN)), ("attr", GROUP)]:
        for part in ("data", "indices", "indptr", "shape"):
            arrays[f"{name}_{part}"] = getattr(sparse.csr_array(matrix), part)
    np.savez(file, **arrays)


MAT = made(lambda file: savemat(file, {"network": CHAIN, "group": GROUP}))
# The files, whether the graph is directed, and the target.
CASES = {
    "blogcatalog": ([MAT], False, GROUP),
    "ppi": ([MAT], False, GROUP),
    "wikipedia": ([MAT], False, GROUP),
    "cora": ([made(cora)], True, [5, 6, 7]),
    "dblp": ([EDGES, b"2\t1\n0\n"], False, [1, 0, 0]),
    "facebook_pages": (
        [b"id_1,id_2\n2,1\n1,0\n", b"id,t\n1,6\n2,7\n0,5\n"],
        False,
        [5, 6, 7],
    ),
    "email_eu": ([EDGES, b"1 6\r\n2 7\r\n0 5\r\n"], True, [5, 6, 7]),
    "ego_facebook": ([b"#note\n" + EDGES], False, None),
    "astroph": ([b"%MatrixMarket matrix\n" + EDGES], False, None),
    "wiki_vote": ([EDGES], True, None),
}


@pytest.fixture(autouse=True)
def served(monkeypatch, tmp_path):
    """The server's files by path. No test here can reach another host."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b""))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(sources, "SERVER", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SKGRAPHEMBED_DATA", str(tmp_path))
        yield files
        server.shutdown()


@pytest.fixture
def publish(served, monkeypatch):
    def publish(name, contents):
        source, sums = sources.SOURCES[name], {}
        for file, content in zip(source.files, contents, strict=True):
            served[f"/{source.repository}/{source.commit}/{source.folder}{file}"] = (
                content
            )
            sums[file] = hashlib.sha256(content).hexdigest()
        monkeypatch.setitem(sources.SOURCES, name, source._replace(files=sums))

    return publish


@pytest.mark.parametrize("name", CASES)
def test_a_graph_comes_with_its_target_in_order_and_its_credit(publish, name):
    contents, directed, target = CASES[name]
    publish(name, contents)
    data = getattr(skgraphembed, f"fetch_{name}")()
    assert data.graph.nodes.tolist() == ([30, 4, 9] if name == "cora" else [0, 1, 2])
    assert data.graph.directed == directed
    assert (data.graph.to_undirected().adjacency != CHAIN).nnz == 0
    assert np.array_equal(data.target, target)
    assert sources.SOURCES[name].commit in data.DESCR


def test_cora_carries_its_words(publish):
    publish("cora", CASES["cora"][0])
    [words] = skgraphembed.fetch_cora().graph.attributes
    assert words.values.toarray().tolist() == GROUP


def test_mutag(publish):
    publish(
        "MUTAG", [b"1, 2\n2, 1\n", b"3\n3\n", b"1\n1\n2\n", b"1\n-1\n", b"0\n2\n1\n"]
    )
    data = skgraphembed.fetch_mutag()
    assert [graph.labels.tolist() for graph in data.graphs] == [[0, 2], [1]]
    assert data.target.tolist() == [1, -1]


def test_a_local_folder_needs_no_server_no_pooch_and_no_writing(
    publish, served, tmp_path, monkeypatch
):
    publish("astroph", [EDGES])
    home = tmp_path / "home"
    with pytest.raises(FileNotFoundError, match="download_if_missing"):
        skgraphembed.fetch_astroph(data_home=home, download_if_missing=False)
    assert not home.exists()
    skgraphembed.fetch_astroph(data_home=home)
    served.clear()
    monkeypatch.setitem(sys.modules, "pooch", None)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert skgraphembed.fetch_astroph(data_home=home).graph.n_edges == 2
    assert before == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    with pytest.raises(ImportError, match="datasets"):
        skgraphembed.fetch_astroph()


def test_a_wrong_or_failed_download_leaves_no_file(publish, served, tmp_path):
    publish("astroph", [EDGES])
    served.update(dict.fromkeys(served, b"5 6\n"))
    with pytest.raises(ValueError, match="SHA256"):
        skgraphembed.fetch_astroph()
    served.clear()
    with pytest.raises(OSError, match="offline"):
        skgraphembed.fetch_astroph()
    assert not list((tmp_path / "astroph").iterdir())


def test_a_changed_local_file_is_refused_and_kept(publish, tmp_path):
    publish("astroph", [EDGES])
    skgraphembed.fetch_astroph()
    (path := tmp_path / "astroph/ca-AstroPh.mtx").write_text("5 6\n")
    with pytest.raises(ValueError, match="checksum"):
        skgraphembed.fetch_astroph()
    assert path.read_text() == "5 6\n"


def test_every_source_is_pinned():
    for source in sources.SOURCES.values():
        assert re.fullmatch("[0-9a-f]{40}", source.commit)
        assert all(re.fullmatch("[0-9a-f]{64}", s) for s in source.files.values())
