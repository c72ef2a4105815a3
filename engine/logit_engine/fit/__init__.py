"""Families, solvers and penalties."""
