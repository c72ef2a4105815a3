"""The options, their syntax and their conflicts. Imports nothing heavy."""
