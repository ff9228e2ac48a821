"""Our methods beside their peers. Run `python -m benchmarks --help`."""
