"""Likelihoods in which the rows of a group share an intercept: random, or conditioned away."""
