"""A cluster run's notices. Each is true of all rows, or says that it comes from a sample."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from logit_engine.cluster.binned import BinnedScores
from logit_engine.cluster.job import Job, Picked, PlacedPart, pick
from logit_engine.cluster.stacking import placed
from logit_engine.cluster.unsupported import check_supported
from logit_engine.conflicts import check_choices
from logit_engine.findings import data, fit
from logit_engine.findings.collect import leak_notices, worst_first
from logit_engine.notices import Fix, Notice, Refusal, Severity
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.split import Rows
from logit_engine.prepare.variables import Category
from logit_engine.progress import report
from logit_engine.table.columns import Table
from logit_engine.wording import counted, listed

if TYPE_CHECKING:
    from logit_engine.cluster.analysis import ClusterAnalysis


def cluster_notices(run: "ClusterAnalysis") -> list[Notice]:
    report("Checking")
    outline = run.outline
    causes = list(fit.separation(_on_extremes(run) if run.fit.separated else run))
    separating = {name for names, _ in causes for name in names}
    notices = [
        *_leaks(run),
        *(notice for _, notice in causes),
        *data.rare_classes(run),
        *run.survey.losses.notices(outline.table, run.outcome.category),
        *_unseen_levels(run),
        *fit.aliased_terms(run),
        *data.encodings(_seeing(run, table=outline.table), separating),
        *fit.convergence(run),
        *fit.trust(run),
        *outline.table.notices,
        *(notice for name in run.passes.job.types for notice in outline.notices(name)),
        *placed(run.survey.notices),
        *run.plan.notices,
        *fit.judging(run),
        *_differences(run),
    ]
    can_run = partial(_can_run, run)
    return worst_first([replace(n, fixes=tuple(filter(can_run, n.fixes))) for n in notices])


def _can_run(run: Pipeline, fix: Fix) -> bool:
    spec = run.spec.mended(fix.edit)
    with suppress(Refusal):
        check_supported(spec)
        check_choices(spec, spec.family or run.outcome.family, len(run.outcome.classes))
        return spec != run.spec
    return False


def _seeing(run: Pipeline, **stages: object) -> Pipeline:
    """The run with other rows in the place of its sample."""
    view = run.revise()
    vars(view).update(stages)
    return view


def _on_extremes(run: "ClusterAnalysis") -> Pipeline:
    """Where a number splits the classes, their extreme rows tell the boundary exactly."""
    pieces = list(run.passes.over_tables("tracing the separation", _extremes))
    table = run.passes.job.gathered(run.table.name, pieces)
    rows = Rows(np.arange(table.row_count), np.arange(0), None)
    return _seeing(run, table=table, rows=rows, inputs=run.plain_recipe.read(table))


def _extremes(job: Job, placed: PlacedPart, table: Table, rows: Rows) -> Picked:
    classes, found = table.columns[job.plan.target].levels.codes[rows.train], set[int]()
    for members in (rows.train[classes == code] for code in np.unique(classes)):
        for name in job.numeric:
            values = table.columns[name].numbers[members]
            lowest = np.nan_to_num(values, nan=np.inf).argmin()
            highest = np.nan_to_num(values, nan=-np.inf).argmax()
            found.update(members[[lowest, highest, np.isnan(values).argmax()]].tolist())
    return pick(table, np.array(sorted(found), np.intp))


def _leaks(run: "ClusterAnalysis") -> Iterator[Notice]:
    size = run.table.row_count
    of_numbers = [data.leave_out(name) for name in run.passes.job.numeric]
    for notice in leak_notices(run):
        if size < run.survey.row_count and notice.fixes[0] in of_numbers:
            yield replace(notice, text=f"In a sample of {size:,} rows, {notice.text}")
        else:
            yield notice


def _unseen_levels(run: "ClusterAnalysis") -> Iterator[Notice]:
    if not run.row_counts.unscored:
        return
    variables = (*run.fitted.recipe.variables.values(), run.outcome.category)
    categories = [variable for variable in variables if isinstance(variable, Category)]
    parts = list(run.passes.over_tables("naming unseen levels", partial(_unseen, categories)))
    for category, *counts in zip(categories, *parts, strict=True):
        if not (found := sum(counts, Counter[str]())):
            continue
        names = sorted(filter(None, found))
        fixes = [Fix("fit on all rows", {"test_size": 0})]
        if category is not run.outcome.category:
            none = np.zeros(len(category.levels), bool)
            fixes = [*data.merging(run, category, none, names), data.leave_out(category.name)]
        levels = listed([*names, *["a missing value"] * ("" in found)], last="or")
        text = (
            f"{counted(found.total(), 'test row')} cannot be scored: {category.name} is {levels} "
            "there, which no training row has."
        )
        yield Notice(text, Severity.CAUTION, tuple(fixes))


def _unseen(
    categories: list[Category], job: Job, placed: PlacedPart, table: Table, rows: Rows
) -> list[Counter[str]]:
    found = []
    for category in categories:
        column = table.columns[category.name]
        unknown = rows.test[category.unusable(category.read(column)[rows.test])]
        found.append(Counter(column.text(unknown)))
    return found


def _differences(run: "ClusterAnalysis") -> Iterator[Notice]:
    if run.spec.test_share and run.passes.job.split is None:
        yield Notice(
            "The test rows are drawn within each part, so they are not those of a fit in memory."
        )
    if isinstance(run.scores, BinnedScores):
        doubt = max(
            (
                float(roc.events @ roc.others / (2 * roc.hits[0] * roc.false_alarms[0]))
                for roc in run.scores.rocs
                if roc.has_both_classes
            ),
            default=0,
        )
        bound = max(np.ceil(doubt * 1e4), 1) / 1e4
        yield Notice(
            f"Curves come from binned probabilities, which moves the AUC by {bound:.4f} at most. "
            "The confusion matrix, the log loss and the Brier score are exact."
        )
