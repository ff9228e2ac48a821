"""Refuse work that cannot fit in memory before it starts."""

from pathlib import Path

import psutil

# A container's limit, under cgroups 2 and 1.
_LIMITS = [
    Path("/sys/fs/cgroup", name)
    for name in ("memory.max", "memory/memory.limit_in_bytes")
]


def available_memory() -> int:
    """Return how many more bytes this process can hope to get."""
    limits = [path.read_text().strip() for path in _LIMITS if path.exists()]
    used = psutil.Process().memory_info().rss
    rooms = [int(limit) - used for limit in limits if limit.isdigit()]
    return min([psutil.virtual_memory().available, *rooms])


def require_memory(n_bytes: float, work: str, way_out: str) -> None:
    """Raise a ValueError that names `way_out` if `work` needs too much memory."""
    if n_bytes > (free := available_memory()):
        raise ValueError(
            f"{work} needs about {n_bytes / 1e9:,.1f} GB of memory, but only "
            f"{free / 1e9:,.1f} GB are available. {way_out}"
        )
