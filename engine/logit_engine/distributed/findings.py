"""A cluster run's notices. Each is true of all rows, or says that it comes from a sample."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from logit_engine.distributed.binned import BinnedScores
from logit_engine.distributed.job import Job, Picked, PlacedPart, pick
from logit_engine.distributed.unsupported import check_supported
from logit_engine.findings import data, fit
from logit_engine.findings.collect import Evidence, notices_from
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.variables import Category
from logit_engine.rows.split import Rows
from logit_engine.support.notices import Notice
from logit_engine.support.progress import report
from logit_engine.table.columns import Table
from logit_engine.table.parts.stacking import placed

if TYPE_CHECKING:
    from logit_engine.distributed.analysis import ClusterAnalysis


def cluster_notices(run: "ClusterAnalysis") -> list[Notice]:
    report("Checking")
    outline, size = run.outline, run.table.row_count
    about_cells = [notice for name in run.passes.job.types for notice in outline.notices(name)]
    evidence = Evidence(
        list(fit.separation(_on_extremes(run) if run.fit.separated else run)),
        _unseen_levels(run),
        [*about_cells, *placed(run.summary.notices)],
        f"In a sample of {size:,} rows, " if size < run.summary.row_count else "",
        check_supported,
    )
    return [*notices_from(run, evidence), *_differences(run)]


def _on_extremes(run: "ClusterAnalysis") -> Pipeline:
    """Where a number splits the classes, their extreme rows tell the boundary exactly."""
    pieces = list(run.passes.over_tables("tracing the separation", _extremes))
    table = run.passes.job.gathered(run.table.name, pieces)
    rows = Rows(np.arange(table.row_count), np.arange(0), None)
    view = run.revise()
    vars(view).update(table=table, rows=rows, inputs=run.plain_recipe.read(table))
    return view


def _extremes(job: Job, placed: PlacedPart, table: Table, rows: Rows) -> Picked:
    classes, found = table.columns[job.plan.target].levels.codes[rows.train], set[int]()
    for members in (rows.train[classes == code] for code in np.unique(classes)):
        for name in job.numeric:
            values = table.columns[name].numbers[members]
            lowest = np.nan_to_num(values, nan=np.inf).argmin()
            highest = np.nan_to_num(values, nan=-np.inf).argmax()
            found.update(members[[lowest, highest, np.isnan(values).argmax()]].tolist())
    return pick(table, np.array(sorted(found), np.intp))


def _unseen_levels(run: "ClusterAnalysis") -> Counter[tuple[str, str]]:
    if not run.row_counts.unscored:
        return Counter()
    count = partial(_unseen, data.categories_of(run))
    return sum(run.passes.over_tables("naming unseen levels", count), Counter())


def _unseen(
    categories: list[Category], job: Job, placed: PlacedPart, table: Table, rows: Rows
) -> Counter[tuple[str, str]]:
    return data.count_unseen(categories, table, rows.test)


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
