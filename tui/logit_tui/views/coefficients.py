"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.coefficients import *  # noqa: F403
