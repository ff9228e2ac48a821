"""Where a default Node2Vec fit spends its time, from samples of its stack."""

import sys
import threading
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from skgraphembed import Node2Vec, clear_cache

from ..graphs import BIASES, load

N_FITS = 9
#: The function that does each stage.
STAGES = {
    "_corpus": "Walks",
    "count": "Walks",
    "node2vec_flows": "Edge flows for p and q",
    "spectral_directions": "Spectral start",
    "calibrated_tables": "Calibration",
    "_run": "gensim's training",
    "_smooth_updates": "Smoothing",
}


def _seconds_by_stage(adjacency, bias):
    clear_cache()
    spent, last = Counter(), time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        thread = pool.submit(threading.get_ident).result()
        fit = pool.submit(Node2Vec(n_jobs=2, **bias).fit, adjacency)
        while not fit.done():
            time.sleep(0.002)
            stack = traceback.walk_stack(sys._current_frames()[thread])
            names = (frame.f_code.co_name for frame, _ in stack)
            stage = next((STAGES[name] for name in names if name in STAGES), "Other")
            now = time.perf_counter()
            spent[stage], last = spent[stage] + now - last, now
    fit.result()
    return spent


def run(data):
    rows = {stage: {"Stage": stage} for stage in [*STAGES.values(), "Other"]}
    for graph in ("blogcatalog", "facebook_pages"):
        adjacency, _ = load(graph, data)
        fits = (_seconds_by_stage(adjacency, BIASES[graph]) for _ in range(N_FITS))
        spent = sum(fits, Counter())
        for stage, row in rows.items():
            row[graph] = f"{spent[stage] / spent.total():.0%}"
    yield "stages", list(rows.values())
