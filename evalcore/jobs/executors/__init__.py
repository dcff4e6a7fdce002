"""Where batches are scored: in this process, on this machine's other cores, or on a Dask cluster."""
