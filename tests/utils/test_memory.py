"""The refusal up front sees every limit on this process."""

import subprocess
import sys

import pytest

from skgraphembed._utils import memory


@pytest.mark.parametrize("controller", ["", "memory"])
def test_a_container_is_the_limit(controller, tmp_path, monkeypatch):
    limit, usage, cached = memory._FILES[controller]
    folder = tmp_path / controller
    folder.mkdir(exist_ok=True)
    (folder / limit).write_text("9000\n")
    (folder / usage).write_text("8000\n")
    (folder / "memory.stat").write_text(f"anon 7\n{cached} 500\n")
    monkeypatch.setattr(memory, "_CGROUP", tmp_path)
    assert memory.available_memory() == 1500


@pytest.mark.skipif(sys.platform != "linux", reason="needs an enforced ulimit -v")
def test_a_fit_too_large_for_ulimit_is_refused():
    code = (
        "import resource, psutil, scipy.sparse as sp, skgraphembed as sk\n"
        "limit = psutil.Process().memory_info().vms + 3 * 10**8\n"
        "resource.setrlimit(resource.RLIMIT_AS, (limit, limit))\n"
        "sk.ProNE(n_components=1000).fit(sp.eye_array(50_000, k=1))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "GB are available. Lower n_components" in done.stderr
