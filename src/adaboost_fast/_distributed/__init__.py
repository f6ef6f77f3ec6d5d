"""Execution on Dask."""
