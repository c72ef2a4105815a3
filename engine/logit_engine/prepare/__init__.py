"""From a table to terms: the split, and the Recipe that is learned on training rows."""
