"""The commands that print and end: fit and predict."""
