"""Table 1: the rows described, overall and by group."""
