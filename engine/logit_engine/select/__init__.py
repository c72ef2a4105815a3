"""Searches for the best variables."""
