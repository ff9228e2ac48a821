"""joblib's Dask backend: finding it, and keeping its work alive."""

import copy
import sys
import uuid
from dataclasses import dataclass
from functools import partial
from typing import Any

from joblib.parallel import get_active_backend


def dask_client() -> Any:
    """Return the client if joblib's Dask backend is active here, outside a worker."""
    if (distributed := sys.modules.get("distributed")) is None:
        return None
    client = getattr(get_active_backend()[0], "client", None)
    client = client.plain if isinstance(client, _RecoveringClient) else client
    if not isinstance(client, distributed.Client) or client.asynchronous:
        return None
    try:
        distributed.get_worker()
    except ValueError:
        return client
    return None


def survive_lost_workers(client: Any) -> None:
    """Make the active backend, until its block ends, send data that can be remade."""
    get_active_backend()[0].client = _RecoveringClient(client)


@dataclass
class _RecoveringClient:
    """Keeps a search alive when a worker is lost.

    joblib scatters X, y and the folds to a single worker, and they die with it. As
    results of tasks, Dask can make them again.
    """

    plain: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(self.plain, name)

    async def scatter(self, data: Any, **_: Any) -> Any:
        # Inside a partial, so that Dask does not search the data for tasks.
        return self.plain.submit(partial(copy.copy, data), key=uuid.uuid4().hex)
