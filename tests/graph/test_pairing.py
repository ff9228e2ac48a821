import numpy as np

from skgraphembed import Graph

#: Rows 0 to 4 are users, and 5 to 9 items.
SHOP = Graph.from_edges(
    [(u, i) for u in range(5) for i in range(5, 10)], nodes=range(10)
)
FRIENDS = Graph.from_edges([(0, 1), (1, 2), (2, 0)])


def test_two_sides_link_across():
    pairing, pairs = SHOP.pairing, np.array([[7, 0, 3], [1, 9, 2]])
    assert pairing.targets(pairing.sides[0]).tolist() == [False] * 5 + [True] * 5
    assert not pairing.same_side(*pairs).any()
    assert pairing.ordered(pairs).tolist() == [[1, 0, 2], [7, 9, 3]]


def test_a_newcomer_among_friends_is_one_of_them():
    assert FRIENDS.pairing.same_side(np.array([0, 0, 7]), np.array([1, 7, 2])).all()
    assert not FRIENDS.pairing.extended(np.array([[0], [3]]), 4).sides.any()


def test_later_nodes_take_the_side_that_their_edges_suggest():
    user, item = SHOP.pairing.sides[[0, 5]]
    ends = np.array([[0, 11, 12], [10, 10, 13]])
    later = SHOP.pairing.extended(ends, 15).sides[10:]
    assert later.tolist() == [item, user, -1, -1, -1]
    later = SHOP.pairing.extended(ends, 15, usual_side=user).sides[10:]
    assert later.tolist() == [item, user, user, item, user]
