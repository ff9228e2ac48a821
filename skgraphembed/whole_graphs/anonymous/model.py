"""Predict an anonymous walk from the others that start at its node, and its graph.

The logits are ``bias + by_context @ (mean of the others' vectors) + by_graph @ d``,
where d is the graph's vector. A word is a kind of walk, and the softmax is over all of
them, never sampled.

gensim's Doc2Vec cannot stand in: its windows would run from one start node into the
next, and its inference draws on the model's random state, so batches would matter.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..._utils.storage import stored_as
from ..._utils.threads import progress
from ..newton import minimize
from .walks import AnonymousWalker

#: Beyond so many words, the rarest kinds of walk share the last one.
_MAX_WORDS = 1024
_CONTEXT_WIDTH = 16
#: Without a penalty on d, noise in the rarest walks would dominate.
_PENALTY = 0.05
#: A step of training takes so many graphs, and so many walks from each.
_BATCH_GRAPHS, _BATCH_WALKS = 16, 128
_EPOCHS, _MIN_STEPS = 20, 60
_TABLE_LEARNING_RATE, _GRAPH_LEARNING_RATE = 0.1, 2.0


def draw_windows(n_walks: int, window: int, length: int, seed: int) -> np.ndarray:
    """Return random numbers for walks that share their start with `window` others."""
    n_windows = math.ceil(n_walks / (window + 1))
    numbers = np.random.default_rng(seed).random((length, window + 1, n_windows))
    # The first number picks the start. Spreading these evenly removes noise.
    numbers[0] = (np.arange(n_windows) + numbers[0, 0]) / n_windows
    return numbers


def sample_windows(walker: AnonymousWalker, numbers: np.ndarray) -> np.ndarray:
    """Return the kinds of walk that the numbers lead to, a column for each window."""
    return walker.sample(numbers.reshape(len(numbers), -1)).reshape(numbers.shape[1:])


def _others_mean(vectors: np.ndarray) -> np.ndarray:
    """Replace each vector by the mean of the others along the first axis."""
    return (vectors.sum(axis=0) - vectors) / np.float32(len(vectors) - 1)


def _softmax_numerators(logits: np.ndarray) -> np.ndarray:
    # Clipping keeps sums finite and products clear of slow subnormal numbers.
    return np.exp(np.clip(logits, -25, 25, out=logits), out=logits)


@stored_as("walk_model")
@dataclass(frozen=True)
class WalkModel:
    """The shared tables, a row for each word. `words` maps kinds to them."""

    words: np.ndarray
    walk_vectors: np.ndarray
    by_context: np.ndarray
    by_graph: np.ndarray
    bias: np.ndarray

    def infer(self, windows: np.ndarray) -> np.ndarray:
        """Return the graph vector that best predicts these windows of kinds."""
        words = self.words.take(windows)
        contexts = _others_mean(self.walk_vectors.take(words, axis=0))
        odds = _softmax_numerators(contexts.reshape(words.size, -1) @ self.by_context.T)
        observed = np.bincount(words.ravel(), minlength=len(self.bias)) / words.size
        observed = observed.astype(np.float32)

        def objective(vector: np.ndarray) -> tuple[float, np.ndarray, Callable]:
            # The graph scales every walk's odds alike, so they are computed once.
            logits = self.bias + self.by_graph @ vector
            logits -= logits.max()
            scales = np.exp(np.maximum(logits, -40))
            totals = odds @ scales
            expected = scales * (1 / totals @ odds) / words.size

            def curvature() -> np.ndarray:
                # The mean prediction gives an upper bound, which is cheap.
                rows = self.by_graph - expected @ self.by_graph
                rows *= np.sqrt(expected)[:, None]
                return rows.T @ rows

            loss = np.log(totals).mean() - observed @ logits
            return loss, (expected - observed) @ self.by_graph, curvature

        return minimize(objective, self.by_graph.shape[1], _PENALTY)


def train(corpus: np.ndarray, n_kinds: int, width: int, seed: int) -> WalkModel:
    """Learn the shared tables from kinds of shape (n_graphs, size, n_windows).

    Graph vectors get `width` columns, or one for each word if those are fewer.
    """
    rng = np.random.default_rng([seed, 1])
    common = np.argsort(-np.bincount(corpus.ravel(), minlength=n_kinds), stable=True)
    words = np.minimum(np.argsort(common), _MAX_WORDS - 1).astype(np.int16)
    corpus, n_words = words[corpus], min(n_kinds, _MAX_WORDS)
    counts = np.bincount(corpus.ravel(), minlength=n_words) + 1
    width = min(width, n_words)

    def random_table(n_columns: int) -> np.ndarray:
        return rng.standard_normal((n_words, n_columns), np.float32) / n_columns**0.5

    model = WalkModel(
        words,
        walk_vectors=random_table(_CONTEXT_WIDTH),
        by_context=np.zeros((n_words, _CONTEXT_WIDTH), np.float32),
        by_graph=random_table(width),
        bias=np.log(counts / counts.mean(), dtype=np.float32),
    )
    n_graphs, size, n_windows = corpus.shape
    if not n_graphs:
        return model
    vectors = np.zeros((n_graphs, width), np.float32)
    tables = [model.walk_vectors, model.by_context, model.by_graph, model.bias]
    squares = [np.zeros_like(table) for table in tables]
    n_steps = max(_MIN_STEPS, _EPOCHS * n_graphs // _BATCH_GRAPHS)
    with progress("Training", n_steps) as bar:
        for _ in range(n_steps):
            graphs = rng.permutation(n_graphs)[:_BATCH_GRAPHS]
            windows = rng.integers(n_windows, size=math.ceil(_BATCH_WALKS / size))
            batch = corpus[graphs[:, None], :, windows].transpose(2, 0, 1)
            *shared, own = _gradients(model, vectors[graphs], batch)
            # The shared tables learn by AdaGrad, and the graphs' vectors by SGD.
            for table, square, gradient in zip(tables, squares, shared, strict=True):
                square += gradient**2
                table -= _TABLE_LEARNING_RATE * gradient / np.sqrt(square + 1e-8)
            vectors[graphs] -= _GRAPH_LEARNING_RATE * own
            bar.update()
    return model


def _gradients(
    model: WalkModel, vectors: np.ndarray, words: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Differentiate the mean loss on words of shape (size, n_graphs, n_windows).

    Return a gradient for each table, then that of each graph's own loss.
    """
    contexts = _others_mean(model.walk_vectors[words]).reshape(words.size, -1)
    logits = (contexts @ model.by_context.T).reshape(*words.shape, -1)
    logits += (model.bias + vectors @ model.by_graph.T)[:, None]
    errors = _softmax_numerators(logits).reshape(words.size, -1)
    errors /= words.size * errors.sum(axis=1, keepdims=True)
    errors[np.arange(words.size), words.ravel()] -= 1 / words.size
    of_graphs = errors.reshape(logits.shape).sum(axis=0).sum(axis=1)
    of_walks = np.zeros_like(model.walk_vectors)
    of_contexts = (errors @ model.by_context).reshape(*words.shape, -1)
    np.add.at(of_walks, words, _others_mean(of_contexts))
    own = len(vectors) * of_graphs @ model.by_graph + _PENALTY * vectors
    return of_walks, errors.T @ contexts, of_graphs.T @ vectors, of_graphs.sum(0), own
