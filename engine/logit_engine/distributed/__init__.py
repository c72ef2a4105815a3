"""Tables larger than memory: read in parts, sampled here or fitted on Dask."""
