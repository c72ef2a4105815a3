"""The crude and adjusted odds ratios, and their forest plot."""

from dataclasses import asdict
from functools import partial
from operator import attrgetter

from logit_engine.explain.odds import Effect, OddsRow, lone_variable
from logit_engine.inference import Inference
from logit_engine.prepare.variables import Spline
from logit_engine.results.model.coefficients import baseline_note, baselines_of, for_scale
from logit_engine.results.model.overview import fitted_rows, has_odds, inference_note, p_header
from logit_engine.results.model.ratios import (
    ABOUT_LINES,
    MOST_IN_FOREST,
    clearest,
    effects_axis,
    effects_title,
    forest,
    interval_of,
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
    baselines = baselines_of(analysis.model, analysis.titles)
    notes += [
        inference_note(analysis) + baseline_note(baselines, analysis.titles),
        *(read_odds(analysis, r) for r in clearest(telling, attrgetter("adjusted"), 1)),
    ]
    note = " ".join(notes) if rows else "The model has no variables."
    return tabulated(f"{effects_title(analysis)} · {fitted_rows(analysis)}", columns, rows, note)


def _odds_forest(analysis: Inference) -> Forest | None:
    if not (rows := clearest(analysis.odds, attrgetter("adjusted"), MOST_IN_FOREST)):
        return None
    series = {
        name: [interval_of(getattr(row, name)) for row in rows] for name in ("adjusted", "crude")
    }
    note = f"{ABOUT_LINES} An arrow marks one beyond the axis."
    if len(rows) < (estimated := sum(bool(row.adjusted) for row in analysis.odds)):
        note += f" These are the {len(rows)} clearest of {estimated:,} effects."
    names = [_odds_label(analysis, row) for row in rows]
    return Forest("Forest plot", effects_axis(analysis), names, series, has_odds(analysis), note)


SECTIONS = [
    Section("odds", EFFECTS, _odds_data, odds_listing, _odds_forest, "Odds", reported="always"),
]
