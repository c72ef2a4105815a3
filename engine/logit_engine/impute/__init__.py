"""Multiple imputation: completed copies of the training rows, and the pooling of their results.

`subjects` → `gaps` → `equations` (`donors`, `matrix`) → `chain` (`matching`, `levels`)
→ `imputations` → `designs` → `fits`, `judge`, `estimates` (`pooling`)
"""
