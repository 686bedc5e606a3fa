"""Learn more than memory holds, in stages on disk that threads or Dask workers run."""
