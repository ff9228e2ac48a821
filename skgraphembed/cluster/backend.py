"""A joblib backend for a Dask cluster whose workers may be lost."""

from collections.abc import Callable
from functools import partial
from typing import Any

from joblib import ParallelBackendBase


class DaskBackend(ParallelBackendBase):
    """Run joblib's tasks on a Dask cluster, each with its own copy of its data.

    joblib's own ``backend="dask"`` puts X, y and the folds on one worker, and the
    search fails if that worker dies. Here Dask can run any task again.

    Parameters
    ----------
    client : dask.distributed.Client
        The connection to the cluster.

    Examples
    --------
    >>> import joblib
    >>> from dask.distributed import Client
    >>> from skgraphembed import DaskBackend
    >>> with Client(processes=False, dashboard_address=None) as client:
    ...     with joblib.parallel_config(backend=DaskBackend(client)):
    ...         joblib.Parallel()(joblib.delayed(abs)(x) for x in [-1, 2])
    [1, 2]
    """

    default_n_jobs = -1
    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self.client = client

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        """Return the cluster's threads. At one, joblib would keep the work here."""
        return max(2, sum(self.client.nthreads().values()))

    def submit(self, func: Callable, callback: Callable) -> Any:
        """Start a batch of tasks."""
        # Inside a partial, so that Dask does not search the data for tasks.
        future = self.client.submit(partial(func), pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        """Return a finished batch's results, or raise its error."""
        return future.result()
