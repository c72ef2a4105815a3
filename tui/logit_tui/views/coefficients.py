"""Forwards to the engine, until nothing imports this."""

from logit_engine.results.coefficients import *  # noqa: F403
from logit_engine.results.overview import has_odds as has_odds
