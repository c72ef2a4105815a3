"""A model as SQL or as Python: one list of steps from cells to a probability, and two writers."""
