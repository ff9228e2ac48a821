"""Encoders that learn a row for each node: a file for each method."""
