"""Time a call here, or a contender in a fresh process and its own environment."""

import json
import subprocess
import sys
import time
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy import sparse

HERE = Path(__file__).parent
PEERS = {
    "pecanpy": ["pecanpy==2.0.9", "numpy<2"],
    "fastnode2vec": ["fastnode2vec==0.0.7"],
    "ensmallen": ["ensmallen==0.8.100", "pandas", "scipy"],
    "nodevectors": ["nodevectors==0.1.23"],
    "implicit": ["implicit==0.7.3"],
    "sknetwork": ["scikit-network==0.33.5"],
    "pykeen": ["pykeen==1.11.1", "torch==2.13.0"],
}


class Run(NamedTuple):
    seconds: float
    #: The peak of the process.
    gigabytes: float
    vectors: np.ndarray


class Failed(Exception):
    """The contender raised; the message is the last line that it printed."""


def timed(function, *args, **options):
    """Return the result of the call, and its seconds."""
    start = time.perf_counter()
    return function(*args, **options), time.perf_counter() - start


def python_of(contender):
    peer = contender.removesuffix("_walks")
    if peer not in PEERS:
        return sys.executable
    folder = HERE / ".peers" / peer
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS[peer]], check=True)
        ready.touch()
    return python


def measure(contender, adjacency, repeats=1, limit=None, **params):
    """Return the costs of the run of median time, and the last run's vectors.

    `contender` names a function of contenders.py. A process that lasts more than
    `limit` seconds raises `subprocess.TimeoutExpired`.
    """
    costs = []
    with TemporaryDirectory() as folder:
        graph, output = Path(folder, "graph.npz"), Path(folder, "output.npz")
        sparse.save_npz(graph, adjacency, compressed=False)
        command = [
            python_of(contender),
            HERE / "contenders.py",
            contender,
            graph,
            output,
        ]
        for _ in range(repeats):
            done = subprocess.run(
                [*command, json.dumps(params)],
                capture_output=True,
                text=True,
                cwd=folder,
                timeout=limit,
            )
            if done.returncode:
                report = f"{contender} exited with {done.returncode}\n{done.stderr}"
                print(report, file=sys.stderr)
                raise Failed(report.strip().splitlines()[-1])
            with np.load(output) as saved:
                costs.append(saved["costs"].tolist())
        with np.load(output) as saved:
            run = Run(*sorted(costs)[repeats // 2], saved["vectors"])
    print(
        f"{contender} {params} {run.seconds:.2f} s {run.gigabytes:.2f} GB",
        file=sys.stderr,
    )
    return run
