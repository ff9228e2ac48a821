"""The refusal up front sees every limit on this process."""

import subprocess
import sys

import pytest

from skgraphembed._utils import memory


@pytest.mark.parametrize("controller", ["", "memory"])
def test_an_outer_group_that_others_fill_is_the_limit(
    controller, tmp_path, monkeypatch
):
    limit, usage, cached = memory._FILES[controller]
    inner = tmp_path / controller / "pod" / "job"
    inner.mkdir(parents=True)
    for folder, values in [(inner, ["max", 10, 0]), (inner.parent, [9000, 8000, 500])]:
        (folder / limit).write_text(f"{values[0]}\n")
        (folder / usage).write_text(f"{values[1]}\n")
        (folder / "memory.stat").write_text(f"anon 7\n{cached} {values[2]}\n")
    (tmp_path / "cgroup").write_text(f"3:cpu:/\n0:{controller}:/pod/job\n")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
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
