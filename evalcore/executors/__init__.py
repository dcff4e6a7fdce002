"""Where batches are worked on: in this process, on this machine's other cores, or on a Dask cluster."""
