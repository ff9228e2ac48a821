"""Walkers, and skip-gram on their corpus. `embed.embed_walks` is the whole fit."""
