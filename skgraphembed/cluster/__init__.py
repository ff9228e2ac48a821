"""Work that is spread over a Dask cluster."""
