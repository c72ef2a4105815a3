"""The coefficient table."""

from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.odds import Effect, baseline_of, effect_of
from logit_engine.fit.model import Model
from logit_engine.inference import Inference
from logit_engine.prepare.recipe import Block
from logit_engine.results.model.overview import fitted_rows, has_odds, inference_note, p_header
from logit_engine.results.model.ratios import forest, p_cell, term_label
from logit_engine.results.numbers import (
    NONE,
    exp,
    figure,
    fixed,
    span,
)
from logit_engine.results.parts import (
    Cell,
    Col,
    Columns,
    Listing,
    tabulated,
)
from logit_engine.results.section import MODEL, Json, Section
from logit_engine.table.titles import Titles

_FMI = " FMI, the fraction of missing information, is the share of the variance that gaps cause."
FIELDS = ("term", "estimate", "se", "z", "p", "ci_low", "ci_high", "odds_ratio")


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
    scale, place = forest(for_scale(analysis, [effect_of(r, 1) for r in rows if r.block]), odds)
    baselines = baselines_of(analysis.model, analysis.titles)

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
        inference_note(analysis) + _FMI * is_pooled + baseline_note(baselines, analysis.titles),
    )


def for_scale(analysis: Inference, effects: list[Effect]) -> list[Effect]:
    """A wide fit's many tiny effects would push all that matter off the axis."""
    return sorted(effects, key=lambda e: -abs(e.value))[:10] if analysis.leading else effects


def baselines_of(model: Model, titles: Titles) -> dict[Block, str]:
    blocks = model.blocks if model.recipe.interactions else ()
    return {block: at for block in blocks if (at := baseline_of(model, block, titles))}


def baseline_note(baselines: dict[Block, str], titles: Titles) -> str:
    told = "; ".join(f"{titles.variable(block.name)} at {at}" for block, at in baselines.items())
    return f" † In an interaction, so only for {told}." if told else ""


def _records(analysis: Inference) -> list[Json]:
    return coefficient_records(analysis.coefficient_rows)


SECTIONS = [Section("coefficients", MODEL, _records, coefficient_listing, view="Coefficients")]
