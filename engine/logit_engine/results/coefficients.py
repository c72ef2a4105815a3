"""The coefficient table, the odds ratios, and their forest plots."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from operator import attrgetter

import numpy as np

from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.odds import Effect, OddsRow, baseline_of, effect_of, lone_variable
from logit_engine.inference import Inference
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.variables import Spline
from logit_engine.results.numbers import (
    NONE,
    brief,
    clear_of_one,
    count,
    exp,
    figure,
    fixed,
    p_value,
    span,
)
from logit_engine.results.overview import fitted_rows, has_odds, inference_note, p_header
from logit_engine.results.parts import (
    Cell,
    Col,
    Columns,
    Forest,
    Interval,
    Listing,
    Scale,
    tabulated,
)
from logit_engine.results.section import EFFECTS, MODEL, Json, Section
from logit_engine.results.sentences import odds_title, read_odds
from logit_engine.support.rounding import round_step
from logit_engine.table.titles import level_key

_FMI = " FMI, the fraction of missing information, is the share of the variance that gaps cause."
FIELDS = ("term", "estimate", "se", "z", "p", "ci_low", "ci_high", "odds_ratio")
MOST_IN_FOREST = 45  # what one printed page holds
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


def ratio_text(effect: Effect | None, as_odds: bool) -> str:
    if effect is None:
        return NONE
    value, low, high = ((exp(v) if as_odds else v) for v in (effect.value, effect.low, effect.high))
    decimals = clear_of_one(2, low, high)
    interval = "" if low is None and high is None else f" ({span(low, high, decimals)})"
    return figure(value, decimals) + interval


def ratio_fields(analysis: Inference, effect: Effect | None) -> Json:
    """For JSON, beside an effect on the log odds. A probit has none."""
    if effect is None or not has_odds(analysis):
        return {"odds_ratio": None, "odds_ratio_ci": None}
    ends = [exp(effect.low), exp(effect.high)]
    return {"odds_ratio": exp(effect.value), "odds_ratio_ci": ends if ends != [None] * 2 else None}


def p_cell(p: float | None) -> Cell:
    return p_value(p), "" if p is not None and p < 0.05 else "muted"


def coefficient_records(rows: list[Coefficient]) -> list[Json]:
    names: tuple[str, ...] = FIELDS + ("df", "fmi") * any(row.df is not None for row in rows)
    columns = ("outcome", *names) if any(row.outcome is not None for row in rows) else names
    return [{name: getattr(row, name) for name in columns} for row in rows]


def coefficient_listing(analysis: Inference, ranked: bool = False) -> Listing:
    rows, odds = analysis.listed_rows, has_odds(analysis)
    tested = analysis.fit.covariance is not None
    if ranked:
        rows = sorted(
            rows, key=lambda r: (r.block is None, -abs((r.z if tested else r.estimate) or 0))
        )
    scale, place = forest(_for_scale(analysis, [effect_of(r, 1) for r in rows if r.block]), odds)
    baselines = _baselines(analysis)

    def interval(row: Coefficient) -> str:
        if not odds:
            return span(row.ci_low, row.ci_high)
        return span(exp(row.ci_low), exp(row.ci_high)) if has_ratio(row) else ""

    def has_ratio(row: Coefficient) -> bool:
        return bool(row.block) and not (odds and row.odds_ratio is None)

    def label(row: Coefficient) -> Cell:
        text = term_label(analysis, row.term, row.outcome) + " †" * (row.block in baselines)
        return text, "" if row.block else "muted"

    columns: Columns[Coefficient] = [
        (Col("term", "text"), label),
        (Col("estimate"), lambda r: figure(r.estimate)),
    ]
    if tested:
        columns += [
            (Col("SE", spare=3), lambda r: figure(r.se)),
            (Col("z" if analysis.model.df is None else "t", spare=2), lambda r: fixed(r.z, 2)),
        ]
        columns += [(Col(p_header(analysis)), lambda r: p_cell(r.p))]
    if is_pooled := any(row.df is not None for row in rows):
        columns += [(Col("FMI"), lambda r: (NONE if r.fmi is None else f"{r.fmi:.0%}", "muted"))]
    if odds:
        columns += [(Col("OR"), lambda r: figure(r.odds_ratio) if has_ratio(r) else "")]
    if tested:
        columns += [(Col("95% interval", spare=4), interval)]
    columns += [
        (Col(scale, "graphic", 1), lambda r: place(effect_of(r, 1)) if has_ratio(r) else "")
    ]
    order = f" by |{'z' if tested else 'estimate'}|" if ranked else ""
    if analysis.leading and not ranked:
        order = ", largest per SD first"
    return tabulated(
        f"Coefficients{order} · {fitted_rows(analysis)}",
        columns,
        rows,
        inference_note(analysis) + _FMI * is_pooled + _footnote(analysis, baselines),
    )


def _for_scale(analysis: Inference, effects: list[Effect]) -> list[Effect]:
    """A wide fit's many tiny effects would push all that matter off the axis."""
    return sorted(effects, key=lambda e: -abs(e.value))[:10] if analysis.leading else effects


