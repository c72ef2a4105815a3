"""The fitted model: its design, coefficients, tests and groups."""
