"""Standardised risks, with their differences and ratios."""

import math
from dataclasses import replace
from itertools import groupby

from logit_engine.explain.contrast import Estimate
from logit_engine.explain.effects import Risk
from logit_engine.explain.settings import Setting
from logit_engine.inference import Inference
from logit_engine.results.model.comparisons import (
    NO_ROWS,
    UNKNOWN,
    comparison_record,
    comparison_text,
    setting_text,
    value_text,
    wald_note,
)
from logit_engine.results.model.overview import fitted_rows, p_header
from logit_engine.results.model.ratios import (
    ABOUT_LINES,
    MOST_IN_FOREST,
    clearest,
    forest,
    interval_of,
    p_cell,
    qualified,
    ratio_text,
)
from logit_engine.results.numbers import brief, exp, fixed
from logit_engine.results.parts import Cell, Col, Columns, Forest, Listing, tabulated
from logit_engine.results.section import EFFECTS, Json, Section
from logit_engine.support.records import record

_CAUSES = "They tell of causes only if no confounder is left out."


@record
class RiskRow:
    found: Risk
    is_reference: bool

    @property
    def variable(self) -> str:
        return self.found.variable

    @property
    def setting(self) -> Setting:
        comparison = self.found.comparison
        return comparison.reference if self.is_reference else comparison.setting

    @property
    def risk(self) -> Estimate | None:
        return self.found.reference_risk if self.is_reference else self.found.risk


def risk_rows(analysis: Inference) -> list[RiskRow]:
    rows, classes = [], analysis.outcome.classes
    for _, own in groupby(analysis.risks, lambda each: each.variable):
        in_order = sorted(own, key=lambda each: classes.index(each.outcome))
        for _, (first, *others) in groupby(in_order, lambda each: each.outcome):
            rows += [RiskRow(first, True), *(RiskRow(each, False) for each in (first, *others))]
    return rows


def _class_of(analysis: Inference, risk: Risk) -> str | None:
    return risk.outcome if len(analysis.outcome.classes) > 2 else None


def _decimals(*risks: Estimate | None) -> int:
    """Of a percentage: one, or more for a rare event."""
    largest = max((each.value for each in risks if each), default=0)
    return min(max(1, -math.floor(math.log10(largest))), 8) if largest > 0 else 1


def _points(low: float | None, high: float | None, decimals: int) -> str:
    if low is None or high is None:
        return ""
    return f"{fixed(100 * low, decimals)} to {fixed(100 * high, decimals)}"


def risks_listing(analysis: Inference) -> Listing:
    rows, has_errors = risk_rows(analysis), analysis.model.covariance is not None
    decimals = _decimals(*(row.risk for row in rows))
    scale, place = forest([each.log_ratio for each in analysis.risks if each.log_ratio], True)

    def label(row: RiskRow) -> Cell:
        text = setting_text(analysis, row.setting)
        return qualified(analysis, text, _class_of(analysis, row.found))

    def risk(row: RiskRow) -> Cell:
        return f"{fixed(100 * row.risk.value, decimals)}%" if row.risk else ""

    def risk_interval(row: RiskRow) -> Cell:
        return _points(row.risk.low, row.risk.high, decimals) if row.risk else "", "muted"

    def difference(row: RiskRow) -> Cell:
        if row.is_reference:
            return "reference", "muted"
        if (own := row.found.difference) is None:
            return UNKNOWN
        interval = _points(own.low, own.high, decimals)
        return f"{100 * own.value:+z.{decimals}f}" + f" ({interval})" * bool(interval)

    def ratio_of(row: RiskRow) -> Estimate | None:
        return None if row.is_reference else row.found.log_ratio

    def p(row: RiskRow) -> Cell:
        return p_cell(own.p) if (own := row.found.difference) and not row.is_reference else ""

    ci = " (95% CI)" * has_errors
    columns: Columns[RiskRow] = [(Col("if all had", "text"), label), (Col("risk"), risk)]
    columns += [(Col("95% CI", spare=3), risk_interval)] * has_errors
    columns += [
        (Col("difference", whole=f"difference in points{ci}"), difference),
        (
            Col("ratio", whole=f"risk ratio{ci}"),
            lambda r: ratio_text(e, True) if (e := ratio_of(r)) else "",
        ),
    ]
    columns += [(Col(p_header(analysis), spare=1), p)] * has_errors
    columns += [
        (
            Col(replace(scale, ratio="risk ratio"), "graphic", 2),
            lambda r: place(e) if (e := ratio_of(r)) else "",
        )
    ]
    note = (
        "The mean predicted risk if every row had this value, and kept its others. Differences "
        f"are in percentage points{', and p is theirs' * has_errors}. "
    )
    note += _numbers_note(analysis) + f"{wald_note(analysis)} {_CAUSES}"
    title = f"Standardised risks · {fitted_rows(analysis)}"
    return tabulated(title, columns, rows, note if rows else "The model has no variables.")


