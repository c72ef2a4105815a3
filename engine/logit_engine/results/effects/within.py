"""Odds ratios within the levels of an interaction."""

from logit_engine.explain.within import Stratum, Within
from logit_engine.inference import Inference
from logit_engine.results.model.comparisons import (
    cell_name,
    cell_text,
    comparison_record,
    comparison_text,
    estimate_record,
    ratio_cell,
    ratio_heading,
    read_ratio,
    test_record,
)
from logit_engine.results.model.overview import fitted_rows, has_odds, inference_note, p_header
from logit_engine.results.model.ratios import (
    ABOUT_LINES,
    MOST_IN_FOREST,
    effects_axis,
    effects_title,
    forest,
    interval_of,
    p_cell,
    qualified,
)
from logit_engine.results.numbers import fixed, p_clause
from logit_engine.results.parts import (
    Cell,
    Col,
    Columns,
    Forest,
    Interval,
    Listing,
    heading,
    level,
    tabulated,
)
from logit_engine.results.section import EFFECTS, Json, Section
from logit_engine.support.records import record


@record
class WithinRow:
    group: Within
    stratum: Stratum | None  # None in the group's heading

    @property
    def variable(self) -> str:
        return self.group.variable


def _rows(analysis: Inference) -> list[WithinRow]:
    return [WithinRow(group, each) for group in analysis.within for each in (None, *group.strata)]


def _title(analysis: Inference) -> str:
    return f"{effects_title(analysis)} within the interactions"


def _group_text(analysis: Inference, group: Within) -> str:
    text = comparison_text(analysis, group.comparison)
    return qualified(analysis, text, group.outcome) + " ‡" * bool(group.held)


def _test_kind(analysis: Inference) -> str:
    if analysis.pooled:
        return "pooled Wald"
    return "Wald" if analysis.tests_by_wald else "likelihood-ratio"


def _footnote(analysis: Inference) -> str:
    held = dict.fromkeys(each for group in analysis.within for each in group.held)
    text = f" ‡ Where not shown, its other interactions are at {cell_text(analysis, list(held))}."
    return text * bool(held)


def within_listing(analysis: Inference) -> Listing:
    if not (rows := _rows(analysis)):
        why = "The model has no interaction. Add one with --interact, or in the formula."
        if analysis.spec.extract:
            why = "The model is of components, which have no interactions of their own."
        return Listing(_title(analysis), [], [], why)
    known = [row.stratum.estimate for row in rows if row.stratum and row.stratum.estimate]
    scale, place = forest(known, has_odds(analysis))

    def label(row: WithinRow) -> Cell:
        if row.stratum is None:
            return heading(_group_text(analysis, row.group))
        return level(cell_text(analysis, row.stratum.at))

    def p(row: WithinRow) -> Cell:
        return p_cell(own.p) if (own := row.stratum and row.stratum.estimate) else ""

    def test(row: WithinRow) -> Cell:
        return "" if row.stratum else p_cell(row.group.test.p if row.group.test else None)

    def plotted(row: WithinRow) -> Cell:
        return place(own) if (own := row.stratum and row.stratum.estimate) else ""

    columns: Columns[WithinRow] = [
        (Col("term", "text"), label),
        (
            Col(ratio_heading(analysis)),
            lambda row: ratio_cell(analysis, row.stratum.estimate) if row.stratum else "",
        ),
    ]
    note = "Each variable at the levels, or quartiles, of those that it interacts with. "
    if analysis.model.covariance is not None:
        columns += [
            (Col(p_header(analysis), spare=2), p),
            (Col("interaction p", whole="p for interaction"), test),
        ]
        note += f"The {_test_kind(analysis)} test of the interaction asks whether they differ. "
    columns += [(Col(scale, "graphic", 1), plotted)]
    note += inference_note(analysis) + _footnote(analysis)
    return tabulated(f"{_title(analysis)} · {fitted_rows(analysis)}", columns, rows, note)


def read_within(analysis: Inference, row: WithinRow) -> str:
    group = row.group
    if stratum := row.stratum:
        where = stratum.at + group.held
        return read_ratio(analysis, group.comparison, group.outcome, where, stratum.estimate)
    called = analysis.titles.variable
    if (test := group.test) is None:
        return f"This fit has no test of {called(group.interaction)}."
    partners = " and ".join(called(each.variable) for each in group.strata[0].at)
    verdict = "depends" if test.p < 0.05 else "does not clearly depend"
    return (
        f"The effect of {called(group.variable)} {verdict} on {partners}: {p_clause(test.p)} by "
        f"the {_test_kind(analysis)} test (χ² {fixed(test.chi2, 2)}, {test.df} df)."
    )


def within_forest(analysis: Inference) -> Forest | None:
    labels: list[str] = []
    intervals: list[Interval | None] = []
    for group in analysis.within:
        test = f" (interaction {p_clause(group.test.p)})" if group.test else ""
        labels += [_group_text(analysis, group) + test]
        intervals += [None]
        for each in group.strata:
            labels.append(cell_text(analysis, each.at) + " (not estimable)" * (not each.estimate))
            intervals.append(interval_of(each.estimate))
    if not any(shown := intervals[:MOST_IN_FOREST]):
        return None
    note = ABOUT_LINES + _footnote(analysis)
    note += f" These are the first {len(shown)} rows of the table." * (len(labels) > len(shown))
    odds, axis = has_odds(analysis), effects_axis(analysis)
    headings = {at for at, each in enumerate(_rows(analysis)) if each.stratum is None}
    return Forest(
        _title(analysis), axis, labels[: len(shown)], {"": shown}, odds, note,
        headings=headings,
    )  # fmt: skip


def _data(analysis: Inference) -> Json:
    records = [
        {
            **comparison_record(group.comparison),
            "outcome": group.outcome,
            "at": cell_name(each.at),
            "held": cell_name(group.held),
            **estimate_record(analysis, each.estimate),
            "interaction": group.interaction,
            "interaction_test": test_record(group.test),
        }
        for group in analysis.within
        for each in group.strata
    ]
    return {"within": records}


def _is_shown(analysis: Inference) -> bool:
    return "within" in analysis.spec.show or bool(analysis.within)


SECTIONS = [Section("", EFFECTS, _data, within_listing, within_forest, "Within", _is_shown)]
