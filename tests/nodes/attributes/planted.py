import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression


def documents(classes, n_words=600, length=20, telling=0.12, seed=0):
    """Return counts of words, of which a share are typical of each node's class."""
    rng, per_class = np.random.default_rng(seed), 20
    shape = len(classes), length
    typical = classes[:, None] * per_class + rng.integers(per_class, size=shape)
    words = rng.integers(n_words, size=shape)
    words = np.where(rng.random(shape) < telling, typical, words)
    ends = np.arange(len(classes)).repeat(length), words.ravel()
    return sparse.csr_array((np.ones(words.size), ends), (len(classes), n_words))


def held_out(table, y):
    """Train on the first half of the rows, and return the accuracy on the others."""
    half = len(y) // 2
    model = LogisticRegression(max_iter=500).fit(table[:half], y[:half])
    return model.score(table[half : len(y)], y[half:])
