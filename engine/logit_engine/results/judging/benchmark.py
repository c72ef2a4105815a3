"""The model beside gradient boosting, and what would close the gap."""

from logit_engine.inference import Inference
from logit_engine.results.judging.curves import roc_frame, roc_series
from logit_engine.results.judging.evaluation import judged_rows
from logit_engine.results.numbers import count, fixed, p_clause
from logit_engine.results.parts import BARS, Bar, Cell, Chart, Col, Listing, level
from logit_engine.results.section import EVALUATION, Json, Section
from logit_engine.stages.benchmark.contest import Benchmark


def benchmark_listing(analysis: Inference) -> Listing:
    found = analysis.benchmark

    def row(name: str, auc: float | None, tone: str) -> list[Cell]:
        return [name, fixed(auc), Bar(max(2 * (auc or 0) - 1, 0), tone, True), ""]

    rows = [row("This model", found.own.auc, "accent")]
    if found.additions:
        rows.append(row("With what was found", found.mended_auc, "second"))
        rows += [
            [level(each.told(analysis.column_titles)), "", "", f"−{count(each.gain)}"]
            for each in found.additions
        ]
    rows.append(row("Gradient boosting", found.boosted.auc, "muted"))
    columns = [Col("", "text"), Col("AUC"), BARS, Col("Training BIC")]
    width = len(columns) - (not found.additions)
    title = f"Benchmark · {judged_rows(found.own)}"
    return Listing(title, columns[:width], [own[:width] for own in rows], _verdict(found))


def benchmark_chart(analysis: Inference) -> Chart:
    found = analysis.benchmark
    series = [roc_series(found.own.roc, "model"), roc_series(found.boosted.roc, "boosting")]
    note = "The higher curve catches more events for as many false alarms."
    if found.own.class_count > 2:
        note += f" These are of {analysis.class_titles[-1]} against the rest."
    return roc_frame("ROC of model and boosting", series, note)


def _verdict(found: Benchmark) -> str:
    test = f" ({p_clause(found.p)})" if found.p is not None else ""
    if found.gap <= 0:
        return "Gradient boosting does no better, so a simple model loses nothing here."
    gain = f"Gradient boosting adds {fixed(found.gap)} to the AUC{test}"
    if not found.is_clear:
        return f"{gain}, which is no clear gain: little is lost by a simple model."
    return f"{gain}. {found.remedy}"


def _data(analysis: Inference) -> Json:
    found = analysis.benchmark
    return {
        "auc": found.boosted.auc,
        "model_auc": found.own.auc,
        "p": found.p,
        "is_clear": found.is_clear,
        "additions": [
            {"kind": each.kind, "columns": each.columns, "bic_gain": each.gain}
            for each in found.additions
        ],
        "auc_with_additions": found.mended_auc,
        "options": found.fix.edit if found.fix else None,
    }


SECTIONS = [
    Section("benchmark", EVALUATION, _data, benchmark_listing, benchmark_chart, view="Benchmark")
]
