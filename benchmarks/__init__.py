"""Times logit-tui beside its peers. Run with `make bench`."""
