from markovia.common.workers import dask

__all__ = ["dask"]
