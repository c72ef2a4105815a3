"""A file or a frame as named, typed columns."""
