"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.overview import *  # noqa: F403
