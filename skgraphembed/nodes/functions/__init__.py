"""Encoders that learn a function, and so can encode nodes that they never saw."""
