"""`LinkRecommender`: draw candidates for a node, describe each pair, and rank them.

The *evidence* is all that is kept to describe a pair of nodes by numbers. A *side* is a
set of nodes that can link to the same others, such as the users; a graph of friends has
one. An *event* is a line of the user's table, and a *row* is a node's number.

In reading order: estimator.py turns ids into rows and back; fitted.py fits and answers;
training.py makes examples, and ranker.py learns from them; candidates.py draws the
targets; evidence.py describes a pair by paths, low_rank.py by singular vectors, and
history.py by times; tables.py holds their tables, whose rows `extend` can replace.
"""

from .estimator import LinkRecommender

__all__ = ["LinkRecommender"]
