"""Work under joblib's Dask backend. Dask itself does the scheduling."""

from .backend import dask_client
from .delivery import sent_to_workers

__all__ = ["dask_client", "sent_to_workers"]
