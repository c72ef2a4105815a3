"""What each figure, view and choice means, in plain words. The words are in glossary.toml."""

import tomllib
from functools import cache
from pathlib import Path

from logit_engine.support.records import record


@record
class Term:
    title: str
    text: str
    words: str = ""  # what users may call it
    shows: str = ""  # the keys of the terms that its view shows


@cache
def glossary() -> dict[str, Term]:
    """By `option`, `option=value`, `Pane`, `Pane/View`, or a figure's key."""
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {key: Term(*entry) for key, entry in entries.items()}
