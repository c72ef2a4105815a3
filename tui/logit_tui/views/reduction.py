"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.reduction import *  # noqa: F403
