"""How a result is declared."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logit_engine.analysis import Analysis
else:
    from logit_engine.pipeline import Pipeline as Analysis

__all__ = ["Analysis"]