def _baselines(analysis: Inference) -> dict[Block, str]:
    model, titles = analysis.model, analysis.titles
    blocks = model.blocks if model.recipe.interactions else ()
    return {block: at for block in blocks if (at := baseline_of(model, block, titles))}


def _footnote(analysis: Inference, baselines: dict[Block, str]) -> str:
    called = analysis.titles.variable
    told = "; ".join(f"{called(block.name)} at {at}" for block, at in baselines.items())
    return f" † In an interaction, so only for {told}." if told else ""


def _odds_label(analysis: Inference, row: OddsRow) -> str:
    title = odds_title(analysis, row)
    return qualified(analysis, title, row.outcome, row.unit) + " †" * bool(row.at)


def _odds_data(analysis: Inference) -> list[Json]:
    def record(effect: Effect | None) -> Json | None:
        scale = "log odds" if has_odds(analysis) else "probit"
        return (
            {"scale": scale, **asdict(effect), **ratio_fields(analysis, effect)} if effect else None
        )

    return [
        {
            **vars(row),
            "block": row.block.name,
            "crude": record(row.crude),
            "adjusted": record(row.adjusted),
        }
        for row in analysis.odds
    ]


def _with_reference(analysis: Inference, row: OddsRow) -> list[OddsRow]:
    """A 0/1 column is set against its rows at 0, as a category is against its reference."""
    if row.unexposed is None:
        return [row]
    term = level_key(row.term, analysis.exposures[row.term].levels[0])
    return [OddsRow(row.block, term, row.outcome, None, None, None, *row.unexposed), row]


