"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.sentences import *  # noqa: F403
