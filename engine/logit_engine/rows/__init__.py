"""Which rows there are, and in which role."""
