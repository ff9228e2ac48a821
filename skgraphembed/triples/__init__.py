"""`TriplePredictor`: find the missing tails of a knowledge graph's triples.

A *question* is a head and a relation. Asking for heads is asking for the tails of the
inverse relation. In reading order:

- predictor.py turns ids into rows and back, and model.py answers by rows.
- training.py hides facts and makes examples of them, from which a ranker learns.
- facts.py arranges the triples, paths.py follows them, and rules.py counts the paths.
- votes.py finds the tails that rules and alike entities speak for.
- candidates.py adds those votes up, and describes each tail for the ranker.
"""

from .predictor import TriplePredictor

__all__ = ["TriplePredictor"]
