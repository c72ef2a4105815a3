"""Credit scoring: bins, points and bands of scores."""
