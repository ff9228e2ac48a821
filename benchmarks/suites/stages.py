"""Where a default Node2Vec fit spends its time, by Python's profiler."""

import cProfile
import pstats

import numpy as np

from skgraphembed import Node2Vec, clear_cache

from ..graphs import BIASES, load

N_FITS = 5
#: Each stage, and the function that does it.
STAGES = {
    "Walks": "_count",
    "Edge flows for p and q": "node2vec_flows",
    "Spectral start": "spectral_start",
    "Calibration": "calibrated_tables",
    "gensim's vocabulary": "build_vocab_from_freq",
    "gensim's training": "_train",
    "Smoothing": "_smooth_updates",
}


def _shares(adjacency, bias):
    clear_cache()
    with cProfile.Profile(subcalls=False, builtins=False) as profile:
        Node2Vec(n_jobs=2, **bias).fit(adjacency)
    spent = pstats.Stats(profile).get_stats_profile().func_profiles
    return [
        spent[name].cumtime / spent["encode_or_reuse"].cumtime
        for name in STAGES.values()
    ]


def run(data):
    rows = [{"Stage": stage} for stage in STAGES]
    for graph in ("blogcatalog", "facebook_pages"):
        adjacency, _ = load(graph, data)
        fits = [_shares(adjacency, BIASES[graph]) for _ in range(N_FITS)]
        for row, share in zip(rows, np.median(fits, axis=0), strict=True):
            row[graph] = f"{share:.0%}"
    yield "stages", rows
