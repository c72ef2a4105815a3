"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.evaluation import *  # noqa: F403
