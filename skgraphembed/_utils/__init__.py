"""Plumbing that knows nothing of graphs: parameters, cache, threads and memory."""
