"""GraRep's matrices: powers of the transition matrix, pruned as they are made."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from .._utils.memory import require_memory
from .._utils.threads import in_threads, spans
from ..linalg.csr import among_largest, entry_rows, kept, transitions, with_entries
from ..linalg.dense import reciprocal
from .deepwalk import positive_log

#: Each power keeps about this many entries, or more if rows would be too short.
_ENTRIES = 2_500_000
_SHORTEST_ROW = 64
_ENTRIES_PER_BLOCK = 1_000_000
_BYTES_PER_ENTRY = 96
_BLAS_SPEEDUP = 40


def log_transition_powers(
    adjacency: sparse.csr_array, negative: int
) -> Iterator[sparse.csr_array]:
    """Yield max(0, log(Pᵏ[u, v] / mean(Pᵏ[:, v]) / negative)) for k = 1, 2, ….

    The first is exact. In later ones a row keeps only its largest ratios, and the
    probability that it drops counts as spread like the column means.
    """
    size = adjacency.shape[0]
    longest = min(size, max(_SHORTEST_ROW, _ENTRIES // size))
    require_memory(
        _BYTES_PER_ENTRY * (size * longest + adjacency.nnz),
        f"GraRep on {size:,} nodes",
        "Use ProNE, which needs no powers.",
    )
    step = transitions(adjacency)
    power = light_step = step.astype(np.float32)
    means, totals = step.mean(axis=0), step.sum(axis=1)
    while True:
        dropped = np.maximum(totals - power.sum(axis=1), 0) * reciprocal(means.sum())
        ratios = power.data * reciprocal(means)[power.indices]
        ratios += dropped[entry_rows(power)]
        logs = positive_log(ratios / negative).astype(np.float32)
        matrix = with_entries(power, logs).copy()
        matrix.eliminate_zeros()
        yield matrix
        if power is light_step:
            identity = sparse.eye_array(size, dtype=np.float32, format="csr")
            power = _pruned_product(identity, power, means, longest)
        means, totals = means @ step, step @ totals
        # Multiplying from the left costs each edge one pruned row, even at a hub.
        power = _pruned_product(light_step, power, means, longest)


def _pruned_product(
    left: sparse.csr_array, right: sparse.csr_array, means: np.ndarray, longest: int
) -> sparse.csr_array:
    """Return the product, with the `longest` entries of each row that top `means`."""
    pattern = with_entries(left, np.ones(left.nnz))
    work = pattern @ np.diff(right.indptr)
    # On a dense graph, BLAS is quicker even though it multiplies the zeros too.
    dense = right.toarray() if len(work) ** 3 < _BLAS_SPEEDUP * work.sum() else None
    scale = reciprocal(means)

    def multiply(rows: slice) -> sparse.csr_array:
        block = left[rows] @ right if dense is None else left[rows].toarray() @ dense
        block = sparse.csr_array(block)
        ratios = block.data * scale[block.indices]
        return kept(block, among_largest(ratios, block.indptr, longest))

    parts = spans(np.minimum(work, len(work)) / _ENTRIES_PER_BLOCK)
    return sparse.vstack(in_threads(multiply, parts), format="csr")
