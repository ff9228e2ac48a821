"""`LinkRecommender`: draw candidates for a node, describe each pair, and rank them.

The *evidence* is the tables from which a pair of nodes is described by numbers. A
*side* is a set of nodes that can link to the same others, such as the users; a graph of
friends has one. An *event* is a line of the user's table, and a *row* is a node's
number. A *hop* is one step from a node, and a *route* is two hops.

In reading order:

- estimator.py turns ids into rows and back.
- training.py hides edges and makes examples of them, from which ../ranker.py learns.
- evidence.py builds the tables: the hops that routes.py names, the singular vectors of
  low_rank.py and the times of history.py. tables.py lets `extend` replace their rows.
- candidates.py draws targets for a source, and features.py describes each pair.
- fitted.py answers questions and adds edges. cold_start.py serves nodes without edges.
"""

from .estimator import LinkRecommender

__all__ = ["LinkRecommender"]
