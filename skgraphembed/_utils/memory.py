"""Refuse work that cannot fit in memory before it starts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_CGROUP = Path("/sys/fs/cgroup")
#: For cgroups 2 and 1: the limit, the usage, and the part of it that can be freed.
_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def available_memory() -> int:
    """Return how many more bytes this process can hope to get."""
    free = psutil.virtual_memory().available
    return max(0, min([free, *_room_in_container(), *_room_under_ulimit()]))


def _room_in_container() -> Iterator[int]:
    for controller, (limit, usage, cached) in _FILES.items():
        folder = _CGROUP / controller
        with suppress(OSError, ValueError):  # There is no such file, or it says "max".
            room = int((folder / limit).read_text()) - int((folder / usage).read_text())
            words = (folder / "memory.stat").read_text().split()
            yield room + int(words[words.index(cached) + 1])


def _room_under_ulimit() -> Iterator[int]:
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        sizes = {psutil.RLIMIT_AS: used.vms, psutil.RLIMIT_DATA: used.data}
        for kind, size in sizes.items():
            limit, _ = process.rlimit(kind)
            if limit != psutil.RLIM_INFINITY:
                yield limit - size


def require_memory(n_bytes: float, work: str, way_out: str) -> None:
    """Raise a ValueError that names `way_out` if `work` needs too much memory."""
    free = available_memory()
    if n_bytes > free:
        raise ValueError(
            f"{work} needs about {n_bytes / 1e9:,.1f} GB of memory, but only "
            f"{free / 1e9:,.1f} GB are available. {way_out}"
        )
