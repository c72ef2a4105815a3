"""The list of runs, and two of them side by side."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from logit_engine.analysis import Analysis
from logit_engine.comparison import compare
from logit_engine.results.judging.curves import roc_frame, roc_series
from logit_engine.results.judging.evaluation import judged_rows
from logit_engine.results.model.overview import short_method
from logit_engine.results.model.side_by_side import side_by_side_listing
from logit_engine.results.numbers import fixed, p_clause
from logit_engine.results.parts import Cell, Chart, Col, Listing
from logit_engine.rows.kept import file_rows
from logit_engine.spec.options import OPTIONS, Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import step
from logit_engine.support.records import record

Stamp = tuple[int, ...]  # it changes when the data on disk does


@record
class Run:
    spec: Spec
    method: str
    rows: int
    terms: int
    aic: float
    auc: float | None
    part: str  # the rows that the AUC is of
    # Equal only where the outcome and the rows are the same, so that figures may be compared.
    trained_on: int
    judged_on: int
    stamp: Stamp = ()


def run_of(analysis: Analysis) -> Run:
    fit, (part, auc), outcome = analysis.fit, analysis.ranking, analysis.outcome
    task = zlib.crc32(repr((outcome.name, sorted(outcome.classes), analysis.plan.weights)).encode())
    if analysis.plan.study.has_units or outcome.trials:
        task = zlib.crc32(repr(replace(analysis.plan.study, offset=None)).encode(), task)
    if analysis.is_matched:
        task = zlib.crc32(repr(analysis.plan.study.group).encode(), task)
    # Each filter numbers its rows anew, and a derived outcome may change under its name.
    if outcome.name in dict(analysis.spec.derive):
        task = zlib.crc32(outcome.classes_of(analysis.rows.train).tobytes(), task)
    judged = analysis.judged.test_rows if part == "test" else analysis.rows.train
    parts = analysis.rows.train.positions, judged.positions
    trained_on, judged_on = (
        zlib.crc32(file_rows(analysis.table, p).tobytes(), task) for p in parts
    )
    terms = len(fit.likelihood.design.terms) - 1
    return Run(
        analysis.spec,
        fit.method,
        analysis.row_counts.fitted,
        terms,
        analysis.goodness.aic,
        auc,
        part,
        trained_on,
        judged_on,
    )


def difference(before: Spec, after: Spec) -> str:
    words = []
    for name, value in after.changes(before).items():
        option, old = OPTIONS[name], getattr(before, name)
        label = name.replace("_", " ")
        if option.syntax.grows:
            added, gone = (
                tuple(x for x in a if x not in b) for a, b in ((value, old), (old, value))
            )
            if name == "drop" and after.use:  # what it does not name is still out
                gone = tuple(each for each in gone if each in after.use)
                if not (added or gone):
                    continue
            if added or not gone:
                words.append(f"{label} {' '.join(option.syntax.write(added or value))}")
            if gone:
                undone = "restore" if name == "drop" else f"no {label}"
                words.append(f"{undone} {' '.join(option.syntax.write(gone))}")
        elif isinstance(value, bool):
            words.append(f"{label} {'on' if value else 'off'}")
        else:
            words.append(
                f"{label} {'default' if value is None else ' '.join(option.syntax.write(value))}"
            )
    return "; ".join(words)


def runs_listing(
    runs: Sequence[Run], current: int | None, marked: Sequence[int], stamp: Stamp
) -> Listing:
    """A letter after a figure tells which rows it is of."""
    letters: dict[tuple[Stamp, int], str] = {}

    def tagged(text: str, run: Run, kind: str) -> Cell:
        def rows_of(run: Run) -> tuple[Stamp, int]:
            return run.stamp, getattr(run, kind)

        if len(set(map(rows_of, runs))) == 1:
            return text
        fresh = chr(ord("a") + len(letters) % 26) + "'" * (len(letters) // 26)
        alike = current is None or rows_of(run) == rows_of(runs[current])
        return f"{text} {letters.setdefault(rows_of(run), fresh)}", "" if alike else "muted"

    rows: list[list[Cell]] = []
    for at, run in enumerate(runs):
        before = runs[at - 1].spec if at else Spec()
        change = difference(before.model_choices, run.spec.model_choices) or "as opened"
        change = change if run.stamp == stamp else f"(older file) {change}"
        auc = fixed(run.auc) + (" train" if run.part == "train" else "")
        rows.append(
            [
                (f"M{marked.index(at) + 1}" if at in marked else "  ", "accent"),
                (str(at + 1), "muted"),
                (change + (" (now)" if at == current else ""), "strong" if at == current else ""),
                short_method(run.method),
                f"{run.rows:,}",
                str(run.terms),
                tagged(fixed(run.aic, 1), run, "trained_on"),
                tagged(auc, run, "judged_on"),
            ]
        )
    columns = [
        Col("", "label"),
        Col(""),
        Col("what changed", "text"),
        Col("fit", "label", 1),
        Col("rows"),
        Col("terms"),
        Col("AIC"),
        Col("test AUC"),
    ]
    note = "Only figures with the same letter are of the same rows." if letters else ""
    return Listing("Runs", columns, rows, note, range(len(runs)))


def side_by_side(analysis: Analysis, specs: Sequence[Spec]) -> Listing:
    """With the present titles and units, and the present kind of interval where a run allows it."""
    spec, units, runs = analysis.spec, analysis.units, []
    for own in specs:
        run = analysis.revise(own, title=(), unit=())
        run = run.revise(unit={n: unit for n, unit in units.items() if n in run.schema.columns})
        with suppress(Refusal):
            (alike := run.revise(ci=spec.ci, se=spec.se)).check()
            run = alike
        runs.append(run)
    return side_by_side_listing(runs, analysis.column_titles)


@record
class Versus:
    chart: Chart
    figures: Listing
    findings: list[str]


def versus(analysis: Analysis, specs: tuple[Spec, Spec], numbers: tuple[int, int]) -> Versus:
    runs = [analysis.revise(spec) for spec in specs]
    # As one step, so that neither run's training passes for that of the present choices.
    with step("Comparing", 0):
        found, names = compare(*runs), [f"run {number}" for number in numbers]
    scores = found.scores
    rows: list[list[Cell]] = [
        [
            ("AUC" if scores[0].class_count == 2 else "Mean AUC", "muted"),
            *(fixed(each.auc) for each in scores),
        ],
        [("Log loss", "muted"), *(fixed(each.log_loss) for each in scores)],
        [("Brier", "muted"), *(fixed(each.brier) for each in scores)],
        [("Terms", "muted"), *(str(len(run.fitted.terms) - 1) for run in runs)],
        [("Trained on", "muted"), *(f"{run.row_counts.fitted:,}" for run in runs)],
    ]
    if found.same_training_rows:
        rows.append([("AIC", "muted"), *(fixed(run.goodness.aic, 1) for run in runs)])
    findings = [f"Run {numbers[1]} differs by: {difference(*(s.model_choices for s in specs))}."]
    if not found.all_shared:
        findings.append(f"Both are judged on {judged_rows(scores[0])}, which they share.")
    if found.delong_z is not None and found.delong_p is not None:
        sure = "and" if found.delong_p < 0.05 else "but that may be chance:"
        verdict = (
            f"Run {numbers[found.delong_z > 0]} has the higher AUC, {sure} DeLong's test gives"
        )
        findings.append(f"{verdict} {p_clause(found.delong_p)}.")
    elif (
        scores[0].class_count == 2 and scores[0].auc is not None and scores[0].auc == scores[1].auc
    ):
        findings.append("The AUCs are the same.")
    if isinstance(test := found.ratio_test, str):
        findings.append(
            f"No {'Wald' if runs[0].tests_by_wald else 'likelihood-ratio'} test: {test}."
        )
    else:
        steps = max((run.optimistic_after for run in runs), key=len)
        caveat = f", optimistic after {steps}" if steps else ""
        findings.append(
            f"The models are nested: {'Wald ' * runs[0].tests_by_wald}"
            f"χ² {fixed(test.chi2, 2)} on {test.df} df, "
            f"{p_clause(test.p)}{caveat}."
        )
    event = analysis.column_titles.level(runs[0].outcome.name, runs[0].outcome.classes[-1])
    title = f"ROC of {event} on {judged_rows(scores[0])}"
    chart = roc_frame(
        title, [roc_series(each.roc, name) for each, name in zip(scores, names, strict=True)]
    )
    return Versus(chart, Listing("", [Col("", "label"), *map(Col, names)], rows), findings)
