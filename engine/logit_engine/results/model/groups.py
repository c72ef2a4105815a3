"""The groups of a random intercept, and matched sets."""

from collections import Counter

import numpy as np

from logit_engine.explain.odds import Effect
from logit_engine.fit.grouped.batches import Groups
from logit_engine.fit.grouped.matched import MatchedSets
from logit_engine.fit.grouped.spread import GroupEffects, GroupSpread
from logit_engine.inference import Inference
from logit_engine.results.model.overview import has_odds
from logit_engine.results.model.ratios import forest, ratio_text
from logit_engine.results.numbers import count, figure, fixed, p_value, percent, span
from logit_engine.results.parts import (
    BARS,
    Bar,
    Cell,
    Chart,
    Col,
    Columns,
    Listing,
    Series,
    Stroke,
    tabulated,
)
from logit_engine.results.section import MODEL, Json, Section
from logit_engine.support.distributions import Z_95

_MOST_LISTED = 1000
_MOST_BARS = 60  # in the chart; more groups get a band


def _is_random(analysis: Inference) -> bool:
    return analysis.spec.grouping == "random"


def _spread_data(analysis: Inference) -> Json:
    spread = analysis.spread
    return {
        "sd": spread.sd,
        "sd_ci": spread.interval,
        "icc": spread.correlation(spread.sd),
        "icc_ci": list(map(spread.correlation, spread.interval)),
        "median_odds_ratio": spread.median_odds_ratio(spread.sd) if has_odds(analysis) else None,
        "chi2": spread.chi2,
        "p": spread.p,
    }


def _spread_facts(analysis: Inference) -> Listing:
    spread, group = analysis.spread, analysis.plan.study.group
    scales = {"SD": float, "Intraclass correlation": spread.correlation}
    if has_odds(analysis):
        scales["Median odds ratio"] = spread.median_odds_ratio
    low, high = spread.interval
    rows: list[list[Cell]] = [
        [(name, "muted"), figure(scale(spread.sd)), span(scale(low), scale(high)), ""]
        for name, scale in scales.items()
    ]
    rows[0][-1] = p_value(spread.p)
    columns = [Col("", "label"), Col("estimate"), Col("95% interval"), Col("p")]
    note = (
        f"Of what the variables leave unexplained, {percent(spread.correlation(spread.sd))} lies "
        f"between the groups. Intervals are by profile likelihood. {_reading(analysis, spread)}"
    )
    return Listing(f"Spread of {group}", columns, rows, note.strip())


def _reading(analysis: Inference, spread: GroupSpread) -> str:
    if not spread.sd:
        return "The groups differ no more than chance would make them."
    ratio = figure(spread.median_odds_ratio(spread.sd), 2)
    text = f"Like rows of two groups typically differ {ratio}-fold in their odds."
    return text if has_odds(analysis) else ""


def _ranked(found: GroupEffects) -> list[int]:
    """The highest first."""
    return list(np.argsort(-found.effects, kind="stable").tolist())


def _effect(found: GroupEffects, at: int) -> Effect:
    value, margin = float(found.effects[at]), Z_95 * float(found.errors[at])
    return Effect(value, value - margin, value + margin, None)


def _effects_data(analysis: Inference) -> list[Json]:
    found = analysis.spread.effects
    arrays = found.labels, *found.class_weights, found.effects, found.errors
    return [
        {
            "group": analysis.group_name(label),
            "rows": others + events,
            "events": events,
            "effect": effect,
            "se": error,
        }
        for label, others, events, effect, error in zip(*(a.tolist() for a in arrays), strict=True)
    ]