def _numbers_note(analysis: Inference) -> str:
    has_quartiles = any(each.comparison.setting.note for each in analysis.risks)
    return "A number is at its quartiles, unless values were chosen. " * has_quartiles


def read_risk(analysis: Inference, row: RiskRow) -> str:
    found, setting, titles = row.found, row.setting, analysis.titles
    if (risk := row.risk) is None:
        return NO_ROWS
    decimals, outcome = _decimals(found.risk, found.reference_risk), analysis.outcome
    event = titles.variable(outcome.name)
    event += "" if outcome.trials else f" = {titles.level(outcome.name, found.outcome)}"
    lead = f"If all had {setting_text(analysis, setting, with_note=True)}"
    if setting.is_shift:
        more = f"If all had {brief(setting.value)} more in {titles.variable(setting.variable)}"
        lead = more if setting.value else "With the rows as they are"
    text = f"{lead}, the risk of {event} would be {fixed(100 * risk.value, decimals)}%"
    if row.is_reference or not (found.difference and found.log_ratio):
        interval = _points(risk.low, risk.high, decimals)
        return text + f" (95%: {interval})" * bool(interval) + "."
    change, reference = found.difference.value, found.comparison.reference
    other = "now" if reference.is_shift else f"with {value_text(analysis, reference)}"
    return (
        f"{text}: {fixed(100 * abs(change), decimals)} points {'more' if change >= 0 else 'less'} "
        f"than {other}, or {fixed(exp(found.log_ratio.value), 2)} times as much."
    )


def risks_forest(analysis: Inference) -> Forest | None:
    known = [each for each in analysis.risks if each.log_ratio]
    if not (shown := clearest(known, lambda each: each.log_ratio, MOST_IN_FOREST)):
        return None
    labels = [
        qualified(analysis, comparison_text(analysis, each.comparison), _class_of(analysis, each))
        for each in shown
    ]
    series = {"": [interval_of(each.log_ratio) for each in shown]}
    note = ABOUT_LINES
    note += f" These are the {len(shown)} clearest of {len(known):,}." * (len(known) > len(shown))
    return Forest("Risk ratios", "risk ratio (log scale)", labels, series, True, note)


def _record(found: Risk) -> Json:
    record = comparison_record(found.comparison) | {"outcome": found.outcome}
    for name in ("risk", "reference_risk", "difference"):
        own: Estimate | None = getattr(found, name)
        ends = None if own is None or own.low is None else [own.low, own.high]
        record |= {name: own and own.value, f"{name}_se": own and own.se, f"{name}_ci": ends}
    ratio = found.log_ratio
    return record | {
        "difference_p": found.difference and found.difference.p,
        "ratio": ratio and exp(ratio.value),
        "log_ratio_se": ratio and ratio.se,
        "ratio_ci": None
        if ratio is None or ratio.low is None
        else [exp(ratio.low), exp(ratio.high)],
        "ratio_p": ratio and ratio.p,
    }


def _data(analysis: Inference) -> Json:
    return {"risks": list(map(_record, analysis.risks))}


def _is_shown(analysis: Inference) -> bool:
    """Also where values were chosen for a number that no other table sets."""
    spare = (name for _, name in analysis.spare_values)
    return "risks" in analysis.spec.show or any(map(analysis.has_risks_of, spare))


SECTIONS = [Section("", EFFECTS, _data, risks_listing, risks_forest, "Risks", _is_shown)]
