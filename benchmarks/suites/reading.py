"""Ten million edges from a file to a graph, beside a few lines of pandas and SciPy."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ..report import seconds

N_EDGES = 10_000_000
# A fresh process for each call, so that the peak of memory is its own.
_SCRIPT = """
import sys, time, numpy as np, pandas as pd
from scipy import sparse
from benchmarks.contenders import peak_gigabytes
from skgraphembed import read_edgelist
path, start = sys.argv[1], time.perf_counter()
{call}
print(time.perf_counter() - start, peak_gigabytes())
"""
_BY_HAND = """
table = pd.{reader}
rows, ids = pd.factorize(pd.concat([table["source"], table["target"]]))
ends = rows[: len(table)], rows[len(table) :]
sparse.csr_array((np.ones(len(table)), ends), shape=(len(ids), len(ids)))
"""


def _cost(call, path):
    command = [sys.executable, "-c", _SCRIPT.format(call=call), path]
    runs = (
        subprocess.check_output(command, cwd=Path(__file__).parents[2])
        for _ in range(3)
    )
    return sorted(tuple(map(float, printed.split())) for printed in runs)[1]


def _tables(n_edges):
    """Yield each file's description, its table, and how pandas reads it."""
    rng = np.random.default_rng(0)
    numbers = rng.integers(n_edges // 10, size=(n_edges, 2))
    table = pd.DataFrame(numbers, columns=["source", "target"])
    names = np.array([f"user{i}" for i in range(n_edges // 10)], object)
    times = 1_600_000_000 + rng.integers(10**8, size=n_edges)
    yield "CSV, integer ids", table, "read_csv(path)"
    yield (
        "CSV, string ids",
        pd.DataFrame(names[numbers], columns=table.columns),
        "read_csv(path)",
    )
    yield "Parquet, integer ids", table, "read_parquet(path)"
    yield "CSV, times in seconds", table.assign(time=times), "read_csv(path)"
    dated = table.assign(time=times.astype("datetime64[s]"))
    yield "CSV, dates as text", dated, "read_csv(path, parse_dates=['time'])"


def run(data, n_edges=N_EDGES):
    rows = []
    with TemporaryDirectory() as folder:
        for name, table, reader in _tables(n_edges):
            if "parquet" in reader:
                table.to_parquet(path := Path(folder, "edges.parquet"))
            else:
                table.to_csv(path := Path(folder, "edges.csv"), index=False)
            time = "time" if "time" in table else None
            ours = _cost(f"read_edgelist(path, directed=True, time={time!r})", path)
            theirs = _cost(_BY_HAND.format(reader=reader), path)
            rows.append(
                {
                    "File": name,
                    "`read_edgelist`": f"{seconds(ours[0])} s, {ours[1]:.2f} GB",
                    "By hand": f"{seconds(theirs[0])} s, {theirs[1]:.2f} GB",
                    "Ratio of times": f"{ours[0] / theirs[0]:.2f}",
                }
            )
    yield "reading", rows
