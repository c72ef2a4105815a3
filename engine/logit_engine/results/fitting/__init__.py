"""How a model was reached: its components, its search and its training."""
