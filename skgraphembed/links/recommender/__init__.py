"""`LinkRecommender`: draw candidates for a node, describe each pair, and rank them.

In reading order: estimator.py turns ids into rows and back; fitted.py fits and answers;
training.py makes examples and trains the ranker; candidates.py draws the targets;
evidence.py describes a pair by the edges, and history.py by their times; tables.py
holds the rows of both, and lets `extend` replace a few.
"""

from .estimator import LinkRecommender

__all__ = ["LinkRecommender"]
