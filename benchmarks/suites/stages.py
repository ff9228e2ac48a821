"""Where a default Node2Vec fit spends its time, beside each stage's limit."""

from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from gensim.models import Word2Vec

from skgraphembed import Node2Vec, clear_cache, random_walks
from skgraphembed.linalg.dense import RowBlocks
from skgraphembed.nodes import walk_embedder as base
from skgraphembed.walks.training import SkipGram

from ..graphs import BIASES, load
from ..runner import timed

N_FITS = 9
STAGES = {
    "Walks": (base, "_survey"),
    "Start": (base, "shared_start"),
    "Calibration": (base, "calibrated_tables"),
    "Skip-gram": (SkipGram, "train"),
    "Whole fit": (Node2Vec, "fit"),
    "Of that, sparse products": (RowBlocks, "stream"),
}


def _profile(adjacency, bias):
    """Return the seconds of each stage, and the multiply-adds of the products."""
    spent, work = Counter(), []

    def spy(stage, function):
        def wrapper(*args):
            if function is product:
                work.append(adjacency.nnz * args[1].shape[1])
            result, elapsed = timed(function, *args)
            spent[stage] += elapsed
            return result

        return wrapper

    product = RowBlocks.stream
    clear_cache()
    with ExitStack() as stack:
        for stage, (owner, name) in STAGES.items():
            stack.enter_context(
                patch.object(owner, name, spy(stage, getattr(owner, name)))
            )
        Node2Vec(n_jobs=2, **bias).fit(adjacency)
    return spent, sum(work)


def _beside_its_limit(adjacency, bias):
    """Return the products' share of their limit, both speeds, and the stages."""
    spent, work = _profile(adjacency, bias)
    matrix = adjacency.astype(np.float32)
    table = np.ones((matrix.shape[0], 128), np.float32)
    limit = 2 * matrix.nnz * 128 / min(timed(matrix.dot, table)[1] for _ in range(5))
    speed = work / spent["Of that, sparse products"]
    return speed / limit, speed, limit, spent


def run(data):
    rows = {}
    for graph in ("blogcatalog", "facebook_pages"):
        adjacency, _ = load(graph, data)
        fits = [_beside_its_limit(adjacency, BIASES[graph]) for _ in range(N_FITS)]
        share, speed, limit, spent = sorted(fits, key=lambda fit: fit[0])[N_FITS // 2]
        walks = random_walks(
            adjacency, n_walks=1, walk_length=12, **BIASES[graph]
        ).tolist()
        bare = Word2Vec(
            vector_size=128, sg=1, window=10, sample=0, min_count=1, workers=2
        )
        bare.build_vocab(walks)
        (tokens, _), training = timed(
            bare.train, walks, total_examples=len(walks), epochs=1
        )
        whole = spent.pop("Whole fit")
        cells = {
            stage: f"{spent[stage] / whole:.0%}" for stage in STAGES if stage in spent
        } | {
            "Tokens a second, ours": f"{tokens / spent['Skip-gram']:,.0f}",
            "Tokens a second, gensim on ready lists": f"{tokens / training:,.0f}",
            "Billion multiply-adds a second, ours": f"{speed / 1e9:.1f}",
            "Twice SciPy's best on one thread": f"{limit / 1e9:.1f}",
            "Ours, as a share of that": f"{share:.0%}",
        }
        for name, cell in cells.items():
            rows.setdefault(name, {"": name})[graph] = cell
    yield "stages", list(rows.values())
