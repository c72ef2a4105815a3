"""The crude and adjusted odds ratios, and their forest plot."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from operator import attrgetter

from logit_engine.explain.odds import Effect, OddsRow, lone_variable
from logit_engine.inference import Inference
from logit_engine.prepare.variables import Spline
from logit_engine.results.model.coefficients import baseline_note, baselines_of, for_scale
from logit_engine.results.model.overview import fitted_rows, has_odds, inference_note, p_header
from logit_engine.results.model.ratios import (
    MOST_IN_FOREST,
    forest,
    p_cell,
    qualified,
    ratio_fields,
    ratio_text,
)
from logit_engine.results.model.sentences import odds_title, read_odds
from logit_engine.results.numbers import (
    count,
)
from logit_engine.results.parts import (
    Cell,
    Col,
    Columns,
    Forest,
    Interval,
    Listing,
    tabulated,
)
from logit_engine.results.section import EFFECTS, Json, Section
from logit_engine.table.titles import level_key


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
    scale, place = forest(for_scale(analysis, [r.adjusted for r in rows if r.adjusted]), odds)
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
        inference_note(analysis) + baseline_note(analysis, baselines_of(analysis)),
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


SECTIONS = [
    Section("odds", EFFECTS, _odds_data, odds_listing, _odds_forest, "Odds", reported="always"),
]
