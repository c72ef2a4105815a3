"""Delimited text, and the layout that it shares with sheets."""
