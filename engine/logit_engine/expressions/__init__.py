"""The one small language of filters, derived columns and formulas.

text → `grammar.parse` → Phrase → `checking.check` → Expression → `computing`, `writing`

An Expression is a closed tree: it can name columns and the functions in `functions.py`, and
nothing else.
"""
