"""Multiple imputation: completed copies of the training rows, and the pooling of their results.

`subjects` → `gaps` → `equations` → `chain` (`matching`, `levels`) → `imputations`; `pooling`
"""
