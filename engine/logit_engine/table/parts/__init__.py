"""A large source in runs of rows that can each be read alone. Needs no Dask."""
