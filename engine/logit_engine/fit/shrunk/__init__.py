"""Ridge, lasso and elastic-net fits, at one strength or along a path."""
