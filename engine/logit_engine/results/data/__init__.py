"""The rows behind a model: their flow, Table 1, and what was imputed."""
