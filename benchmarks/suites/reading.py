"""Ten million edges from a CSV file to a graph, beside pandas' time for the table."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ..report import seconds

N_EDGES = 10_000_000
#: For each kind of id, what comes before the number, and the types.
KINDS = {
    "Integers": ("", None),
    "Integers of two types": ("", ("user", "item")),
    "Names": ("user", None),
}
# A fresh process for each call, so that the peak of memory is its own.
_SCRIPT = """
import sys, time, pandas, skgraphembed
from benchmarks.contenders import peak_gigabytes
path, start = sys.argv[1], time.perf_counter()
{call}
print(time.perf_counter() - start, peak_gigabytes())
"""


def _cost(call, path):
    command = [sys.executable, "-c", _SCRIPT.format(call=call), path]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2])
    time, gigabytes = map(float, printed.split())
    return f"{seconds(time)} s, {gigabytes:.2f} GB"


def run(data, n_edges=N_EDGES):
    numbers = np.random.default_rng(0).integers(n_edges // 10, size=(2, n_edges))
    rows = []
    with TemporaryDirectory() as folder:
        for kind, (prefix, types) in KINDS.items():
            path = Path(folder, f"{prefix}edges.csv")
            if not path.exists():
                ids = np.array([f"{prefix}{i}" for i in range(n_edges // 10)], object)
                ends = pd.DataFrame(
                    ids[numbers.T], columns=["from", "to"], dtype=object
                )
                ends.to_csv(path, index=False)
            ours = f"skgraphembed.read_edgelist(path, types={types})"
            rows.append(
                {
                    "Ids": kind,
                    "`read_edgelist`: the graph": _cost(ours, path),
                    "`pandas.read_csv`: the table": _cost(
                        "pandas.read_csv(path)", path
                    ),
                }
            )
    yield "reading", rows
