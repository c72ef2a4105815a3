"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.numbers import *  # noqa: F403
