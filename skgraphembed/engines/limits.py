"""Refuse work that cannot fit in memory before it starts."""

from pathlib import Path

import psutil

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available_memory() -> int:
    """Return how many more bytes this process can hope to get."""
    free = psutil.virtual_memory().available
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    if limit.isdigit():
        return min(free, int(limit) - psutil.Process().memory_info().rss)
    return free


def require_memory(n_bytes: float, work: str, way_out: str) -> None:
    """Raise a ValueError that names `way_out` if `work` needs too much memory."""
    if n_bytes > (free := available_memory()):
        raise ValueError(
            f"{work} needs about {n_bytes / 1e9:,.1f} GB of memory, but only "
            f"{free / 1e9:,.1f} GB are available. {way_out}"
        )
