"""Run the benchmarks, and write their tables and plots into the manual."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path

SUITES = sorted(path.stem for path in Path(__file__).parent.glob("suites/[a-z]*.py"))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder; gaps are downloaded")
    parser.add_argument("--only", nargs="+", choices=SUITES, default=SUITES)
    arguments = parser.parse_args()
    # Before NumPy loads, so that BLAS picks its best kernels, on two threads.
    for name in [name for name in os.environ if name.startswith("OPENBLAS_")]:
        del os.environ[name]
    for name in ("OMP", "NUMBA", "RAYON"):
        os.environ[f"{name}_NUM_THREADS"] = "2"
    from .headline import update_readme
    from .report import publish

    for suite in arguments.only:
        print(f"== {suite}", file=sys.stderr, flush=True)
        for name, rows in import_module(f".suites.{suite}", __package__).run(
            arguments.data
        ):
            publish(name, rows)
    update_readme()


if __name__ == "__main__":
    main()
