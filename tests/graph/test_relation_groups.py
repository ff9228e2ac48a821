import numpy as np

from skgraphembed import Graph
from skgraphembed.graph.relation_groups import group_relations

# The relations a to f have 1 to 6 edges.
NAMES = np.repeat(list("abcdef"), range(1, 7))
GRAPH = Graph.from_edges([(0, i + 1) for i in range(len(NAMES))], relation=NAMES)


def spelled(groups):
    return ["".join(group) for group in groups]


def test_relations_of_like_size_share_a_group():
    assert spelled(group_relations(GRAPH)) == list("fedcba")
    assert spelled(group_relations(GRAPH, max_groups=3)) == ["fe", "dc", "ba"]


def test_relations_with_a_score_stand_alone_while_there_is_room():
    scores = np.array([1, 2, 0, 0, 0, 0])
    assert spelled(group_relations(GRAPH, scores, 4)) == ["b", "a", "fe", "dc"]
    assert spelled(group_relations(GRAPH, scores, 2)) == ["b", "afedc"]
