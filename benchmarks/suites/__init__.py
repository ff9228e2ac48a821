"""Each suite's `run(data)` yields the name and the rows of its tables."""
