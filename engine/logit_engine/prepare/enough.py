"""Refusals for training rows that are too few, or too many for this machine."""

from collections.abc import Callable

import numpy as np

from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.recipe import Recipe
from logit_engine.rows.summary import RowSummary
from logit_engine.rows.usable import LostRows
from logit_engine.spec.fixes import leave_out
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.wording import counted
from logit_engine.table.batches import MANY
from logit_engine.table.limits import check_room


def check_classes(
    target: str, summary: RowSummary, spec: Spec, lost_rows: Callable[[], LostRows]
) -> None:
    """The lost rows are counted only to explain a refusal."""
    present = [summary.classes[at] for at in np.flatnonzero(summary.class_weights)]
    if len(present) > 1:
        return
    left = f"Only the class {present[0]} of {target} is" if present else "No rows are"
    if (lost := lost_rows().trained).lost:
        raise _regaining(f"{left} left for training.", lost)
    if spec.chooses_test_rows:
        option = "test" if spec.test else "test_where"
        raise Refusal(
            f"{left} left for training. Choose other test rows.",
            Fix.choose(option, "choose the test rows"),
            Fix.without(option),
        )
    raise Refusal(
        f"{left} left for training. Add rows, or try --stratify or --test-size 0.",
        Fix("split each class alike", {"stratify": True}),
        Fix("fit on all rows", {"test_size": 0}),
    )


def _regaining(cause: str, lost: LostRows) -> Refusal:
    worst = lost.costs.most_common(1)[0][0]
    return Refusal(
        f"{cause} {lost.told()} Use --missing impute, or --drop such columns.",
        Fix("impute", {"missing": "impute"}),
        leave_out([worst]),
    )


def check_rows(
    recipe: Recipe, summary: RowSummary, spec: Spec, lost_rows: Callable[[], LostRows]
) -> None:
    terms, rows = len(recipe.term_names), max(float(summary.class_weights.sum()), summary.row_count)
    if terms <= rows or spec.is_shrunk or spec.extract:
        return
    if spec.select in ("forward", "stepwise") or spec.adopt is not None:
        return
    largest = max(recipe.blocks, key=lambda block: len(block.names))
    hint = f" ({largest.name} has {len(largest.names):,})" if len(largest.names) > 5 else ""
    sizes = f"{terms:,} terms{hint} for {counted(rows, 'training row')}"
    cause = f"There are more terms than rows: {sizes}."
    if (lost := lost_rows().trained).share > 0.5:
        raise _regaining(cause, lost)
    fixes = [Fix.choose("drop", "leave columns out"), Fix("use the lasso", {"penalty": "lasso"})]
    advice = "Leave columns out with --drop, or use --penalty lasso,"
    if len(recipe.variables) >= MANY:
        fixes, advice = fixes[::-1], "Use --penalty lasso, which chooses among them, or --drop,"
    raise Refusal(
        f"{cause} {advice} --select forward or --extract pca.",
        *fixes,
        Fix("select forward", {"select": "forward"}),
        Fix("extract principal components", {"extract": "pca"}),
    )


def check_memory(encoder: Encoder, row_count: int) -> None:
    remedy = "Leave out columns or interactions, or use fit with --cluster."
    check_room("The model", encoder.bytes_for(row_count), remedy)
