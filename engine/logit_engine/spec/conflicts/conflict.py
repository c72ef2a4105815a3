"""Choices that do not go together."""

from typing import NamedTuple

from logit_engine.support.notices import Fix


class Conflict(NamedTuple):
    options: tuple[str, ...]  # that take part in it
    reason: str
    instead: tuple[Fix, ...] = ()
    giving_way: Fix | None = None  # for a choice that is better changed than let go
