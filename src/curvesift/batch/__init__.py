"""Runs of any size: in chunks that fit a memory budget, resumable, here or on Dask."""
