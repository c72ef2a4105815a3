"""Refusals for training rows that are too few, or too many for this machine."""

from collections.abc import Callable

import numpy as np

from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.recipe import Recipe
from logit_engine.rows.lost import LostRows
from logit_engine.rows.summary import RowSummary
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import counted
from logit_engine.table.limits import available_memory

_SURELY_FITS = 100e6  # bytes


def check_classes(target: str, summary: RowSummary, losses: Callable[[], LostRows]) -> None:
    """The losses are counted only to explain a refusal."""
    present = [summary.classes[at] for at in np.flatnonzero(summary.class_weights)]
    if len(present) > 1:
        return
    left = f"Only the class {present[0]} of {target} is" if present else "No rows are"
    remedy = _regaining(losses()) or "Add rows, or try --stratify or --test-size 0."
    raise Refusal(f"{left} left for training. {remedy}")


def _regaining(losses: LostRows) -> str:
    return f"{losses.told()} Use --missing impute, or --drop such columns." if losses.lost else ""


def check_rows(
    recipe: Recipe, summary: RowSummary, spec: Spec, losses: Callable[[], LostRows]
) -> None:
    terms, rows = len(recipe.term_names), max(float(summary.class_weights.sum()), summary.row_count)
    grows = spec.select in ("forward", "stepwise") or spec.adopt is not None
    if terms <= rows or spec.penalty in ("ridge", "lasso") or spec.extract or grows:
        return
    largest = max(recipe.blocks, key=lambda block: len(block.names))
    hint = f" ({largest.name} has {len(largest.names):,})" if len(largest.names) > 5 else ""
    remedy = (
        "Leave columns out with --drop, or use --penalty lasso, --select forward or --extract pca."
    )
    if (lost := losses()).share > 0.5:
        remedy = _regaining(lost)
    raise Refusal(
        f"There are more terms than rows: {terms:,} terms{hint} for "
        f"{counted(rows, 'training row')}. {remedy}"
    )


def check_memory(encoder: Encoder, row_count: int) -> None:
    needed = row_count * (8 * encoder.numeric_count + 4 * len(encoder.recipe.blocks) + 50)
    if needed > _SURELY_FITS and needed > (free := available_memory()):
        raise Refusal(
            f"The model needs {needed / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB are free. "
            "Leave out columns or interactions, or use fit with --cluster."
        )
