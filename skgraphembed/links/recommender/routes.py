"""The routes by which a source reaches targets. Each is two hops.

=================  ==================================================================
Hop                Leads from a node to
=================  ==================================================================
out, in            the ends of its arcs, forwards or backwards
similar_sources    the nodes that have much the same targets, as users do
similar_targets    the nodes that have much the same sources, as items do
stay               itself, which makes a route of one hop
next               the targets that sources chose soon after it
last_out           its latest partners, which count less the more visits came since
recent_out, _in    the same, by their age at the node's latest event
fresh_out, _in     the same, by their age now
=================  ==================================================================
"""

from typing import NamedTuple

from scipy import sparse

from ...graph import Pairing

Route = tuple[str, str]

ITEM_KNN = ("out", "similar_targets")
USER_KNN = ("similar_sources", "out")
COMMON_NEIGHBOURS = ("out", "out")
NEXT_TARGETS = ("last_out", "next")
_DIRECTED = [
    ("out", "in"),
    ("in", "out"),
    ("in", "in"),
    ("in", "similar_targets"),
    ("similar_targets", "out"),
    ("in", "stay"),
]
_DATED = [
    NEXT_TARGETS,
    ("last_out", "similar_targets"),
    ("recent_out", "similar_targets"),
    ("similar_sources", "fresh_out"),
    ("out", "stay"),
]
_DATED_AND_DIRECTED = [
    ("recent_in", "fresh_out"),
    ("recent_out", "fresh_in"),
    ("recent_in", "stay"),
]

#: The routes that draw candidates. The others only describe them.
PROPOSING = {
    ITEM_KNN,
    USER_KNN,
    COMMON_NEIGHBOURS,
    NEXT_TARGETS,
    ("in", "stay"),
    ("out", "stay"),
    ("last_out", "similar_targets"),
    ("similar_sources", "fresh_out"),
    ("recent_out", "fresh_out"),
    ("recent_in", "stay"),
}
#: What routes weigh in the fixed rule, which needs no training.
RULE_WEIGHTS = {ITEM_KNN: 0.3, USER_KNN: 0.3, COMMON_NEIGHBOURS: 1.0, NEXT_TARGETS: 1.0}


class Paths(NamedTuple):
    """The paths of one route from some sources, with the weight of each hop.

    `first` has a row for each source, and `second` a row for each entry of `first`.
    """

    first: sparse.csr_array
    second: sparse.csr_array


def choose_routes(pairing: Pairing, directed: bool, dated: bool) -> list[Route]:
    """Return the routes that can lead to a target in this kind of graph."""
    # Two edges lead from a user only to other users, who are no targets.
    possible = pairing.possible
    has_triangles = (possible @ possible).multiply(possible).sum() > 0
    routes = [ITEM_KNN, USER_KNN]
    if has_triangles:
        routes.append(COMMON_NEIGHBOURS)
    if directed:
        routes += _DIRECTED
    if dated:
        routes += _DATED
    if dated and has_triangles:
        routes.append(("recent_out", "fresh_out"))
    if dated and directed:
        routes += _DATED_AND_DIRECTED
    return routes
