"""The fitted model, written out so that a reader can compute a risk by hand."""
