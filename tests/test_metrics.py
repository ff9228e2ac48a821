import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from skgraphembed import Graph, ProNE, TopKF1Scorer, reconstruction_loss, top_k_f1_score
from tests.helpers import planted_blocks

MATRIX, BLOCKS = planted_blocks()


def test_each_node_gets_as_many_labels_as_it_has():
    truth = sparse.csr_array([[1, 1, 0], [0, 0, 1], [0, 0, 0], [1, 0, 0]])
    scores = [[9, 1, 5], [1, 2, 3], [1, 2, 3], [-1, -2, -3]]
    assert top_k_f1_score(truth, scores) == 0.75
    assert top_k_f1_score(truth, scores, average="macro") == pytest.approx(
        (1 + 2 / 3) / 3
    )
    with pytest.raises(ValueError, match="column for each label"):
        top_k_f1_score([0, 1], [0.5, 0.5])


@pytest.mark.parametrize(
    "classifier",
    [
        OneVsRestClassifier(LogisticRegression()),
        OneVsRestClassifier(LinearSVC()),
        RandomForestClassifier(20, random_state=0),
    ],
)
def test_the_scorer_tells_real_labels_from_shuffled_ones(classifier):
    labels = np.column_stack([BLOCKS[:, None] == range(4), BLOCKS < 2]).astype(int)
    model = make_pipeline(ProNE(graph=MATRIX, n_components=8), classifier)
    real, shuffled = (
        cross_val_score(model, np.arange(200), y, scoring=TopKF1Scorer(), cv=2).mean()
        for y in (labels, labels[::-1])
    )
    assert real > 0.93
    assert shuffled < 0.6


def test_with_one_label_each_the_scorer_is_accuracy():
    X, y = [[0]] * 4, list("aaab")
    model = LogisticRegression().fit(X, y)
    assert TopKF1Scorer()(model, X, y) == 0.75


def test_reconstruction_loss_is_the_mean_squared_error():
    model = ProNE(n_components=8).fit(MATRIX)
    decoded = model.decode(np.argwhere(np.ones((200, 200)))).reshape(200, 200)
    expected = ((decoded - MATRIX.toarray()) ** 2).mean()
    reordered = Graph(MATRIX).take(np.arange(200)[::-1])
    frame = nx.to_pandas_adjacency(nx.Graph(MATRIX), reordered.nodes)
    for similarity in [MATRIX, MATRIX.toarray(), nx.Graph(MATRIX), reordered, frame]:
        assert reconstruction_loss(model, similarity) == pytest.approx(expected)
    assert reconstruction_loss(model, decoded) == 0
    assert reconstruction_loss(model, MATRIX, n_pairs=50_000) == pytest.approx(
        expected, rel=0.1
    )
    with pytest.raises(ValueError, match="200 nodes"):
        reconstruction_loss(model, np.eye(3))


def test_an_endless_sample_is_refused():
    with pytest.raises(ValueError, match="n_pairs must be an integer from 1 to"):
        reconstruction_loss(None, np.eye(2), n_pairs=10**13)
