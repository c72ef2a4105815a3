"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.training import *  # noqa: F403
