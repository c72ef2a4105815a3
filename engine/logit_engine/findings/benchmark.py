"""Gradient boosting that does clearly better than the model."""

from collections.abc import Iterator

from logit_engine.spec.options import Spec
from logit_engine.stages.validation import Validation
from logit_engine.support.notices import Notice


def _is_asked_for(spec: Spec) -> bool:
    return "benchmark" in spec.show


def outdone(run: Validation) -> Iterator[Notice]:
    if run.spec.answer(_is_asked_for) and (found := run.benchmark).fix:
        yield Notice(
            f"Gradient boosting reaches an AUC of {found.boosted.auc:.3f}, against this model's "
            f"{found.own.auc:.3f}. {found.remedy}",
            fixes=(found.fix,),
        )
