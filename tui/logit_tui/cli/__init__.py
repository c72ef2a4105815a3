"""The command line: the entry point, fit and predict."""
