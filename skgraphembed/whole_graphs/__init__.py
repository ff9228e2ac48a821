"""Transformers that give a vector to each graph in a list."""
