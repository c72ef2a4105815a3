"""From rows to terms: the Recipe that is learned on training rows."""
