"""What all tables of effects share: labels, ratios with their intervals, p-values and forests."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from logit_engine.explain.odds import Effect
from logit_engine.inference import Inference
from logit_engine.results.model.overview import has_odds
from logit_engine.results.numbers import (
    NONE,
    brief,
    clear_of_one,
    exp,
    figure,
    p_value,
)
from logit_engine.results.parts import (
    Cell,
    Interval,
    Item,
    Scale,
)
from logit_engine.results.section import Json
from logit_engine.support.rounding import round_step

MOST_IN_FOREST = 45  # what one printed page holds
ABOUT_LINES = "Lines are 95% intervals, where there are any."
_ROUND_RATIOS = (1.1, 1.25, 2, 5, 10, 20, 50, 100)


def term_label(
    analysis: Inference, term: str, outcome: str | None = None, unit: float | None = None
) -> str:
    """For people. In a multinomial model it begins with the class."""
    return qualified(analysis, analysis.titles.term(term), outcome, unit)


def qualified(
    analysis: Inference, title: str, outcome: str | None, unit: float | None = None
) -> str:
    return prefixed(title, outcome and analysis.titles.level(analysis.outcome.name, outcome), unit)


def prefixed(title: str, versus: str | None, unit: float | None = None) -> str:
    per = f" per {brief(unit)}" if unit and unit != 1 else ""
    return (title if versus is None else f"{versus} · {title}") + per


def forest(effects: Sequence[Effect], as_odds: bool) -> tuple[Scale, Callable[[Effect], Interval]]:
    """A scale that holds most of the intervals, and how to place an effect on it."""
    reaches = [max(abs(end) for end in (e.value, e.low or 0, e.high or 0)) for e in effects]
    # Their 85th centile. `np.quantile` would import masked arrays.
    shares = np.linspace(0, 1, len(reaches))
    reach = float(np.interp(0.85, shares, np.sort(reaches))) if reaches else 0.0
    if as_odds:
        ratio = next((r for r in _ROUND_RATIOS if math.log(r) >= reach), _ROUND_RATIOS[-1])
        limit, labels = math.log(ratio), (f"{1 / ratio:.2g}", "1", f"{ratio:g}")
    else:
        limit = round_step(reach or 1, 1)
        labels = (f"{-limit:g}", "0", f"{limit:g}")

    def place(effect: Effect) -> Interval:
        low, high = (None if end is None else end / limit for end in (effect.low, effect.high))
        return Interval(effect.value / limit, low, high)

    return Scale(labels), place


def as_shown(effect: Effect, as_odds: bool) -> Iterator[float | None]:
    """Its value and the ends of its interval."""
    return (exp(each) if as_odds else each for each in (effect.value, effect.low, effect.high))


def effects_title(analysis: Inference) -> str:
    return "Odds ratios" if has_odds(analysis) else "Probit effects"


def effects_axis(analysis: Inference) -> str:
    return "odds ratio (log scale)" if has_odds(analysis) else "effect on the probit"


def interval_of(effect: Effect | None) -> Interval | None:
    return Interval(effect.value, effect.low, effect.high) if effect else None


def clearest(
    items: Sequence[Item], effect_of: Callable[[Item], Effect | None], most: int
) -> list[Item]:
    """Those with the least p-values, or else the largest effects, in their own order."""
    effects = enumerate(map(effect_of, items))
    ranks = sorted((each.p or 0, -abs(each.value), at) for at, each in effects if each)
    return [items[at] for at in sorted(at for *_, at in ranks[:most])]


def ratio_text(effect: Effect | None, as_odds: bool) -> str:
    if effect is None:
        return NONE
    value, low, high = as_shown(effect, as_odds)
    if low is None and high is None:
        return figure(value, 2)
    # An end that only happens to lie very near 1 keeps its many digits to itself.
    fewest, most = sorted(clear_of_one(2, end) for end in (low, high))
    decimals = min(most, fewest + 1)
    ends = " to ".join(figure(end, clear_of_one(decimals, end)) for end in (low, high))
    return f"{figure(value, decimals)} ({ends})"


def ratio_fields(analysis: Inference, effect: Effect | None) -> Json:
    """For JSON, beside an effect on the log odds. A probit has none."""
    if effect is None or not has_odds(analysis):
        return {"odds_ratio": None, "odds_ratio_ci": None}
    ends = [exp(effect.low), exp(effect.high)]
    return {"odds_ratio": exp(effect.value), "odds_ratio_ci": ends if ends != [None] * 2 else None}


def p_cell(p: float | None) -> Cell:
    return p_value(p), "" if p is not None and p < 0.05 else "muted"
