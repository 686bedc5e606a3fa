"""Learn a corpus and its chain: in memory, on disk, or on a Dask cluster."""
