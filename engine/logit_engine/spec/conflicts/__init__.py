"""Choices that do not go together. `checks` asks all the others."""
