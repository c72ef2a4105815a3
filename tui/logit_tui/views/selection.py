"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.selection import *  # noqa: F403