def _effects_listing(analysis: Inference) -> Listing:
    spread, odds = analysis.spread, has_odds(analysis)
    found, title = spread.effects, "Groups against the typical one"
    if len(ranked := _ranked(found)) > _MOST_LISTED:
        title += f" · the {_MOST_LISTED:,} furthest of {len(ranked):,}"
        ranked = ranked[: _MOST_LISTED // 2] + ranked[-_MOST_LISTED // 2 :]
    effects = {at: _effect(found, at) for at in ranked}
    scale, place = forest(list(effects.values()), odds)

    def sizes(at: int) -> Cell:
        others, events = found.class_weights[:, at]
        return f"{count(events)}/{count(others + events)}", "muted"

    columns: Columns[int] = [
        (
            Col(analysis.plan.study.group or "", "text"),
            lambda at: analysis.group_name(found.labels[at]),
        ),
        (Col("events/rows", spare=1), sizes),
        (Col("OR" if odds else "effect"), lambda at: ratio_text(effects[at], odds)),
        (Col(scale, "graphic", 2), lambda at: place(effects[at])),
    ]
    note = (
        f"SD {figure(spread.sd, 2)} (95%: {span(*spread.interval, 2)}), intraclass correlation "
        f"{fixed(spread.correlation(spread.sd), 2)}. {_reading(analysis, spread)}"
    )
    return tabulated(title, columns, ranked, note.strip())


def _effects_chart(analysis: Inference) -> Chart | None:
    """It names no group, since those may be people."""
    if not (_is_random(analysis) and analysis.spread.sd):
        return None
    found = analysis.spread.effects
    order = _ranked(found)[::-1]
    effects, margins = found.effects[order], Z_95 * found.errors[order]
    ranks = np.arange(1.0, len(order) + 1)
    series = [Series((1, len(order)), (0, 0), kind="guide")]
    if len(order) <= _MOST_BARS:
        bars = zip(ranks, effects - margins, effects + margins, strict=True)
        series += [Series((x, x), (low, high), tone="faint") for x, low, high in bars]
    else:
        runs = [np.array_split(each, _MOST_BARS) for each in (ranks, effects, margins)]
        x, middle, reach = np.array([[run.mean() for run in each] for each in runs])
        series += [Series(x, middle + side * reach, tone="faint") for side in (-1, 1)]
    shown = np.unique(np.linspace(0, len(order) - 1, 400).astype(int))
    kind: Stroke = "points" if len(order) <= _MOST_BARS else "line"
    series.append(Series(ranks[shown], effects[shown], kind=kind, tone="accent"))
    heights = float((effects - margins).min()), float((effects + margins).max())
    note = (
        f"Each group's intercept with its 95% interval. {int((np.abs(effects) > margins).sum()):,} "
        f"of {len(order):,} are clear of zero. Groups with few rows are drawn towards it."
    )
    label = "log odds" if has_odds(analysis) else "probit"
    x_label = f"{analysis.plan.study.group}, from the lowest to the highest"
    return Chart("Groups' effects", x_label, label, series, None, heights, x_whole=True, note=note)


def _sets(analysis: Inference) -> Groups:
    likelihood = analysis.likelihood
    assert isinstance(likelihood, MatchedSets)
    return likelihood.groups


def _make_ups(analysis: Inference) -> list[tuple[tuple[float, float], int]]:
    """Each count of cases and controls, with its number of sets, the commonest first."""
    controls, cases = _sets(analysis).class_weights.tolist()
    return Counter(zip(cases, controls, strict=True)).most_common()


def _sets_data(analysis: Inference) -> Json:
    groups = _sets(analysis)
    no_control, no_case = (groups.labels[own == 0].tolist() for own in groups.class_weights)
    return {
        "count": len(groups),
        "informative": int(np.count_nonzero(groups.rarer)),
        "no_case": list(map(analysis.group_name, no_case)),
        "no_control": list(map(analysis.group_name, no_control)),
    }


def _sets_listing(analysis: Inference) -> Listing:
    make_ups = _make_ups(analysis)
    columns: Columns[tuple[tuple[float, float], int]] = [
        (Col("cases"), lambda each: count(each[0][0])),
        (Col("controls"), lambda each: count(each[0][1])),
        (Col("sets"), lambda each: count(each[1])),
        (Col("", "text"), lambda each: ("" if min(each[0]) else "no information", "muted")),
        (BARS, lambda each: Bar(each[1] / make_ups[0][1])),
    ]
    note = "Cases are compared only with the controls of their own set."
    title = f"Matched sets of {analysis.plan.study.group}"
    return tabulated(title, columns, make_ups[:_MOST_LISTED], note)


def _groups_data(analysis: Inference) -> list[Json]:
    if _is_random(analysis):
        return _effects_data(analysis)
    return [
        {"cases": cases, "controls": controls, "sets": sets}
        for (cases, controls), sets in _make_ups(analysis)
    ]


def _groups_listing(analysis: Inference) -> Listing | None:
    if analysis.is_matched:
        return _sets_listing(analysis)
    return _effects_listing(analysis) if _is_random(analysis) else None


SECTIONS = [
    Section("spread", MODEL, _spread_data, _spread_facts, when=_is_random),
    Section("", MODEL, chart=_effects_chart, when=lambda a: "groups" not in a.spec.show),
    Section("sets", MODEL, _sets_data, when=lambda a: a.is_matched),
    Section("groups", MODEL, _groups_data, _groups_listing, _effects_chart, "Groups"),
]