def odds_listing(analysis: Inference) -> Listing:
    rows = [each for row in analysis.odds for each in _with_reference(analysis, row)]
    odds = has_odds(analysis)
    scale, place = forest(_for_scale(analysis, [r.adjusted for r in rows if r.adjusted]), odds)
    design, name = analysis.fit.likelihood.design, "OR" if odds else "effect"
    events = design.class_weights[1] if analysis.outcome.event else None

    def sizes(row: OddsRow) -> Cell:
        own = (events, design.total_weight) if row.rows is None else (row.events, row.rows)
        text = "/".join(count(size) for size in own if size is not None)
        is_uncounted = row.rows is None and row.term in analysis.exposures  # on a cluster
        return text if len(row.block.parts) == 1 and not is_uncounted else "", "muted"

    def ratio(row: OddsRow, effect: Effect | None) -> Cell:
        return (
            ratio_text(effect, odds)
            if effect or row.adjusted
            else (row.lacking or "reference", "muted")
        )

    has_events = analysis.outcome.family != "ordinal"
    columns: Columns[OddsRow] = [
        (Col("term", "text"), partial(_odds_label, analysis)),
        (Col("events/rows" if has_events else "rows", spare=1), sizes),
        (Col(f"crude {name}"), lambda r: ratio(r, r.crude)),
        (Col(f"adjusted {name}"), lambda r: ratio(r, r.adjusted)),
    ]
    if analysis.fit.covariance is not None:
        columns += [
            (Col(p_header(analysis), spare=2), lambda r: p_cell(r.adjusted.p) if r.adjusted else "")
        ]
    columns += [(Col(scale, "graphic", 3), lambda r: place(r.adjusted) if r.adjusted else "")]
    notes = ["Crude: the variable alone. Adjusted: with all the others, on the same rows."]
    telling = [r for r in rows if not isinstance(lone_variable(analysis.model, r.block), Spline)]
    notes += [
        inference_note(analysis) + _footnote(analysis, _baselines(analysis)),
        *(read_odds(analysis, r) for r in _clearest(telling, 1)),
    ]
    note = " ".join(notes) if rows else "The model has no variables."
    return tabulated(
        f"{'Odds ratios' if odds else 'Probit effects'} · {fitted_rows(analysis)}",
        columns,
        rows,
        note,
    )


def _clearest(rows: Sequence[OddsRow], most: int) -> list[OddsRow]:
    """The effects with the least p-values, or else the largest ones, in their own order."""
    ranks = sorted(
        (row.adjusted.p or 0, -abs(row.adjusted.value), at)
        for at, row in enumerate(rows)
        if row.adjusted
    )
    return [rows[at] for at in sorted(at for *_, at in ranks[:most])]


def _odds_forest(analysis: Inference) -> Forest | None:
    rows, odds = _clearest(analysis.odds, MOST_IN_FOREST), has_odds(analysis)
    if not rows:
        return None
    series = {
        name: [Interval(e.value, e.low, e.high) if e else None for e in map(attrgetter(name), rows)]
        for name in ("adjusted", "crude")
    }
    note = "Lines are 95% intervals, where there are any. An arrow marks one beyond the axis."
    if len(rows) < (estimated := sum(bool(row.adjusted) for row in analysis.odds)):
        note += f" These are the {len(rows)} clearest of {estimated:,} effects."
    label = "odds ratio (log scale)" if odds else "effect on the probit"
    names = [_odds_label(analysis, row) for row in rows]
    return Forest("Forest plot", label, names, series, odds, note)


def estimates_of(listing: Listing) -> dict[tuple[str | None, str], float]:
    """For a listing of coefficients or of odds ratios."""
    return {
        (item.outcome, item.term): item.estimate
        if isinstance(item, Coefficient)
        else item.adjusted.value
        for item in listing.items
        if item.block and (isinstance(item, Coefficient) or item.adjusted)
    }


def with_movement(listing: Listing, before: Listing, odds: bool) -> Listing:
    """Adds how far each row has moved since `before`."""
    now, earlier = estimates_of(listing), estimates_of(before)

    def moved(key: tuple[str | None, str]) -> Cell:
        if key not in now or key not in earlier:
            return "new" if key in now else ""
        if not odds:
            return f"{now[key] - earlier[key]:+z.3f}"
        change = math.expm1(min(now[key] - earlier[key], 9))
        return f"{change:+z.0%}", "warn" if abs(change) >= 0.1 else "muted"

    pairs = zip(listing.rows, listing.items, strict=True)
    rows = [[*row[:-1], moved((item.outcome, item.term)), row[-1]] for row, item in pairs]
    *first, last = listing.columns
    return replace(listing, columns=[*first, Col("moved"), last], rows=rows)


def _records(analysis: Inference) -> list[Json]:
    return coefficient_records(analysis.coefficient_rows)


SECTIONS = [
    Section("coefficients", MODEL, _records, coefficient_listing, view="Coefficients"),
    Section("odds", EFFECTS, _odds_data, odds_listing, _odds_forest, "Odds", reported="always"),
]
