"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.inference import *  # noqa: F403
